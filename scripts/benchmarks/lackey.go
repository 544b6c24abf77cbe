package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
)

func benchLackey(ctx context.Context, b *bench) error {
	err := b.convertLackey(ctx, "synthetic", lackeyText(syntheticTrace()))
	if err != nil || b.corpus == "" {
		return err
	}
	text, err := os.ReadFile(filepath.Join(b.corpus, "memory", "lackey-matmul", "trace.txt"))
	if err != nil {
		return err
	}
	return b.convertLackey(ctx, "lackey-matmul", text)
}

// lackeyText spells the start of a trace as lackey would, with two instructions for each access.
func lackeyText(t trace) (text []byte) {
	for i, address := range t.address[:len(t.address)/8] {
		kind := 'L'
		if t.op[i].Writes() {
			kind = 'S'
		}
		text = fmt.Appendf(text, "I  %08x,4\nI  %08x,4\n %c %08x,8\n", t.pc[i]-4, t.pc[i], kind, address)
	}
	return text
}

func (b *bench) convertLackey(ctx context.Context, name string, text []byte) error {
	const size, target = 300_000_000, 1.5
	// gzip looks back only 32 KiB, so it gains nothing from the repeats, and each can be a member of its own.
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(text); errors.Join(err, packer.Close()) != nil {
		return fmt.Errorf("%s could not be compressed", name)
	}
	repeats, plain, converted := max(1, size/len(text)), b.path(name+".lackey"), b.path("lackey.parquet")
	if err := os.WriteFile(plain+".gz", bytes.Repeat(packed.Bytes(), repeats), 0o600); err != nil {
		return err
	}
	costs, err := b.compare(func() (cost, error) {
		os.Remove(plain)
		c, _, err := process(ctx, "gzip", "-d", "-k", plain+".gz")
		return c, err
	}, func() (cost, error) {
		os.Remove(converted)
		c, _, err := process(ctx, b.perfloom, "convert", plain, "-o", converted)
		return c, err
	})
	if err != nil {
		return err
	}

	if _, err := b.checkTrace(ctx, converted, plain, fmt.Sprint(0, uint64(math.MaxUint64))); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	input := fmt.Sprintf("%s repeated to %.0f MB", name, float64(repeats*len(text))/1e6)
	b.rows = append(b.rows, row{"Lackey text to Parquet", input, "`gzip -d`", b.seconds(costs[1]), b.seconds(costs[0]), inSeconds, target})
	return nil
}
