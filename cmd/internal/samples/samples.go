// Package samples lists the small inputs and the lessons that the first screen offers.
//
// Their files are in the top-level folder samples. There the script record makes the traces from the
// programs, and the commands synthesise and synthesise-history make the synthetic data.
package samples

import "github.com/perfloom/perfloom"

// Read returns a sample's or a lesson's file.
func Read(path string) ([]byte, error) { return perfloom.Sources.ReadFile("samples/" + path) }

// A Sample is a set of files that open together, and the question that they answer.
type Sample struct {
	Name      string // stable, since links use it
	Topic     string // the kind of question
	Question  string
	About     string
	Note      string   // shown once it is open: credit, and how to read it
	Synthetic bool     // generated, not measured
	Answer    string   // the analysis whose findings come first; may be empty
	Fixes     string   // the name of the sample whose fault is mended in this one
	Paths     []string // for Read
}

const (
	memory   = "Memory and caches"
	parallel = "Ranks and tasks"
	energy   = "Energy"
	manyRuns = "Scaling and history"
)

var memoryFaults = []struct{ program, question, before, after string }{
	{
		"false-sharing", "Why do four threads count so slowly?",
		"Each thread has a counter of its own, side by side in one array.",
		"Each counter has a cache line to itself.",
	},
	{
		"serial-init", "Where should this field's pages live?",
		"One thread fills a field that three threads then sweep.",
		"Each thread fills the part that it will sweep.",
	},
	{
		"column-order", "Why does summing a matrix miss the cache?",
		"The loops walk a C matrix column by column.",
		"The loops walk the matrix row by row.",
	},
	{
		"hot-fields", "Which fields belong together?",
		"A particle step uses three fields of a large struct.",
		"The three fields are neighbours.",
	},
}

const timedWaits = "Recorded with “perfloom record --mpi” on one machine. The messages and times are real, " +
	"but the program's work is a timed wait that stands in for computation. "

var parallelFaults = []struct{ name, question, answer, before, after, note string }{
	{
		"late-rank", "Who keeps the other ranks waiting?", "timeline",
		"Four ranks exchange halos. Their strips have equal widths, and one holds the refined cells.",
		"The strips have equal costs.",
		"In the timeline, follow a message back from a long MPI_Sendrecv.",
	},
	{
		"tiny-messages", "Is it latency or bandwidth?", "messages",
		"Two ranks exchange halos, each cell in a message of its own.",
		"Each edge travels in one message.",
		"Before and after the fix, the same bytes move.",
	},
	{
		"tasks", "Which task hides inside execute?", "profile",
		"A task graph runs every task through one function, and one rank takes longer.",
		"The patches are dealt out in turn, so that the ranks share the flame.",
		"Under Mapping, split by task, and then by patch, to see inside execute.",
	},
}

var tables = []Sample{
	{
		Name: "mummi", Topic: energy, Question: "Did tuning for energy pay off?", Answer: "compare",
		About: "An earthquake simulation on 2 to 64 nodes, before and after tuning, from the MuMMI paper.",
		Note: "The figures are from Fig. 6 of Wu, Taylor, Lively, Chang, Li, Cameron, Terpstra and Moore, " +
			"“MuMMI: Multiple Metrics Modeling Infrastructure”; the tuning was DVFS, DCT and loop optimisation. " +
			"The paper's percentages divide by the optimised value, and perfloom's by the baseline. " +
			"So at 16 nodes its 8.5% less time and 18.35% less energy are 7.9% and 15.5% here.",
		Paths: []string{"tables/mummi-baseline.csv", "tables/mummi-optimised.csv"},
	},
	{
		Name: "synthetic-counters", Topic: energy, Question: "Which clock and thread count use least energy?", Answer: "advise",
		About:     "Counters, time and power of eight imaginary kernels.",
		Note:      "The numbers come from formulas with 1% noise. They show how the models work, and say nothing of a real machine.",
		Synthetic: true, Paths: []string{"tables/synthetic-counters.parquet"},
	},
	{
		Name: "mummi-scaling", Topic: manyRuns, Question: "How many nodes are worth using?", Answer: "scaling",
		About: "An earthquake simulation on 2 to 64 nodes, from the MuMMI paper.",
		Note: "The figures are the baseline in Fig. 6 of Wu, Taylor, Lively, Chang, Li, Cameron, Terpstra and Moore, " +
			"“MuMMI: Multiple Metrics Modeling Infrastructure”. Figures beyond 64 nodes are predictions.",
		Paths: []string{"tables/mummi-baseline.csv"},
	},
}

var history = Sample{
	Name: "synthetic-history", Topic: manyRuns, Question: "Which commit made the nightly run slower?", Answer: "panorama",
	About: "Forty commits of an imaginary MPI program, on two types of machine.",
	Note: "The numbers come from formulas with about 1% noise. One routine was made slower on two of the four ranks, so that the others wait, " +
		"and one machine changes its compiler. In History, click a change, split by compiler, or try a ruleset.",
	Synthetic: true, Paths: []string{"histories/synthetic-history.tar.gz"},
}

var fixedHistory = Sample{
	Name: "synthetic-history-fixed", Topic: manyRuns, Question: history.Question, Answer: history.Answer, Fixes: history.Name,
	About:     "Twelve more commits, of which the first mends the slow routine.",
	Note:      "The numbers come from formulas with about 1% noise.",
	Synthetic: true, Paths: []string{"histories/synthetic-history-fixed.tar.gz"},
}

// All returns the samples in the order they are offered.
func All() (all []Sample) {
	trace := func(name string) []string { return []string{"traces/" + name + ".parquet"} }
	for _, fault := range memoryFaults {
		before, after := fault.program+"-before", fault.program+"-after"
		all = append(all,
			Sample{Name: before, Topic: memory, Question: fault.question, About: fault.before, Paths: trace(before)},
			Sample{Name: after, Topic: memory, Question: fault.question, About: fault.after, Paths: trace(after), Fixes: before})
	}
	for _, fault := range parallelFaults {
		before, after, note := fault.name+"-before", fault.name+"-after", timedWaits+fault.note
		all = append(all,
			Sample{Name: before, Topic: parallel, Question: fault.question, About: fault.before, Note: note, Answer: fault.answer, Paths: trace(before)},
			Sample{Name: after, Topic: parallel, Question: fault.question, About: fault.after, Note: note, Answer: fault.answer, Paths: trace(after), Fixes: before})
	}
	return append(append(all, tables...), history, fixedHistory)
}
