package main

import (
	"math"
	"path/filepath"
	"testing"
)

func TestCompareFindsThePlantedRegression(t *testing.T) {
	root := corpus(t, "profiles", "tau", "regression-3x2")
	var expected struct {
		Runs map[string]struct {
			Smooth struct{ Exclusive map[string]float64 }
		}
	}
	readJSON(t, filepath.Join(root, "expected.json"), &expected)
	var lost float64
	for _, repeat := range []string{".r1", ".r2", ".r3"} {
		lost += (expected.Runs["slower"+repeat].Smooth.Exclusive["TIME"] - expected.Runs["baseline"+repeat].Smooth.Exclusive["TIME"]) / 3e6
	}
	each, _ := filepath.Glob(filepath.Join(root, "*.r?"))
	for _, args := range [][]string{{root}, each, {root, "--after", "slower"}} {
		first := table(t, "regions", append([]string{"compare", "--metric", "TIME"}, args...)...)[0]
		if first["name"] != "smooth" || first["verdict"] != "slower" || math.Abs(first.number(t, "difference")-lost) > 1e-9 {
			t.Errorf("%v: got %v, want smooth losing %v", args, first, lost)
		}
	}
}

func TestCompareTwoFiles(t *testing.T) {
	old := writeFile(t, "old.folded", "main;solve 100\nmain;read 50\n")
	edited := writeFile(t, "new.folded", "main;solve 150\nmain;read 50\n")
	if first := table(t, "regions", "compare", old, edited)[0]; first["name"] != "solve" || first.number(t, "change") != 0.5 {
		t.Errorf("got %v", first)
	}
	mustContain(t, perfloom(t, "compare", edited, old).stderr, "--swap")
	if solve := keyed(table(t, "regions", "compare", old, old), "name")["solve"]; solve.number(t, "after") != 100 || solve["verdict"] != "same" {
		t.Errorf("got %v", solve)
	}
	refused(t, []string{"compare", old, edited, "--before", "other"}, "no trial matches")
}

func TestCompareOffersATablesValues(t *testing.T) {
	runs := writeFile(t, "runs.csv", "variant,nodes,seconds\nplain,2,10\ntiled,2,8\nplain,4,6\ntiled,4,5\n")
	refused(t, []string{"compare", runs, "--after", "tile"}, "`variant` has `plain`", "`tiled`")
	refused(t, []string{"compare", runs, "--after", "nodes=8"}, "`nodes` has `2`", "`4`")
}

func TestTableTakesAHyphenForAnUnderscore(t *testing.T) {
	profile := writeFile(t, "run.folded", "main;solve 100\nmain;read 50\n")
	if rows := table(t, "largest_regions", "map", profile, "--by", "name"); len(rows) == 0 || rows[0]["name"] != "solve" {
		t.Errorf("got %v, want the rows of largest-regions", rows)
	}
}
