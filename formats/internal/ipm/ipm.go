// Package ipm reads the XML logs of IPM, the Integrated Performance Monitoring library.
package ipm

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Format gives a trial for each log. It also takes IPM's text banner, which would otherwise pass for a
// table, and reads a folder's files together so that a banner beside a log is no error.
var Format = reader.Format{
	Name:   "ipm",
	Detect: detect,
	Group:  func(f *input.File) string { return input.Dir(f.Name) },
	Read:   read,
}

func detect(f *input.File) bool {
	text := start(f.Head)
	return isBanner(text) || bytes.HasPrefix(text, []byte("<")) && bytes.Contains(text, []byte("<ipm_job_profile"))
}

const startSize = 1024

func start(head []byte) []byte { return bytes.TrimSpace(scan.Head(head[:min(len(head), startSize)])) }

func isBanner(text []byte) bool { return bytes.HasPrefix(text, []byte("##IPM")) }

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	var data model.Data
	var failure error
	for _, f := range files {
		one, err := readFile(ctx, f)
		if why, ok := errors.AsType[*model.InputError](err); ok && !f.Named {
			failure, one.Warnings = cmp.Or(failure, err), []model.Warning{{File: why.File, Place: why.Place, Text: "skipped: " + why.Cause}}
		} else if err != nil {
			return model.Data{}, err
		}
		data.Trials, data.Warnings = append(data.Trials, one.Trials...), append(data.Warnings, one.Warnings...)
	}
	if data.Trials != nil {
		return data, nil
	}
	return model.Data{}, cmp.Or[error](failure, &model.InputError{
		Problem: model.ProblemUnsupported, File: files[0].Name, Cause: "it is IPM's text banner, which has no values for each rank",
		Remedy: "Open the .ipm.xml file of the run. IPM_LOG=full makes IPM write one with message sizes.",
	})
}

// readFile returns nothing for a banner.
func readFile(ctx context.Context, f *input.File) (model.Data, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return model.Data{}, err
	}
	defer content.Close()
	buffered := bufio.NewReader(content)
	head, err := buffered.Peek(startSize)
	if isBanner(start(head)) {
		return model.Data{}, nil
	}
	if len(head) == 0 {
		return model.Data{}, input.Fail(f.Name, err)
	}
	return newLog(f, buffered).read()
}
