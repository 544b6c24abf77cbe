package hive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"maps"
	"slices"

	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/tabular"
)

// Verify checks a trial's files against their hashes, and its folder against its content.
func (a *Archive) Verify(ctx context.Context, e *Entry) error {
	if folderOf(e.Meta, e.identify()) != e.Folder {
		return input.Damaged(a.nameOf(e.Folder), "", "its content belongs in another folder")
	}
	for _, name := range slices.Sorted(maps.Keys(e.Files)) {
		if err := a.verifyFile(ctx, e, name); err != nil {
			return err
		}
	}
	// Only SQL reads the record's row, whose pages have checksums of their own.
	record, err := a.sheet(ctx, e.Folder, recordFile)
	if err == nil {
		_, err = tabular.Interpret(ctx, record)
	}
	return err
}

func (a *Archive) verifyFile(ctx context.Context, e *Entry, name string) error {
	f, err := a.file(ctx, e.Folder, name)
	if err != nil {
		return err
	}
	content, err := f.OpenFor(ctx, input.Streaming)
	if err != nil {
		return err
	}
	defer content.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != e.Files[name] {
		return input.Damaged(f.Name, "", "its hash is not the one that was recorded")
	}
	return nil
}
