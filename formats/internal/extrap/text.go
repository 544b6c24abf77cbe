package extrap

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/formats/internal/counters"
	"github.com/perfloom/perfloom/formats/internal/input"
)

var (
	// A comma before three digits may as well split thousands.
	doubtfulComma = regexp.MustCompile(`^-?[1-9]\d{0,2},\d{3}$`)

	tooFewLines = input.Anomaly{Noun: "region", Text: "found fewer DATA lines than points in {}; they were taken for the first points"}
)

func keywordOf(line string) (keyword, rest string) {
	if at := strings.IndexAny(line, " \t"); at >= 0 {
		return strings.ToUpper(line[:at]), strings.TrimSpace(line[at:])
	}
	return strings.ToUpper(line), ""
}

func isText(f *input.File) bool {
	seen := map[string]bool{}
	for _, line := range counters.HeadLines(f) {
		keyword, _ := keywordOf(line)
		if !slices.Contains([]string{"PARAMETER", "POINTS", "METRIC", "REGION", "DATA"}, keyword) && line[0] != '#' {
			return false
		}
		if seen[keyword] = true; seen["PARAMETER"] && seen["POINTS"] {
			return true
		}
	}
	return false
}

type textParser struct {
	*experiment
	grid           [][]float64
	region, metric string
	next           int           // the point of the next DATA line
	last           counters.Line // of DATA
}

func readText(ctx context.Context, f *input.File, e *experiment) error {
	p := textParser{experiment: e, region: rootRegion}
	err := counters.EachLine(ctx, f, p.take)
	p.restart()
	return err
}

func (p *textParser) take(line counters.Line) error {
	switch keyword, rest := keywordOf(line.Text); {
	case keyword[0] == '#':
	case keyword == "PARAMETER" && p.grid != nil:
		return line.Damaged("PARAMETER comes after POINTS")
	case keyword == "PARAMETER":
		p.parameters = append(p.parameters, strings.Fields(rest)...)
	case keyword == "POINTS":
		return p.addPoints(line, rest)
	case keyword == "METRIC":
		p.restart()
		p.metric = rest
	case keyword == "REGION":
		p.restart()
		p.region = rest
	case keyword == "DATA":
		return p.addData(line, rest)
	default:
		return line.Damaged(input.Quote(keyword) + " is none of PARAMETER, POINTS, METRIC, REGION and DATA")
	}
	return nil
}

func (p *textParser) restart() {
	if p.next > 0 && p.next < len(p.grid) {
		p.notes.Add(tooFewLines, p.last.File, "line", p.last.Number, []byte(p.region))
	}
	p.next = 0
}

// cutPoint takes one number, or several in brackets, off text that starts with no space. A stray bracket is a point of none.
func cutPoint(text string) (point, rest string) {
	end := strings.IndexAny(text, "() \t")
	switch {
	case end < 0:
		return text, ""
	case end > 0:
		return text[:end], text[end:]
	}
	if end = 1 + strings.IndexAny(text[1:], "()"); text[0] == '(' && text[end] == ')' {
		return text[1:end], text[end+1:]
	}
	return "", text[1:]
}

func (p *textParser) addPoints(line counters.Line, text string) error {
	for item := ""; text != ""; text = strings.TrimSpace(text) {
		item, text = cutPoint(text)
		point, err := numbers(line, item)
		if err = cmp.Or(err, p.budget.Spend(bytesPerRow)); err != nil {
			return err
		}
		if cause := p.misfit(point); cause != "" {
			return line.Damaged(cause)
		}
		p.grid = append(p.grid, point)
	}
	return nil
}

func (p *textParser) addData(line counters.Line, text string) error {
	if p.next == len(p.grid) {
		why := line.Damaged("there are more DATA lines than the " + input.Count(int64(len(p.grid)), "point"))
		why.Remedy = "Put a point's repetitions on one line, and start each series with REGION or METRIC."
		return why
	}
	values, err := numbers(line, text)
	p.add(p.region, p.metric, p.grid[p.next], values...)
	p.next, p.last = p.next+1, line
	return cmp.Or(err, p.refusal)
}

func numbers(line counters.Line, text string) (values []float64, err error) {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimSuffix(word, ",")
		value, ok := counters.Number(word)
		if strings.EqualFold(word, "nan") {
			value, ok = math.NaN(), true
		}
		if !ok || strings.Contains(word, ",") && doubtfulComma.MatchString(word) {
			why := line.Damaged(input.Quote(word) + " is not a plain number")
			why.Remedy = "Write numbers as 1234.5, with spaces between them."
			return nil, why
		}
		values = append(values, value)
	}
	return values, nil
}
