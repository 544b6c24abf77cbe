// Package papi reads the JSON files of PAPI's high-level API, a file per rank.
package papi

import (
	"bytes"
	"context"
	"regexp"
	"strconv"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/jsondoc"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "papi"

// Format gives a trial for the ranks' files in a folder, and for each file that is named otherwise.
var Format = reader.Format{Name: name, Detect: detect, Group: runOf, Read: read}

var (
	signature = regexp.MustCompile(`^\s*\{\s*"(?:papi_version|cpu in mhz)"|(?s)"regions"\s*:.*"(?:parent_region_id|region_count)"\s*:`)
	rankName  = regexp.MustCompile(`(?i)^rank_(\d{1,9})(?:\.json)?$`)
)

func detect(f *input.File) bool {
	text := bytes.TrimSpace(scan.Head(f.Head))
	return bytes.HasPrefix(text, []byte("{")) && bytes.Contains(text, []byte(`"threads"`)) && signature.Match(text)
}

func rankOf(f *input.File) (rank int32, isNamed bool) {
	m := rankName.FindStringSubmatch(input.Unpacked(input.Base(f.Name)))
	if m == nil {
		return 0, false
	}
	return scan.Small([]byte(m[1]))
}

func runOf(f *input.File) string {
	if _, isNamed := rankOf(f); isNamed {
		return input.Dir(f.Name)
	}
	return f.Name
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	trial := &model.Trial{Name: runOf(files[0]), Format: name, Meta: model.Metadata{}}
	if len(files) == 1 && (files[0].Named || trial.Name == "." || trial.Name == "") {
		trial.Name = files[0].Name
	}
	tally, seen := counters.NewTally(input.NewBudget(files...)), map[int32]bool{}
	for _, f := range files {
		rank, _ := rankOf(f)
		if seen[rank] {
			return model.Data{}, &model.InputError{
				Problem: model.ProblemAmbiguous, File: f.Name, Cause: "another file of the folder is also of rank " + strconv.Itoa(int(rank)), Remedy: "Move one of them away.",
			}
		}
		seen[rank] = true
		text, err := jsondoc.Read(ctx, f)
		if err != nil {
			return model.Data{}, err
		}
		r := report{file: f.Name, tally: tally}
		if err := jsondoc.Decode(f.Name, 1, text, &r); err != nil {
			return model.Data{}, err
		}
		if err := r.count(rank); err != nil {
			return model.Data{}, err
		}
		for key, value := range map[string]string{"machine.cpu": r.CPU, "run.papi_version": r.Version} {
			if value != "" {
				trial.Meta[key] = value
			}
		}
	}
	var err error
	trial.Profile, err = tally.Profile(files[0].Name)
	return model.Data{Trials: []*model.Trial{trial}}, err
}
