package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// commandGroups orders the list of commands by what the user has in hand. The rest come last.
var commandGroups = []struct{ title, names string }{
	{"Start here", "serve report info"},
	{"Measure your program", "cc instrument record sweep"},
	{"Memory traces", "locality placement patterns accessmap"},
	{"Profiles, timelines and power logs", "profile map messages timeline tracks cluster energy"},
	{"Several runs", "compare scaling advise model tree runs"},
	{"Histories", "check changes panorama archive"},
	{"Files and sharing", "convert site unshare"},
}

const (
	headingKey  = "heading"
	mainHeading = "Flags"
)

// lastHeadings hold the flags that many commands share.
var lastHeadings = []string{"Output", "Input", "General"}

// listUnder puts flags under a heading of the command's help.
func listUnder(cmd *cobra.Command, heading string, flags ...string) {
	for _, name := range flags {
		cmd.Flags().Lookup(name).Annotations = map[string][]string{headingKey: {heading}}
	}
}

// writeUsage is the part of every command's help that follows its description.
func writeUsage(cmd *cobra.Command) error {
	var b strings.Builder
	line := strings.TrimSuffix(cmd.UseLine(), " [flags]")
	if !cmd.HasParent() {
		line += " COMMAND"
	}
	fmt.Fprintf(&b, "Usage:\n  %s\n", line)
	if cmd.HasExample() {
		fmt.Fprintf(&b, "\nExamples:\n%s\n", cmd.Example)
	}
	writeCommands(&b, cmd)
	writeFlags(&b, cmd)
	if cmd.HasAvailableSubCommands() {
		fmt.Fprintf(&b, "\n\"%s COMMAND --help\" describes one, with examples.\n", cmd.CommandPath())
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), b.String())
	return err
}

func writeCommands(b *strings.Builder, parent *cobra.Command) {
	rest := slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool { return c.Hidden })
	write := func(c *cobra.Command) { fmt.Fprintf(b, "  %-11s %s\n", c.Name(), c.Short) }
	title := "Commands"
	if !parent.HasParent() {
		title = "Other"
		for _, group := range commandGroups {
			fmt.Fprintf(b, "\n%s:\n", group.title)
			for name := range strings.FieldsSeq(group.names) {
				if at := slices.IndexFunc(rest, func(c *cobra.Command) bool { return c.Name() == name }); at >= 0 {
					write(rest[at])
					rest = slices.Delete(rest, at, at+1)
				}
			}
		}
	}
	if len(rest) > 0 {
		fmt.Fprintf(b, "\n%s:\n", title)
	}
	for _, c := range rest {
		write(c)
	}
}

func writeFlags(b *strings.Builder, cmd *cobra.Command) {
	headings, sets := []string{mainHeading}, map[string]*pflag.FlagSet{}
	cmd.InheritedFlags() // merges them into Flags
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		shown, heading := reworded(*flag), mainHeading
		if given := flag.Annotations[headingKey]; given != nil {
			heading = given[0]
		}
		switch flag.Name {
		case "help":
			heading, shown.Usage = "General", "Show this help."
		case "version":
			heading, shown.Usage = "General", "Print the version."
		case "jobs":
			heading = "General"
		}
		if sets[heading] == nil {
			sets[heading] = &pflag.FlagSet{}
		}
		sets[heading].AddFlag(&shown)
		if !slices.Contains(headings, heading) && !slices.Contains(lastHeadings, heading) {
			headings = append(headings, heading)
		}
	})
	for _, heading := range append(headings, lastHeadings...) {
		if set := sets[heading]; set != nil {
			fmt.Fprintf(b, "\n%s:\n%s", heading, set.FlagUsagesWrapped(helpWidth))
		}
	}
}

// reworded gives all flags one style: N for a whole number, and the default within the last sentence.
func reworded(flag pflag.Flag) pflag.Flag {
	value := flag.DefValue
	if flag.Value.Type() == "duration" {
		value = strings.Replace(value, "h0m0s", "h", 1)
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, value) {
		flag.Usage = strings.TrimSuffix(flag.Usage, ".") + " (default " + value + ")."
	}
	flag.Value, flag.DefValue = blankValue{flag.Value}, ""
	return flag
}

// A blankValue keeps pflag from adding the default in its own way.
type blankValue struct{ pflag.Value }

func (blankValue) String() string { return "" }

func (v blankValue) Type() string {
	if v.Value.Type() == "int" {
		return "N"
	}
	return v.Value.Type()
}
