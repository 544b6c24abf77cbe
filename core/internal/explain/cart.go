package explain

// The walk replays the tree that package cart grows, in pre-order. At each node it also scores every
// cut, including those that the library can skip because they cannot be best.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/perfloom/perfloom/core/cart"
	"github.com/perfloom/perfloom/core/internal/measure"
)

type treeWalk struct {
	*points
	Nodes []treeNode `json:"nodes"` // in pre-order
	Steps []treeStep `json:"steps"`

	options cart.Options
}

type treeNode struct {
	Points     []int        `json:"points"`
	Region     [][2]float64 `json:"region"` // by feature: the part of the plot that it owns
	Depth      int          `json:"depth"`
	Impurity   float64      `json:"impurity"`
	Class      int          `json:"class"`
	Prediction string       `json:"prediction"`
	Rule       string       `json:"rule"` // of a leaf
	Cuts       []cut        `json:"cuts"` // the candidates; none in a leaf
	Chosen     int          `json:"chosen"`
	Left       int          `json:"left"` // 0 in a leaf
	Right      int          `json:"right"`
}

type cut struct {
	Feature   int     `json:"feature"`
	Threshold float64 `json:"threshold"`
	Test      string  `json:"test"`
	Sides     [2]side `json:"sides"`
	Impurity  float64 `json:"impurity"` // the mean of the sides', weighted by their points
}

type side struct {
	Points   int     `json:"points"`
	Impurity float64 `json:"impurity"`
}

type treeStep struct {
	Phase   string `json:"phase"`
	Text    string `json:"text"`
	Node    int    `json:"node"`    // in hand, or -1
	Cuts    bool   `json:"cuts"`    // whether its candidates are on show
	Settled int    `json:"settled"` // the nodes before this one are split, or known to be leaves
}

var impurityMeanings = []string{
	cart.Entropy:  "the entropy: the bits needed to tell a point's class",
	cart.Gini:     "the Gini index: the chance that two points drawn at random differ in class",
	cart.Variance: "the variance: the mean squared distance from the mean",
}

func walkCART(ctx context.Context, f form) (*treeWalk, error) {
	criterion := slices.Index(criterionField.Choices, f[criterionField.Name])
	if criterion < 0 {
		return nil, errors.New("the criterion must be entropy, gini or variance")
	}
	t := &treeWalk{options: cart.Options{Criterion: cart.Criterion(criterion)}}
	text, err := f.input()
	if err != nil {
		return nil, err
	}
	if t.options.MaxDepth, err = f.number(depthField); err != nil {
		return nil, err
	}
	if t.points, err = parsePoints(text, t.options.Criterion == cart.Variance); err != nil {
		return nil, err
	}
	data := cart.Data{Classes: t.Labels, Values: t.Values}
	for i, column := range t.Columns {
		data.Features = append(data.Features, cart.Floats(t.Names[i], column))
	}
	tree, err := cart.Fit(ctx, data, t.options)
	if err != nil {
		return nil, err
	}

	t.Nodes = make([]treeNode, len(tree.Nodes))
	root := &t.Nodes[0]
	for i := range t.Columns[0] {
		root.Points = append(root.Points, i)
	}
	for _, column := range t.Columns {
		root.Region = append(root.Region, padded(slices.Min(column), slices.Max(column)))
	}
	t.Steps = []treeStep{{Phase: "Start", Text: fmt.Sprintf("The tree starts as one node with %s, and an impurity of %s. Impurity says how mixed they are; here it is %s.",
		measure.Plural(len(root.Points), "point"), brief(tree.Nodes[0].Impurity), impurityMeanings[criterion])}}
	for id, fitted := range tree.Nodes {
		node := &t.Nodes[id]
		node.Depth, node.Impurity, node.Class, node.Left, node.Right = fitted.Depth, fitted.Impurity, fitted.Class, fitted.Left, fitted.Right
		node.Cuts, node.Prediction = []cut{}, brief(fitted.Value)
		if len(t.Classes) > 0 {
			node.Prediction = t.Classes[fitted.Class]
		}
		if fitted.IsLeaf() {
			t.leaf(id)
		} else if err := t.split(ctx, id, fitted); err != nil {
			return nil, err
		}
	}
	t.conclude(tree)
	return t, nil
}

// padded leaves room around the outermost points.
func padded(low, high float64) [2]float64 {
	margin := (high - low) / 10
	if margin == 0 {
		margin = max(1, math.Abs(low)/10)
	}
	return [2]float64{low - margin, high + margin}
}

// brief writes three decimals, or three digits of a smaller number. The page's tables do the same.
func brief(x float64) string {
	if x != 0 && math.Abs(x) < 0.01 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(x*1000)/1000, 'f', -1, 64)
}

// exact hides the rounding of a midpoint such as that of 0.1 and 0.2.
func exact(x float64) string { return strconv.FormatFloat(x, 'g', 15, 64) }

func (t *treeWalk) leaf(id int) {
	node := t.Nodes[id]
	why := "no cut can part its points, which have the same features"
	if node.Impurity == 0 {
		why = "it is pure, with an impurity of 0"
	} else if node.Depth == t.options.MaxDepth {
		why = fmt.Sprintf("it is still mixed, with an impurity of %s, but the depth is limited to %d", brief(node.Impurity), node.Depth)
	}
	prediction := "its most common class, " + measure.Name(node.Prediction)
	if len(t.Classes) == 0 {
		prediction = "its mean, " + node.Prediction
	}
	text := fmt.Sprintf("Node %d, with %s, becomes a leaf: %s. It predicts %s.", id+1, measure.Plural(len(node.Points), "point"), why, prediction)
	t.Steps = append(t.Steps, treeStep{Phase: "Splits", Text: text, Node: id, Settled: id + 1})
}

