// Package tree explains one column of a table by the others, with a decision tree.
package tree

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/perfloom/perfloom/core/cart"
	"github.com/perfloom/perfloom/core/internal/measure"
	"github.com/perfloom/perfloom/core/internal/runs"
	"github.com/perfloom/perfloom/core/internal/spec"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/core/report"
)

// Analysis fits a classification or regression tree to a table.
var Analysis = spec.Declare(spec.Info{
	Name:    "tree",
	Title:   "Decision tree",
	Summary: "Explain one column of a table by the others, as rules",
	Help: `Grows a classification or regression tree (CART) that predicts the target column from the other columns. Integers and addresses are compared exactly. Several trials become a row each, as perfloom runs shows them.

A fully grown tree also learns the table's noise. --prune cuts it back to what cross-validation supports, and reports the error on rows that it has not seen.`,
	Example: `perfloom tree pages.csv --target best_node --max-depth 5
perfloom tree runs.csv --target seconds --ignore run --prune --table rules`,
	Needs: "a table with a column to predict and at least one other, or several trials",
	Accepts: func(in spec.Input) bool {
		return in.Table != nil || in.Trials != nil || (in.Trial != nil && in.Trial.AsTable != nil)
	},
	Unasked:  worthRunning,
	Overview: map[string]string{"prune": "true", "leaves": "32"},
}, run)

type options struct {
	Target    string   `flag:"target" label:"Target" type:"column" help:"The column to predict. By default, one with a usual name for a target, or else the last."`
	Criterion string   `flag:"criterion" label:"Criterion" choices:"auto,entropy,gini,variance" default:"auto" help:"Entropy and gini treat the target as classes; variance treats it as a number."`
	Prune     bool     `flag:"prune" label:"Prune" help:"Cut the tree back to the size that cross-validation supports."`
	Ignore    []string `flag:"ignore" label:"Ignore" type:"columns" group:"Columns" help:"Columns not to use, separated by commas."`
	Weight    string   `flag:"weight" label:"Weight" type:"column" group:"Columns" help:"A column that says how much each row counts."`
	MaxDepth  int      `flag:"max-depth" label:"Depth" group:"Limits" min:"1" help:"The most tests on a path. By default, 200."`
	MinLeaf   int      `flag:"min-leaf" label:"Rows per leaf" group:"Limits" default:"1" min:"1" help:"The fewest rows in a leaf."`
	Leaves    int      `flag:"leaves" label:"Leaves" group:"Limits" min:"1" help:"The most leaves; the best splits are made first. By default, 50,000."`
	Folds     int      `flag:"folds" label:"Folds" group:"Limits" default:"10" min:"2" max:"1000" help:"Parts into which --prune deals the rows."`
}

// Noise can make a tree as deep as the table is long, and its cost quadratic.
const (
	defaultDepth  = 200
	defaultLeaves = 50_000
)

func worthRunning(in spec.Input) bool {
	const fewestRows = 10
	if in.Table == nil || in.Table.Rows < fewestRows {
		return false
	}
	_, err := newProblem(in.Table, options{Criterion: autoCriterion})
	return err == nil
}

// A fit is a tree and the problem that it answers.
type fit struct {
	*problem
	tree       *cart.Tree
	candidates []cart.Candidate // nil unless the tree is pruned
	folds      int
}

func tableOf(ctx context.Context, in spec.Input) (*model.Table, error) {
	switch {
	case in.Table != nil:
		return in.Table, nil
	case in.Trial != nil:
		in.Report("Reading the table", 0)
		return in.Trial.AsTable(ctx)
	}
	flat, err := runs.Options{}.Open(ctx, in, runs.Shape{})
	if err != nil {
		return nil, err
	}
	return flat.Plain(), nil
}

func run(ctx context.Context, in spec.Input, o options) (*report.Section, error) {
	table, err := tableOf(ctx, in)
	if err != nil {
		return nil, err
	}
	f := &fit{}
	if f.problem, err = newProblem(table, o); err != nil {
		return nil, err
	}
	limits := cart.Options{
		Criterion: criteria[f.criterion], MinLeaf: o.MinLeaf,
		MaxDepth: cmp.Or(o.MaxDepth, defaultDepth), MaxLeaves: cmp.Or(o.Leaves, defaultLeaves),
	}
	in.Report("Growing the tree", 0)
	if o.Prune {
		f.folds = min(o.Folds, len(f.rows))
		f.tree, f.candidates, err = cart.FitPruned(ctx, f.data, limits, f.folds)
	} else {
		f.tree, err = cart.Fit(ctx, f.data, limits)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", table.Name, err)
	}
	if o.MaxDepth == 0 && slices.ContainsFunc(f.tree.Nodes, func(n cart.Node) bool { return n.Depth == defaultDepth && n.Impurity > 0 }) {
		f.warn("The tree stops at depth %d; --max-depth raises that.", defaultDepth)
	}
	if o.Leaves == 0 && f.tree.Leaves() == defaultLeaves {
		f.warn("The tree stops at %s leaves; --leaves raises that.", measure.Count(defaultLeaves))
	}
	section := &report.Section{Findings: f.findings(), Warnings: f.warnings}
	f.addTables(section)
	return section, nil
}

func (p *problem) note(format string, args ...any) {
	p.warnings = append(p.warnings, model.Warning{Text: fmt.Sprintf(format, args...), Severity: model.SeverityNote})
}

func (p *problem) warn(format string, args ...any) {
	p.warnings = append(p.warnings, model.Warning{Text: fmt.Sprintf(format, args...)})
}
