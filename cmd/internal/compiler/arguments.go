package compiler

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A step is what a command line produces.
type step int

const (
	stepOther   step = iota // no code: it preprocesses, or answers a question
	stepCompile             // code that is linked later
	stepLibrary
	stepExecutable
)

func (s step) links() bool { return s == stepLibrary || s == stepExecutable }

// A job is what matters to us in a command line.
type job struct {
	step     step
	target   []string // the flags that the runtime must be built with too
	obstacle string   // a flag that rules recording out

	readsInput bool // a source comes from standard input
}

var (
	withoutCode = strings.Fields("-E -M -MM -fsyntax-only --version --help -dumpversion -dumpfullversion -dumpmachine -dumpspecs")
	withValue   = strings.Fields(`-o -x -I -L -D -U -B -J -T -u -z -e -MF -MT -MQ -include -imacros -isystem -iquote -idirafter
		-isysroot -Xlinker -Xassembler -Xpreprocessor -Xclang -mllvm --param -target --sysroot`)
	obstacles = strings.Fields("-static --static -static-pie -nostdlib -nodefaultlibs")
	headers   = strings.Fields(".h .hh .hpp .hxx .H")
)

func classify(args []string) job {
	args = expandResponseFiles(args, 0)
	var j job
	var language, linkObstacle string
	var inputs, linkable, compileOnly, shared bool
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains(withoutCode, arg) || strings.HasPrefix(arg, "-print-"):
			return job{}
		case slices.Contains(withValue, arg):
			if i++; i == len(args) {
				return job{} // the compiler will complain, and must not take a flag of ours for the value
			}
			switch arg {
			case "-x":
				language = args[i]
			case "-target", "--sysroot":
				j.target = append(j.target, arg, args[i])
			}
		case strings.HasPrefix(arg, "--target=") || strings.HasPrefix(arg, "--sysroot="):
			j.target = append(j.target, arg)
		case strings.HasPrefix(arg, "-x"):
			language = arg[len("-x"):]
		case arg == "-c" || arg == "-S" || arg == "-r":
			compileOnly = true
		case arg == "-shared" || arg == "--shared":
			shared = true
		case slices.Contains(obstacles, arg):
			linkObstacle = arg
		case arg == "-m32" || arg == "-mx32" || isRivalSanitizer(arg):
			j.obstacle = arg
		case arg == "-" || !strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "-l"):
			inputs, j.readsInput = true, j.readsInput || arg == "-" || arg == "/dev/stdin"
			linkable = linkable || !strings.HasSuffix(language, "-header") && !slices.Contains(headers, filepath.Ext(arg))
		}
	}
	switch {
	case !inputs:
		return job{}
	case compileOnly || !linkable:
		j.step = stepCompile
	case shared:
		j.step = stepLibrary // libtool links these with -nostdlib, and names the libraries itself
	default:
		j.step = stepExecutable
		if linkObstacle != "" {
			j.obstacle = linkObstacle
		}
	}
	return j
}

func isRivalSanitizer(arg string) bool {
	list, found := strings.CutPrefix(arg, "-fsanitize=")
	return found && slices.ContainsFunc(strings.Split(list, ","), func(name string) bool {
		return slices.Contains([]string{"address", "hwaddress", "thread", "memory", "leak"}, name)
	})
}

// expandResponseFiles reads each @file well enough to find the flags in it. The compiler gets the original.
func expandResponseFiles(args []string, depth int) []string {
	const deepest = 8
	var expanded []string
	for _, arg := range args {
		if path, found := strings.CutPrefix(arg, "@"); found && depth < deepest {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				content, _ := os.ReadFile(path) // the compiler reports a file that cannot be read
				words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(string(content)))
				expanded = append(expanded, expandResponseFiles(words, depth+1)...)
				continue
			}
		}
		expanded = append(expanded, arg)
	}
	return expanded
}