func (t *treeWalk) split(ctx context.Context, id int, fitted cart.Node) (err error) {
	node := &t.Nodes[id]
	if node.Cuts, err = t.cuts(ctx, node.Points); err != nil {
		return err
	}
	parts := t.part(node.Points, fitted.Feature, fitted.Threshold.Float())
	node.Chosen = slices.IndexFunc(node.Cuts, func(c cut) bool { return c.Feature == fitted.Feature && c.Sides[0].Points == len(parts[0]) })
	best := node.Cuts[node.Chosen]
	for i, child := range []int{node.Left, node.Right} {
		t.Nodes[child].Points, t.Nodes[child].Region = parts[i], slices.Clone(node.Region)
		t.Nodes[child].Region[best.Feature][1-i] = best.Threshold
	}

	try := fmt.Sprintf("Node %d has %s and an impurity of %s. Try a cut midway between each two neighbouring values: %s. Each scores the impurity of its two sides, weighted by their points.",
		id+1, measure.Plural(len(node.Points), "point"), brief(node.Impurity), measure.Plural(len(node.Cuts), "candidate"))
	choose := fmt.Sprintf("%s leaves the least impurity: (%d × %s + %d × %s) / %d = %s. It sends %s to node %d and %d to node %d.",
		measure.Name(best.Test), len(parts[0]), brief(best.Sides[0].Impurity), len(parts[1]), brief(best.Sides[1].Impurity), len(node.Points), brief(best.Impurity),
		measure.Plural(len(parts[0]), "point"), node.Left+1, len(parts[1]), node.Right+1)
	isLevel := func(impurity float64) bool { return math.Abs(impurity-best.Impurity) <= 1e-13*node.Impurity }
	if slices.ContainsFunc(node.Cuts[node.Chosen+1:], func(c cut) bool { return isLevel(c.Impurity) }) {
		choose += " Among equal cuts, the first wins."
	}
	if isLevel(node.Impurity) {
		choose += " That gains nothing yet, but a later split may."
	}
	t.Steps = append(t.Steps, treeStep{"Splits", try, id, true, id}, treeStep{"Splits", choose, id, true, id + 1})
	return nil
}

func (t *treeWalk) cuts(ctx context.Context, members []int) (cuts []cut, err error) {
	for feature, column := range t.Columns {
		values := slices.Compact(slices.Sorted(slices.Values(pick(column, members))))
		for i, high := range values[1:] {
			c := cut{Feature: feature, Threshold: values[i]/2 + high/2}
			c.Test = t.Names[feature] + " ≤ " + exact(c.Threshold)
			for j, part := range t.part(members, feature, values[i]) {
				c.Sides[j].Points = len(part)
				if c.Sides[j].Impurity, err = t.impurity(ctx, part); err != nil {
					return nil, err
				}
				c.Impurity += c.Sides[j].Impurity * float64(len(part)) / float64(len(members))
			}
			cuts = append(cuts, c)
		}
	}
	return cuts, nil
}

func (t *treeWalk) part(members []int, feature int, threshold float64) (parts [2][]int) {
	for _, point := range members {
		if t.Columns[feature][point] <= threshold {
			parts[0] = append(parts[0], point)
		} else {
			parts[1] = append(parts[1], point)
		}
	}
	return parts
}

// impurity asks the library, by fitting the points with a feature that cannot split them.
func (t *treeWalk) impurity(ctx context.Context, members []int) (float64, error) {
	constant := cart.Floats("", make([]float64, len(members)))
	stump, err := cart.Fit(ctx, cart.Data{Features: []cart.Feature{constant}, Classes: pick(t.Labels, members), Values: pick(t.Values, members)}, t.options)
	if err != nil {
		return 0, err
	}
	return stump.Nodes[0].Impurity, nil
}

// pick returns nothing from a column that is not in use.
func pick[T any](column []T, members []int) (picked []T) {
	if len(column) == 0 {
		return nil
	}
	for _, point := range members {
		picked = append(picked, column[point])
	}
	return picked
}

func (t *treeWalk) conclude(tree *cart.Tree) {
	total, loss, id := float64(len(t.Nodes[0].Points)), 0.0, 0
	for rule := range tree.Rules() {
		for !tree.Nodes[id].IsLeaf() {
			id++
		}
		t.Nodes[id].Rule = ruleText(rule)
		loss += rule.Leaf.Error * rule.Leaf.Weight
		id++
	}
	fit := fmt.Sprintf("It gets %.0f of the %.0f right", math.Abs(total-loss), total)
	if len(t.Classes) == 0 {
		fit = "Its mean squared error is " + brief(loss/total)
	}
	text := fmt.Sprintf("Done: a tree of %s, with a rule for each leaf. %s, on the very points that it learnt from; new points may fare worse.", measure.Plural(tree.Leaves()-1, "split"), fit)
	t.Steps = append(t.Steps, treeStep{Phase: resultPhase, Text: text, Node: -1, Settled: len(t.Nodes)})
}

func ruleText(rule cart.Rule) string {
	if len(rule.Conditions) == 0 {
		return rule.String()
	}
	var parts []string
	for _, c := range rule.Conditions {
		switch {
		case c.UpTo == nil:
			parts = append(parts, c.Name+" > "+exact(c.Above.Float()))
		case c.Above == nil:
			parts = append(parts, c.Name+" ≤ "+exact(c.UpTo.Float()))
		default:
			parts = append(parts, exact(c.Above.Float())+" < "+c.Name+" ≤ "+exact(c.UpTo.Float()))
		}
	}
	return strings.Join(parts, " and ")
}
