// Package callgrind reads the output of Valgrind's Callgrind and Cachegrind, and of tools that write their format.
package callgrind

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/profilefile"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "callgrind"

// Format reads the files of one process together.
var Format = reader.Format{Name: name, Detect: detect, Read: read, Group: group}

var (
	headerLine = regexp.MustCompile(`^([a-z]+):\s*(.*)`)
	nameLine   = regexp.MustCompile(`^(ob|fl|fn)=`)
)

// header returns the fields before the first name, and whether there is a name.
func header(head []byte) (fields map[string]string, hasBody bool) {
	fields = map[string]string{}
	for _, line := range scan.Sample(head) {
		if nameLine.Match(line) {
			return fields, true
		}
		if field := headerLine.FindSubmatch(line); field != nil && fields[string(field[1])] == "" {
			fields[string(field[1])] = string(field[2])
		}
	}
	return fields, false
}

func detect(f *input.File) bool {
	text := string(scan.Head(f.Head))
	if strings.HasPrefix(text, "# callgrind format") {
		return true
	}
	if !strings.Contains(text, "events:") {
		return false
	}
	fields, hasBody := header(f.Head)
	return fields["events"] != "" && (hasBody || strings.HasPrefix(fields["creator"], "callgrind"))
}

// group joins NAME.PART-THREAD with NAME. The process id alone would not do: in containers, every run has the same.
func group(f *input.File) string {
	fields, _ := header(f.Head)
	if fields["pid"] == "" {
		return f.Name
	}
	stem := input.Unpacked(f.Name)
	if thread, err := strconv.Atoi(fields["thread"]); err == nil {
		stem = strings.TrimSuffix(stem, fmt.Sprintf("-%02d", thread))
	}
	if isLast := strings.HasSuffix(stem, "."+fields["pid"]) && !strings.HasSuffix(stem, "."+fields["pid"]+"."+fields["part"]); !isLast {
		stem = strings.TrimSuffix(stem, "."+fields["part"])
	}
	return stem + "\n" + fields["pid"]
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	r := &run{Reading: profilefile.Start(files...), functionIDs: map[functionKey]int{}, threads: map[int32]*graph{}}
	for _, f := range files {
		p := newParser(r)
		if err := r.Lines(ctx, f, p.parse); err != nil {
			return model.Data{}, err
		}
		if len(r.divisors) > maxEvents {
			return model.Data{}, input.TooLarge(f.Name, "", "it has over "+input.Count(maxEvents, "event"), "")
		}
		p.checkEnd()
	}
	r.build()
	return r.Data(files[0].Name, name)
}
