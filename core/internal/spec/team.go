package spec

// A Team divides a pass over a trace among processes that share no memory, as the page's workers do.
// Every member runs the same analysis on the same input. One leads, and the others stop after the pass.
type Team interface {
	// Size returns how many members, the leader included, are worth starting for a trace of that length.
	Size(accesses int64) int
	// Divide has some of the job's tasks done here, until each has been done by one member. In the leader it
	// then merges the others' work and returns nil. In the others it saves theirs and returns an error.
	Divide(Job) error
}

// A Job is work that a [Team] can divide. Saved work is only good for the same build of the program.
type Job struct {
	Tasks int
	Do    func(task int) error
	Save  func() []byte
	Merge func(saved []byte) error
}
