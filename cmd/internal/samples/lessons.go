package samples

// Lessons returns the paths of the guided lessons, in the order of a course. Links use the files' names.
// docs/teaching.md describes their form.
func Lessons() []string {
	return []string{
		"lessons/strides.md", "lessons/struct-layout.md", "lessons/false-sharing.md", "lessons/first-touch.md",
		"lessons/message-sizes.md", "lessons/late-senders.md", "lessons/task-mapping.md",
		"lessons/energy.md", "lessons/regression-hunt.md",
	}
}
