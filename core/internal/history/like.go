package history

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/model"
)

// DefaultMatch lists the keys that like runs agree in by default. The host is not one, since CI hosts come and go.
var DefaultMatch = []string{"application", "parameters", "machine"}

// ScaleParameters are those that the key "scale" stands for.
var ScaleParameters = []string{"ranks", "threads", "nodes"}

var shortKeys = map[string]string{
	"application": model.MetaApplication, "experiment": model.MetaExperiment, "compiler": model.MetaCompiler, "branch": model.MetaBranch,
	"machine": model.MetaMachineType, "machine_type": model.MetaMachineType, "machine-type": model.MetaMachineType,
	"host": model.MetaHost, "commit": model.MetaCommit,
}

// MetaKey returns the metadata key that a short name such as "machine" stands for, or "".
func MetaKey(name string) string { return shortKeys[strings.ToLower(name)] }

// ShortKey returns the name that users know a key of the metadata by, such as "machine" or a parameter's own.
// That is the key itself where a shorter name would mean something else.
func ShortKey(key string) string {
	for _, name := range []string{"application", "experiment", "machine", "host", "compiler", "branch", "commit"} {
		if shortKeys[name] == key {
			return name
		}
	}
	name := strings.TrimPrefix(key, model.ParameterPrefix)
	if MetaKey(name) != "" || strings.Contains(name, ".") || strings.EqualFold(name, "scale") || strings.EqualFold(name, "parameters") {
		return key
	}
	return name
}

var namesRun = regexp.MustCompile(`(?i)^(r|rep|run|repeat|repetition|trial|variant|commit|rev|revision|build|date|day|night|nightly|job|version|v)$`)

// NamesRun reports whether a parameter, as guessed from the names of files, numbers or names a run without describing it.
func NamesRun(parameter string) bool { return namesRun.MatchString(parameter) }

// Attributes returns a trial's value for each key. A key is application, experiment, machine (its type), host,
// compiler, branch, scale (ranks, threads and nodes), parameters (all, with the scale), one parameter, or a key of the metadata.
// No keys means application, parameters and machine.
func Attributes(trial *model.Trial, keys []string) map[string]string {
	if len(keys) == 0 {
		keys = DefaultMatch
	}
	values := map[string]string{}
	for _, key := range keys {
		switch short := strings.ToLower(strings.TrimSpace(key)); {
		case short == "parameters":
			for key, value := range trial.Meta {
				if name, found := strings.CutPrefix(key, model.ParameterPrefix); found && !namesRun.MatchString(name) {
					values[name] = value
				}
			}
		case short == "scale":
			for _, name := range ScaleParameters {
				values[name] = trial.Meta[model.ParameterPrefix+name]
			}
		case shortKeys[short] != "":
			values[short] = trial.Meta[shortKeys[short]]
		case trial.Meta[key] != "":
			values[key] = trial.Meta[key]
		default:
			values[key] = trial.Meta[model.ParameterPrefix+key]
		}
	}
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return values
}

// LikeKey is equal for trials that have the same [Attributes], and so may be compared.
func LikeKey(trial *model.Trial, keys []string) string {
	values := Attributes(trial, keys)
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(values)) {
		key.WriteString(name + "=" + values[name] + "\x00")
	}
	return key.String()
}
