package report

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/perfloom/perfloom/core/model"
)

var (
	markedName = regexp.MustCompile("`[^`]*`")
	// leadingFolders matches the folders of a path that starts a name, which may hold spaces.
	leadingFolders = regexp.MustCompile(`^(?:~?/|\.\.?/|[A-Za-z]:[\\/]|\\\\).*[/\\]`)
	// innerFolders matches those of a path within a name, as in "main [{/home/x/a.c} {1,1}]".
	innerFolders = regexp.MustCompile(`([\s{\[(<=,:'"])(?:~?/|\.\.?/|[A-Za-z]:\\)(?:[^\s/\\]+[/\\])+`)
)

// A hider takes private text out of a report. The same name always gets the same stand-in.
type hider struct {
	Sharing
	files, names map[string]string
	shortNames   map[string]int // how many files have had each last element
	private      []string       // longest first
}

func newHider(sharing Sharing, sections []*Section) *hider {
	var private []string
	for _, s := range sections {
		private = append(private, each(s.Private, asInSentence)...)
	}
	slices.Sort(private)
	private = slices.Compact(private)
	slices.SortStableFunc(private, func(a, b string) int { return len(b) - len(a) })
	return &hider{Sharing: sharing, files: map[string]string{}, names: map[string]string{}, shortNames: map[string]int{}, private: private}
}

// asInSentence keeps the length of the name.
func asInSentence(name string) string { return strings.ReplaceAll(name, "`", "'") }

func (h *hider) standIn(kind, name string) string {
	key := asInSentence(name)
	if h.names[key] == "" {
		h.names[key] = fmt.Sprintf("%s-%d", kind, len(h.names)+1)
	}
	return h.names[key]
}

// replaceWords gives a stand-in to each of the words, where it is not part of a longer run of letters and digits.
func (h *hider) replaceWords(text, kind string, words []string) string {
	isPart := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	plain := asInSentence(text)
	for i, word := range words {
		if word == "" || !strings.Contains(plain, word) {
			continue
		}
		var out strings.Builder
		done := 0
		for at := 0; at < len(plain); at++ {
			if strings.HasPrefix(plain[at:], word) && !isPart(utf8.DecodeLastRuneInString(plain[:at])) && !isPart(utf8.DecodeRuneInString(plain[at+len(word):])) {
				out.WriteString(h.replaceWords(text[done:at], kind, words[i+1:]) + h.standIn(kind, word))
				done = at + len(word)
				at = done - 1
			}
		}
		if done > 0 {
			return out.String() + h.replaceWords(text[done:], kind, words[i+1:])
		}
	}
	return text
}

