package main

import (
	"context"
	"fmt"
	"os"
)

const pageMegabytes = 500

var pagePeers = []struct {
	script, name, npm string
	target            float64
}{
	{"duckdb", "DuckDB-WASM 1.28.0", "@duckdb/duckdb-wasm@1.28.0", 1},
	{"hyparquet", "hyparquet 1.35.0", "hyparquet@1.35.0", 0.6},
}

func benchPool(ctx context.Context, b *bench) error {
	const length = 100_000_000
	return b.eachStored(ctx, length, []string{"radix-32"}, func(t trace, path string) error {
		ours, err := b.placeInPage(ctx, path)
		if err != nil {
			return err
		}
		for _, peer := range pagePeers {
			folder, err := b.installFromNPM(ctx, peer.npm)
			if err != nil {
				return err
			}
			theirs, err := b.inBrowser(ctx, "peer.mjs", peer.script, folder, path)
			if err != nil {
				return err
			}
			if err := b.checkPlaced(ctx, path, theirs); err != nil {
				return fmt.Errorf("in %s: %w", peer.script, err)
			}
			b.rows = append(b.rows, row{"Page: `placement`", t.String(), peer.name, ours["seconds"], theirs["seconds"], inSeconds, peer.target})
			if query, ok := theirs["inMemory"]; ok {
				b.rows = append(b.rows, row{"Page: `placement`", t.String(), peer.name + ", file already in memory", ours["seconds"], query, inSeconds, peer.target})
			}
		}
		b.withinBudget("Page: peak memory of `placement`", t.String(), ours["peak"], pageMegabytes, inMegabytes)
		b.withoutFreezing(t.String(), ours)
		return nil
	})
}

func benchLarge(ctx context.Context, b *bench) error {
	t := syntheticTrace()
	t.length = 1_100_000_000
	path, err := b.stored(ctx, t, "parquet")
	if err != nil {
		return err
	}
	defer os.Remove(path)
	ours, err := b.placeInPage(ctx, path)
	if err != nil {
		return err
	}
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	input := fmt.Sprintf("synthetic, %.1f GB", float64(file.Size())/1e9)
	b.withinBudget("Page: peak memory of `placement`", input, ours["peak"], pageMegabytes, inMegabytes)
	return nil
}

// placeInPage measures a trace's placement in the page, and checks its answer.
func (b *bench) placeInPage(ctx context.Context, path string) (map[string]float64, error) {
	figures, err := b.inPage(ctx, "placement", path, "off")
	if err != nil {
		return nil, err
	}
	if err := b.checkPlaced(ctx, path, figures); err != nil {
		return nil, fmt.Errorf("in the page: %w", err)
	}
	return figures, nil
}

// checkPlaced compares remote accesses that were counted in a browser with the terminal's.
func (b *bench) checkPlaced(ctx context.Context, path string, figures map[string]float64) error {
	var printed string
	if _, err := b.place(ctx, &printed, path)(); err != nil {
		return err
	}
	want := map[string]int64{}
	for _, policy := range []string{"host", "first-touch", "fine"} {
		want[policy] = int64(figures[policy])
	}
	return checkRemote(printed, want)
}
