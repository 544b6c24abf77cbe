// Package model holds the data that every format is read into and every analysis works on.
//
// A [Trial] is one run of a program and a [Table] is rows of measurements. Readers validate
// what they build, so later code trusts it. Addresses are uint64 and never pass through a float.
package model

import (
	"context"
	"slices"
	"strings"
)

// Data is everything found in a set of inputs.
type Data struct {
	Trials   []*Trial
	Tables   []*Table
	Warnings []Warning // what was skipped or repaired while opening
}

// AllWarnings returns the warnings from opening and those that scans of the traces have met so far.
func (d *Data) AllWarnings() []Warning {
	all := append([]Warning(nil), d.Warnings...)
	for _, t := range d.Trials {
		if t.Accesses != nil {
			all = append(all, t.Accesses.Source.Warnings()...)
		}
	}
	return all
}

// A Trial is one run of a program. Any of its parts may be nil.
//
// Trials come with their parts, unless an archive is opened with the reading option Lazy. Its trials then
// have only Name, Format, Origin and Meta, which holds the parameters ranks and threads. Whoever needs a few of
// thousands, as a check does of its baseline, chooses by Meta and calls [Trial.Load] on those.
type Trial struct {
	Name   string // the input as the user knows it, usually a path
	Format string // the format it was read from, such as "parquet"
	Meta   Metadata

	// Origin is the path that the user gave: Name, or the folder or archive that held it.
	Origin string

	Profile    *Profile
	Timeline   *Timeline
	Series     []Series
	Accesses   *Accesses
	PageCounts *PageCounts

	// AsTable loads the input with all its columns, if the trial was read from a table. Otherwise it is nil.
	AsTable func(context.Context) (*Table, error)

	// Deferred reads the parts into a trial that does not have them yet. Otherwise it is nil.
	Deferred func(context.Context, *Trial) error
}

// Load reads the trial's parts, if that was put off. It is not safe for concurrent use on one trial.
func (t *Trial) Load(ctx context.Context) error {
	if t.Deferred == nil {
		return nil
	}
	if err := t.Deferred(ctx, t); err != nil {
		return err
	}
	t.Deferred = nil
	return nil
}

// HasCosts reports whether the trial has a profile, or a timeline that yields one.
func (t *Trial) HasCosts() bool { return t.Profile != nil || t.Timeline != nil }

// Metadata describes a run. Keys are "area.name", the area being application, executable, run or machine.
type Metadata map[string]string

// Metadata keys that analyses read.
const (
	MetaApplication = "application.name"
	MetaSynthetic   = "run.synthetic"     // set if the data was generated, not measured; the value says how
	MetaPageSize    = "machine.page_size" // bytes, in decimal
	MetaCores       = "machine.cores"     // how many the program could run on, in decimal
	MetaCompiler    = "executable.compiler"
	MetaPartial     = "run.partial" // set if the trace is sampled or cut short; the value says how, as a sentence
)

// Metadata keys that place a run in a history.
const (
	MetaExperiment  = "application.experiment"
	MetaCommit      = "executable.commit"
	MetaBranch      = "executable.branch"
	MetaPullRequest = "executable.pull_request" // its number; set only if the run is of one
	MetaDate        = "run.date"                // RFC 3339; in an archive always set, and in UTC
	MetaTrial       = "run.id"                  // set only for what comes from an archive
	MetaHost        = "machine.host"
	MetaMachineType = "machine.type" // what hosts that perform alike have in common
)

// TagPrefix starts the metadata keys of an archived trial's tags. A tag that was given no value has "true".
const TagPrefix = "tag."

// ParameterPrefix starts the metadata keys that tell runs of one experiment apart, such as "parameter.ranks".
const ParameterPrefix = "parameter."

// IsPublicMetadata reports whether a key is known to say nothing of users, hosts, paths or command
// lines. Shared reports leave all other keys out unless asked.
func IsPublicMetadata(key string) bool {
	return slices.Contains([]string{MetaApplication, MetaSynthetic, MetaPageSize, MetaCores, MetaCompiler, MetaPartial}, key) ||
		strings.HasPrefix(key, ParameterPrefix)
}

// PageCounts is a memory trace that has already been counted: a row per page and thread.
// A pair may appear in several rows, which add up.
type PageCounts struct {
	Page     []uint64 // page numbers, not addresses
	Thread   []int32
	Count    []int64
	FirstSeq []int64 // when the thread first touched the page; nil if unknown
}