// file keeps different files apart, even when their last elements are equal.
func (h *hider) file(path string) string {
	if path == "" || (h.KeepPrivate && !h.MaskNames) {
		return path
	}
	if h.files[path] == "" {
		short := strings.TrimRight(path, `/\`)
		short = short[strings.LastIndexAny(short, `/\`)+1:]
		h.shortNames[short]++
		switch {
		case h.MaskNames || short == "":
			short = fmt.Sprintf("file-%d", len(h.files)+1)
		case h.shortNames[short] > 1:
			short = fmt.Sprintf("%s (%d)", short, h.shortNames[short])
		}
		h.files[path] = short
	}
	return h.files[path]
}

func (h *hider) name(name string) string {
	switch {
	case h.MaskNames && name != "":
		return h.standIn("name", name)
	case h.KeepPrivate:
		return name
	}
	name = h.replaceWords(name, "hidden", h.private)
	return innerFolders.ReplaceAllString(leadingFolders.ReplaceAllString(name, ""), "$1")
}

func (h *hider) sentence(text string) string {
	if !strings.Contains(text, "`") {
		return text
	}
	return markedName.ReplaceAllStringFunc(text, func(marked string) string { return "`" + h.name(marked[1:len(marked)-1]) + "`" })
}

func (h *hider) warning(w model.Warning) model.Warning {
	w.File, w.Place, w.Text = h.file(w.File), h.sentence(w.Place), h.sentence(w.Text)
	return w
}

func (h *hider) section(whole *Section) *Section {
	s := *whole
	s.Subject, s.Group = h.file(s.Subject), h.file(s.Group)
	if s.Paths != nil {
		s.Paths = each(s.Paths, h.file)
	}
	s.Findings = each(s.Findings, func(f Finding) Finding {
		f.Text, f.Measure, f.Next = h.sentence(f.Text), h.sentence(f.Measure), h.sentence(f.Next)
		return f
	})
	s.Charts = each(s.Charts, func(c Chart) Chart {
		c.Title, c.Note = h.sentence(c.Title), h.sentence(c.Note)
		if t := whole.Table(c.Table); t != nil {
			c = h.chartColumns(c, t)
		}
		return c
	})
	s.Tables = each(s.Tables, h.table)
	s.Warnings = each(s.Warnings, h.warning)
	s.Options = maps.Clone(s.Options)
	if !h.KeepPrivate || h.MaskNames { // conditions may name hosts, branches and users
		maps.DeleteFunc(s.Options, func(option, _ string) bool { return option == "where" || option == "baseline-where" })
		s.Private = nil
	}
	if value, set := s.Options["parameters"]; set && h.MaskNames {
		s.Options["parameters"] = h.name(value)
	}
	for _, option := range s.NameOptions {
		if value, set := s.Options[option]; set {
			s.Options[option] = strings.Join(each(strings.Split(value, ","), h.name), ",")
		}
	}
	return &s
}

// columnName hides the name of a column that is called after one of the user's, as its title shows.
func (h *hider) columnName(c Column) string {
	if !h.MaskNames {
		return c.Name
	}
	return h.replaceWords(c.Name, "name", each(markedName.FindAllString(c.Title, -1), func(marked string) string { return strings.Trim(marked, "`") }))
}

// metadataKey hides what follows the area, since users and other tools choose that.
func (h *hider) metadataKey(key string) string {
	if model.IsPublicMetadata(key) && !strings.HasPrefix(key, model.ParameterPrefix) {
		return key
	}
	if area, name, _ := strings.Cut(key, "."); slices.Contains([]string{"application", "executable", "run", "machine", "parameter", "tag"}, area) {
		return area + "." + h.name(name)
	}
	return h.name(key)
}

func (h *hider) chartColumns(c Chart, t *Table) Chart {
	hidden := func(name string) string {
		if i := t.Index(name); i >= 0 {
			return h.columnName(t.Columns[i])
		}
		return name
	}
	c.Y = each(c.Y, hidden)
	for _, name := range []*string{&c.X, &c.Series, &c.Value, &c.Low, &c.High, &c.Front} {
		*name = hidden(*name)
	}
	return c
}

func (h *hider) table(whole *Table) *Table {
	t := *whole
	t.Title, t.Note = h.sentence(t.Title), h.sentence(t.Note)
	t.Columns = each(t.Columns, func(c Column) Column {
		c.Name, c.Title, c.Help = h.columnName(c), h.sentence(c.Title), h.sentence(c.Help)
		return c
	})
	if t.Name == MetadataTable && !h.KeepPrivate {
		// Other tools' metadata can hold anything, so only what is known to be harmless stays.
		t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(row []any) bool {
			key, _ := row[0].(string)
			return !model.IsPublicMetadata(key)
		})
	}
	t.Rows = each(t.Rows, func(row []any) []any {
		row = slices.Clone(row)
		for i, cell := range row {
			switch text, isText := cell.(string); {
			case !isText:
			case t.Name == MetadataTable && i == 0 && h.MaskNames:
				row[i] = h.metadataKey(text)
			case t.Columns[i].Unit == UnitName:
				row[i] = h.name(text)
			default:
				row[i] = h.sentence(text)
			}
		}
		return row
	})
	return &t
}
