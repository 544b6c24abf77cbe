package fortran

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfloom/perfloom/cmd/internal/instrument/points"
)

var allLoops = points.Options{Level: points.AllLoops}

func namedFixed(file string) bool { return strings.EqualFold(filepath.Ext(file), ".f") }

// account lists the points as "line name", and then the skips as "line: reason".
func account(t *testing.T, file, text string, options points.Options, flags ...string) (lines []string) {
	t.Helper()
	result, err := Instrument(file, []byte(text), FormOf(namedFixed(file), flags), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range result.Points {
		lines = append(lines, fmt.Sprint(p.Line, " ", p.Name))
	}
	for _, s := range result.Skipped {
		lines = append(lines, fmt.Sprint(s.Line, ": ", s.Reason))
	}
	return lines
}

func TestWhatIsUnsafeIsSkippedWithItsReason(t *testing.T) {
	for body, want := range map[string]string{
		"x = 1|include 'more.inc'":                                   "1: it includes a file",
		"x = 1|#include \"more.h\"":                                  "1: it includes a file",
		"real x|include 'body.inc'":                                  "1: its executable statements, if it has any",
		"call f(e); CHKERRQ(e)":                                      "1: it has a statement that is not standard",
		"#define QUIT return|if (a) QUIT":                            "1: it uses a macro",
		"#if A|do i = 1, 2|#else|do i = 1, 3|#endif|end do":          "1: a preprocessor condition changes",
		"#if A|real y|y = 1|#endif":                                  "1: where its executable statements start",
		"#if A|y = 1|#else|real y|#endif":                            "1: it has declarations after",
		"if (a &|#if A|.and. b &|#endif|) return":                    "1: preprocessor lines interrupt",
		"!$acc routine seq|x = 1":                                    "1: it may run on an accelerator",
		"!$omp declare target|x = 1":                                 "1: it may run on an accelerator",
		"do i = 1, 2":                                                "1: the end of one of its loops",
		"entry other|x = 1":                                          "2: it starts where s does",
		"goto 5|do i = 1, 2|5 x = 1|end do":                          "3: a jump enters it",
		"!$ do i = 1, 2|x = 1|!$ end do":                             "2: only OpenMP compiles it",
		"!$omp target|do i = 1, 2|end do|!$omp end target":           "3: it may run on an accelerator",
		"!$omp teams|do i = 1, 2|end do|!$omp end teams":             "3: it lies in an OpenMP teams",
		"!$omp do simd|do i = 1, 2|do j = 1, 2|end do|end do":        "4: it lies in a loop that a directive vectorises",
		"!$omp do collapse(n)|do i = 1, 2|do j = 1, 2|end do|end do": "4: a directive joins it",
		"!$omp do ordered(2)|do i = 1, 2|do j = 1, 2|end do|end do":  "4: a directive joins it",
	} {
		got := account(t, "a.F90", "subroutine s\n"+strings.ReplaceAll(body, "|", "\n")+"\nend\n", allLoops)
		if !slices.ContainsFunc(got, func(line string) bool { return strings.HasPrefix(line, want) }) {
			t.Errorf("%s gives %q, without %q", body, got, want)
		}
	}
}

func TestNothingIsPutBeforeAContinuationLine(t *testing.T) {
	got := account(t, "a.f", "     &CALL MARK\n      END\n", allLoops)
	if len(got) != 1 || !strings.HasPrefix(got[0], "1: it starts with a continuation line") {
		t.Errorf("got %q", got)
	}
}

func TestOtherSpellingsGiveTheSamePoints(t *testing.T) {
	const clean = "      SUBROUTINE S\n      DO 1 I = 1, 2\n    1 CONTINUE\n      END\n"
	want := []string{"1 s", "2 s loop at line 2"}
	for name, text := range map[string]string{
		"clean": clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "byte order mark": "\ufeff" + clean,
		"no last newline": strings.TrimSpace("C" + clean)[1:], "lower case": strings.ToLower(clean),
		"tabs": "\tSUBROUTINE S\n\tDO 1 I = 1, 2\n1\tCONTINUE\n\tEND\n", "Latin-1": clean + "C caf\xe9\n",
		"sequence numbers": fmt.Sprintf("%-72sS0000010\n%-72s,X\n    1 CONTINUE\n%-72sIF\n", "      SUBROUTINE S", "      DO 1 I = 1, 2", "      END"),
	} {
		if got := account(t, "a.f", text, allLoops); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", name, got)
		}
	}
	wide := strings.ReplaceAll(clean, "SUBROUTINE", "SUBROUTINE"+strings.Repeat(" ", 70))
	if got := account(t, "a.f90", wide, allLoops, "-ffixed-form", "-ffixed-line-length-132"); !slices.Equal(got, want) {
		t.Errorf("long lines give %q", got)
	}
}

func TestListsChooseProceduresWithTheirLoops(t *testing.T) {
	const text = "module m\ncontains\nsubroutine Solve\ndo\nend do\nend\nsubroutine dump\nend\nend\nprogram p\ndo\nend do\nend\n"
	for want, options := range map[string]points.Options{
		"3 m::solve, 4 m::solve loop at line 4, 10 p": {Include: []string{"SOL*"}},
		"7 m::dump, 10 p":            {Include: []string{"m::*"}, Exclude: []string{"solve"}},
		"10 p":                       {Exclude: []string{"*.f90"}},
		"10 p, 11 p loop at line 11": {Exclude: []string{"m::*"}},
	} {
		if got := strings.Join(account(t, "a.f90", text, options), ", "); got != want {
			t.Errorf("%+v gives %s, not %s", options, got, want)
		}
	}
}

func TestACopyIsNotTimedTwice(t *testing.T) {
	once, _ := Instrument("a.f90", []byte("subroutine s\nx = 1\nend\n"), Form{}, allLoops)
	twice, _ := Instrument("a.f90", once.Text, Form{}, allLoops)
	if len(once.Points) != 1 || len(twice.Points) != 0 || len(twice.Skipped) != 1 {
		t.Errorf("the first pass gives %v, and the second %v and %v", once.Points, twice.Points, twice.Skipped)
	}
}

// Whatever the input, ids are distinct, and a statement that stays whole keeps its line.
func FuzzInstrument(f *testing.F) {
	files, _ := filepath.Glob("../../../perfloom/testdata/fortran/*")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text), namedFixed(file))
	}
	f.Fuzz(func(t *testing.T, text string, fixed bool) {
		form := Form{Fixed: fixed, Columns: 72}
		result, err := Instrument("a", []byte(text), form, allLoops)
		if err != nil || strings.Contains(text, "# ") || strings.Contains(text, "\ufeff") {
			return
		}
		ids := map[uint64]bool{}
		for _, p := range result.Points {
			if ids[p.ID] {
				t.Errorf("two points have the id of %v", p)
			}
			ids[p.ID] = true
		}
		after, kept := scan("a", string(result.Text), form), map[string]bool{}
		for _, it := range after.items {
			kept[fmt.Sprint(after.places[it.first].line, it.text)] = true
		}
		before := scan("a", text, form)
		for _, it := range before.items {
			if key := fmt.Sprint(before.places[it.first].line, it.text); strings.HasPrefix(it.text, "callmark") && !kept[key] {
				t.Errorf("%s has moved:\n%s", key, result.Text)
			}
		}
	})
}
