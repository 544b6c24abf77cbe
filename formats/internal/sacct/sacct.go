// Package sacct reads the energy of Slurm jobs from sacct's parsable and aligned output.
package sacct

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
	"github.com/perfloom/perfloom/formats/internal/reader"
	"github.com/perfloom/perfloom/formats/internal/scan"
)

// Format gives a table with a row for each job.
var Format = reader.Format{Name: name, Detect: detect, Read: read}

const name = "sacct"

var (
	jobField    = regexp.MustCompile(`(?i)(^|[\s|,;"])Job[ _-]?ID([ _-]?Raw)?([\s|,;"]|$)`)
	energyField = regexp.MustCompile(`(?i)(^|[\s|,;"])Consumed[ _-]?En`)
	wordGaps    = strings.NewReplacer(" ", "", "_", "", "-", "")
	// Where only spaces part the names, these are the ones that can be told to have two words.
	twoWords = regexp.MustCompile(`job (id|name)( raw)?\b|consumed energy( raw)?|elapsed raw|\b(n|alloc) (nodes|cpus)`)
	dashes   = regexp.MustCompile(`-+`)
)

func isHeader(line string) bool { return jobField.MatchString(line) && energyField.MatchString(line) }

func detect(f *input.File) bool {
	const mostBytes = 4 << 10
	text := scan.Pasted(scan.Head(f.Head[:min(len(f.Head), mostBytes)]))
	return strings.Contains(strings.ToLower(text), "consumed") && !strings.Contains(text, "{") && slices.ContainsFunc(strings.Split(text, "\n"), isHeader)
}

// A layout cuts lines into fields: at a delimiter, at the rule under an aligned header, or else at spaces.
type layout struct {
	header    string
	delimiter string
	rule      [][]int
}

func (l layout) split(line string) (fields []string) {
	// Wide digits that were typed over sacct's own lengthen the line. In a job's name, sacct has padded for them.
	if l.rule == nil || len(line) > l.rule[len(l.rule)-1][1]+1 {
		line = counters.NarrowDigits(line)
	}
	switch {
	case l.delimiter != "":
		fields = strings.Split(line, l.delimiter)
	case l.rule == nil:
		fields = strings.Fields(line)
	}
	for _, edges := range l.rule { // sacct pads by bytes
		fields = append(fields, strings.ToValidUTF8(line[min(edges[0], len(line)):min(edges[1], len(line))], ""))
	}
	for i := range fields {
		fields[i] = counters.NarrowDigits(scan.Clean([]byte(strings.Trim(fields[i], " \t\""))))
	}
	return fields
}

// names are those of the header's fields, in lower case and as one word each.
func (l layout) names() []string {
	header := strings.ToLower(l.header)
	if l.delimiter == "" && l.rule == nil {
		header = twoWords.ReplaceAllStringFunc(header, wordGaps.Replace)
	}
	names := l.split(header)
	for i, name := range names {
		switch name = wordGaps.Replace(name); { // a narrow column cuts its name short
		case strings.HasPrefix(name, "consumedenergyr"):
			names[i] = "consumedenergyraw"
		case strings.HasPrefix(name, "consumeden"):
			names[i] = "consumedenergy"
		default:
			names[i] = name
		}
	}
	return names
}

func read(ctx context.Context, files []*input.File, _ reader.Options) (model.Data, error) {
	content, err := counters.Open(ctx, files[0])
	if err != nil {
		return model.Data{}, err
	}
	defer content.Close()
	list, lines := &jobs{file: files[0].Name}, scan.NewLines(files[0].Name, content)
	var l layout
	for raw, ok := lines.Next(); ok; raw, ok = lines.Next() {
		switch line := scan.Pasted(raw); {
		case isHeader(line):
			l = layout{header: line}
			if at := strings.IndexAny(line, "|,;\t"); at >= 0 {
				l.delimiter = line[at : at+1]
			}
			list.names = l.names()
		case l.header == "" || strings.Trim(line, " \t|,;") == "":
		case l.delimiter == "" && strings.Trim(line, "- ") == "":
			l.rule = dashes.FindAllStringIndex(line, -1)
			list.names = l.names()
		default:
			list.add(l.split(line), lines.Number)
		}
	}
	if err := lines.Err(); err != nil {
		return model.Data{}, err
	}
	return list.table()
}
