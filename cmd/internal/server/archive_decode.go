package server

// The server reads an upload as it would any stranger's file and encodes it afresh, so a client chooses
// neither a path nor the bytes that are stored.

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/perfloom/perfloom/cmd/internal/archiveclient"
	"github.com/perfloom/perfloom/cmd/internal/memory"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

const (
	maxDecoders   = 4
	maxMembers    = 64
	longestSource = 1000
)

func notOneTrial() error {
	return &model.InputError{
		Problem: model.ProblemUnsupported,
		Cause:   "an upload must be a Parquet file of one trial, or an uncompressed zip of an archive of one trial",
	}
}

// store adds the upload in a file. source is what the archive will say that it came from.
func (a *Archive) store(ctx context.Context, path, source string) (receipt archiveclient.Receipt, err error) {
	select {
	case a.decoders <- struct{}{}:
		defer func() { <-a.decoders }()
	case <-ctx.Done():
		return receipt, ctx.Err()
	}
	options, err := inspect(ctx, path)
	if err != nil {
		return receipt, err
	}
	options.Memory = memory.Limit()
	opened, err := formats.Open(ctx, []formats.Root{{FS: os.DirFS(filepath.Dir(path)), Path: filepath.Base(path)}}, options)
	if err != nil {
		return receipt, err
	}
	defer opened.Close()
	if len(opened.Trials)+len(opened.Tables) != 1 {
		return receipt, notOneTrial()
	}
	source = cmp.Or(source[:min(len(source), longestSource)], spoolName)
	for _, t := range opened.Trials {
		t.Name = source
	}
	for _, t := range opened.Tables {
		t.Name = source
	}
	added, err := a.trials.Add(ctx, &opened.Data, formats.ArchiveOptions{})
	return archiveclient.Receipt{ID: added.ID, Added: added.IsNew}, err
}

// inspect refuses a file of any other kind before a reader sees it, and says how to read the rest.
func inspect(ctx context.Context, path string) (options formats.Options, err error) {
	file, err := os.Open(path)
	if err != nil {
		return options, err
	}
	defer file.Close()
	magic := make([]byte, 4)
	if _, err := io.ReadFull(file, magic); err == nil && bytes.Equal(magic, []byte("PAR1")) {
		return formats.Options{Format: "parquet"}, nil
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return options, err
	}
	members, err := zip.NewReader(file, size)
	if err != nil || len(members.File) > maxMembers {
		return options, notOneTrial()
	}
	room := uint64(size) // so that the upload's limit is also that of its members
	for _, member := range members.File {
		if member.Method != zip.Store || member.UncompressedSize64 > room {
			return options, notOneTrial()
		}
		room -= member.UncompressedSize64
	}
	sound, damage, err := formats.VerifyArchive(ctx, formats.Root{FS: members, Path: ".", Label: spoolName})
	switch {
	case err != nil:
		return options, err
	case len(damage) > 0:
		return options, &model.InputError{Problem: model.ProblemDamaged, Cause: damage[0].String()}
	case sound != 1:
		return options, notOneTrial()
	}
	return options, nil
}
