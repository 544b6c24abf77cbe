// Package gobench reads the output of go test -bench, plain or with -json.
package gobench

import (
	"bytes"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/benchmarks"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

const name = "go-bench"

// Format has a benchmark per name. Lines with the same name are repeats.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

var (
	resultLine = regexp.MustCompile(`^\s*Benchmark\S*\s+\d+\s+\d\S*\s+[^\s/]+/\S`)
	header     = regexp.MustCompile(`^(goos|goarch|pkg|cpu|commit|branch):\s+(.*)`)
	unreadable = input.Anomaly{Noun: "line", Text: "skipped {} of results that could not be read"}
)

func detect(f *input.File) bool {
	return slices.ContainsFunc(scan.Sample(f.Head), func(line []byte) bool {
		if bytes.HasPrefix(line, []byte("{")) {
			return bytes.Contains(line, []byte(`"Action"`)) && (bytes.Contains(line, []byte(`"Benchmark`)) || bytes.Contains(line, []byte(`"goos: `)))
		}
		return bytes.Contains(line, []byte("Benchmark")) && resultLine.MatchString(counters.NarrowDigits(scan.Pasted(line))) || bytes.HasPrefix(line, []byte("goarch: "))
	})
}

// A stream is the output of one package. With -json several are interleaved, and an event may hold part of a line.
type stream struct {
	pkg     string
	partial strings.Builder
	running string // the benchmark whose name was printed without its result, as when it writes output of its own
}

type parser struct {
	benchmarks.Results
	file   string
	lines  *scan.Lines
	byName map[[2]string]*benchmarks.Benchmark // by package and name
	units  map[string]bool
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	content, err := counters.Open(ctx, files[0])
	if err != nil {
		return model.Data{}, err
	}
	defer content.Close()
	p := &parser{file: files[0].Name, lines: scan.NewLines(files[0].Name, content), byName: map[[2]string]*benchmarks.Benchmark{}, units: map[string]bool{}}
	streams := map[string]*stream{"": {}}
	for line, more := p.lines.Next(); more; line, more = p.lines.Next() {
		text := strings.TrimSpace(counters.NarrowDigits(scan.Pasted(line)))
		if !strings.HasPrefix(text, "{") || !strings.Contains(text, `"Action"`) {
			p.parse(streams[""], text, p.lines.Unterminated)
			continue
		}
		var event struct{ Package, Output string }
		if json.Unmarshal([]byte(text), &event) != nil {
			p.skip(text)
			continue
		}
		s := streams[event.Package]
		if s == nil {
			s = &stream{pkg: event.Package}
			streams[event.Package] = s
		}
		for piece := range strings.Lines(event.Output) {
			if s.partial.WriteString(piece); strings.HasSuffix(piece, "\n") {
				p.parse(s, strings.TrimSpace(s.partial.String()), false)
				s.partial.Reset()
			}
		}
	}
	if err := p.lines.Err(); err != nil {
		return model.Data{}, err
	}
	p.settleNames()
	return p.Data(files[0], name)
}

func (p *parser) skip(line string) {
	p.Notes.Add(unreadable, p.file, "line", p.lines.Number, []byte(line))
}

func (p *parser) parse(s *stream, line string, mayBeCut bool) {
	if match := header.FindStringSubmatch(line); match != nil {
		p.describe(s, match[1], match[2])
		return
	}
	if _, rest, found := strings.Cut(line, "--- FAIL: Benchmark"); found {
		failed, _, _ := strings.Cut(rest, " ")
		p.Failed, s.running = append(p.Failed, "Benchmark"+failed), ""
		return
	}
	fields := strings.Fields(line)
	isNamed := len(fields) > 0 && isBenchmarkName(fields[0])
	if isNamed {
		s.running, fields = fields[0], fields[1:]
	}
	if s.running == "" || len(fields) == 0 || strings.Trim(fields[0], "0123456789") != "" {
		return
	}
	values := valuesOf(fields[1:])
	switch last := fields[len(fields)-1]; {
	case !isNamed && (values == nil || !strings.Contains(fields[2], "/")): // the benchmark's own output
		return
	case values == nil || mayBeCut && !p.units[last] && !strings.HasSuffix(last, "/op") && !strings.HasSuffix(last, "/s"):
		p.skip(line)
		return
	default:
		p.units[last] = true
	}
	key := [2]string{s.pkg, s.running}
	if p.byName[key] == nil {
		p.byName[key] = &benchmarks.Benchmark{Name: s.running, Module: s.pkg}
		p.Benchmarks = append(p.Benchmarks, p.byName[key])
	}
	p.byName[key].Repeats, s.running = append(p.byName[key].Repeats, values), ""
}

func isBenchmarkName(word string) bool {
	rest, found := strings.CutPrefix(word, "Benchmark")
	return found && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
}

func (p *parser) describe(s *stream, key, value string) {
	if key == "pkg" {
		s.pkg = value
		return
	}
	p.Set(map[string]string{
		"goos": "machine.os", "goarch": "machine.architecture", "cpu": model.MetaMachineType, "commit": model.MetaCommit, "branch": model.MetaBranch,
	}[key], value)
}

// valuesOf reads pairs of a number and a unit, or returns nil.
func valuesOf(fields []string) (values []benchmarks.Value) {
	if len(fields)%2 != 0 {
		return nil
	}
	for pair := range slices.Chunk(fields, 2) {
		number, err := strconv.ParseFloat(pair[0], 64)
		if err != nil {
			return nil
		}
		value := benchmarks.Value{Metric: model.Metric{Name: pair[1]}, Number: number}
		switch pair[1] {
		case "ns/op":
			value = benchmarks.Value{Metric: benchmarks.Time, Number: number / 1e9}
		case "sec/op":
			value.Metric = benchmarks.Time
		case "B/op":
			value.Metric.Unit = model.Bytes
		case benchmarks.Time.Name:
			value.Metric.Name += " (reported)"
		}
		values = append(values, value)
	}
	return values
}
