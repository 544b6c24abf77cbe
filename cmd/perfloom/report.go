package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/perfloom/perfloom/cmd/internal/atomicfile"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats/reportfile"
	"github.com/perfloom/perfloom/web/page"
)

type reportFlags struct {
	content contentFlags
	layout  outputFlags
	link    linkFlags
	sharing report.Sharing

	output, title, notes string
	full                 bool
}

func newReportCommand() *cobra.Command {
	var f reportFlags
	cmd := &cobra.Command{
		Use:   "report PATH... | REPORT.msgpack | LINK",
		Short: "Run every analysis that applies, and share the result",
		Long: wrap("Runs every analysis that applies to the inputs, with the options that the page starts from. It prints the findings, the costliest first, " +
			"and the commands that show their evidence. It also opens a saved report or a link.\n\n" +
			"A file or link records the inputs' hashes and the options, so that the result can be reproduced. It leaves out folders, " +
			"user names, hosts and command lines, and what it holds is listed on standard error. Nothing is uploaded without --upload."),
		Example: indent(`perfloom report trace.parquet
			perfloom report trace.parquet --full
			perfloom report trace.parquet --title "Before the fix" --option placement.nodes=2 -o report.html
			perfloom report trace.parquet --sections placement --no-charts --link --base-url https://example.org/perfloom/
			perfloom report trace.parquet --upload --base-url https://example.org/`),
		Args: needPaths,
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.output, "output", "o", "", "Write this `file` instead of printing: .html, .md or .msgpack.")
	f.link.register(cmd)
	flags.StringVar(&f.title, "title", "", "The report's title, as `text`.")
	flags.StringVar(&f.notes, "notes", "", "Notes for its readers, as `text`.")
	flags.IntVar(&f.sharing.Rows, "rows", report.SharedRows, "Share at most `N` rows of a table that no chart draws; 0 means all.")
	flags.BoolVar(&f.sharing.NoCharts, "no-charts", false, "Leave out charts and detail tables, for a shorter link.")
	flags.BoolVar(&f.sharing.MaskNames, "mask-names", false, "Replace the names of files, objects, regions and columns.")
	flags.BoolVar(&f.sharing.KeepPrivate, "keep-private", false, "Keep folders, user names, hosts and command lines.")
	listUnder(cmd, "Sharing", "link", "upload", "base-url", "store-url", "title", "notes", "rows", "no-charts", "mask-names", "keep-private")
	f.content.register(cmd)
	flags.BoolVar(&f.full, "full", false, "After the findings, print every section with its tables.")
	listUnder(cmd, "Output", "full")
	f.layout.register(cmd)
	flags.Lookup("top").Usage = fmt.Sprintf("Print at most `N` findings, or rows of a table; 0 means all (default %d findings, and %d rows in text and Markdown).",
		report.BriefFindings, report.ReadableRows)
	return cmd
}

func (f *reportFlags) run(cmd *cobra.Command, paths []string) error {
	layout, err := f.layout.layout(cmd)
	if err = errors.Join(err, f.check(paths)); err != nil {
		return err
	}
	leaves := f.output != "" || f.link.wanted()
	result, err := f.content.gather(cmd, paths, leaves || layout.Format == "json" || layout.Format == "markdown")
	if err != nil {
		return err
	}
	result.Title, result.Notes = cmp.Or(f.title, result.Title), cmp.Or(f.notes, result.Notes)
	if !leaves { // what is printed is for the user alone, and so is whole
		own := report.Sharing{KeepPrivate: !f.sharing.MaskNames, MaskNames: f.sharing.MaskNames, NoCharts: f.sharing.NoCharts}
		return writeResult(cmd, result.ForSharing(own), f.briefly(cmd, layout))
	}

	printReportWarnings(cmd, result)
	shared := result.ForSharing(f.sharing)
	f.printContents(cmd, shared)
	if f.output != "" {
		if err := f.writeFile(cmd, shared, layout.Top); err != nil {
			return err
		}
	}
	if f.link.wanted() {
		return f.link.print(cmd, shared)
	}
	return nil
}

// briefly makes text brief, unless the user asked for sections or a table.
func (f *reportFlags) briefly(cmd *cobra.Command, layout report.Layout) report.Layout {
	layout.Brief = !f.full && layout.Format == "text" && layout.Table == "" && len(f.content.sections) == 0
	if layout.Brief && !cmd.Flags().Changed("top") {
		layout.Top = report.BriefFindings
	}
	return layout
}

// check finds mistakes before the analyses have taken their time.
func (f *reportFlags) check(paths []string) error {
	if f.sharing.Rows < 0 {
		return errors.New("--rows must not be negative")
	}
	if f.output != "" && reportEncoders[strings.ToLower(filepath.Ext(f.output))] == nil {
		return fmt.Errorf("-o must name a file that ends in .html, .md or .msgpack, not %q", f.output)
	}
	return errors.Join(f.link.check(), refuseOverwritingInput(f.output, slices.Concat(paths, f.content.optionPaths())))
}

func (f *reportFlags) printContents(cmd *cobra.Command, shared *report.Report) {
	lines := []string{}
	for _, s := range shared.Sections {
		lines = append(lines, fmt.Sprintf("%s of %s: %s", s.Title, s.Subject, s.Contents()))
	}
	lines = append(lines, fmt.Sprintf("The options, and the name, size and hash of each input file (%d).", len(shared.Inputs)))
	if f.sharing.KeepPrivate {
		lines = append(lines, "Folders, user names, hosts and command lines are included.")
	} else {
		lines = append(lines, "Folders, user names, hosts and command lines are left out.")
	}
	printMessage(cmd.ErrOrStderr(), "report", "it holds\n"+strings.Join(lines, "\n"))
}

func (f *reportFlags) writeFile(cmd *cobra.Command, shared *report.Report, top int) error {
	content, err := reportEncoders[strings.ToLower(filepath.Ext(f.output))](cmd, shared, top)
	if err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(f.output, content); err != nil {
		return err
	}
	printMessage(cmd.ErrOrStderr(), "report", fmt.Sprintf("wrote %s (%s)", f.output, kilobytes(len(content))))
	return nil
}

func kilobytes(size int) string { return fmt.Sprintf("%.1f kB", float64(size)/1000) }

func encodeReport(r *report.Report) ([]byte, error) {
	file, err := reportfile.Encode(r)
	if err != nil {
		return nil, err
	}
	return file, reportfile.Check(file)
}

// reportEncoders make a report's file, by its ending. top limits the rows where a person reads them all.
var reportEncoders = map[string]func(cmd *cobra.Command, r *report.Report, top int) ([]byte, error){
	".msgpack": func(_ *cobra.Command, r *report.Report, _ int) ([]byte, error) { return encodeReport(r) },
	".md": func(_ *cobra.Command, r *report.Report, top int) ([]byte, error) {
		var out bytes.Buffer
		err := r.Write(&out, report.Layout{Format: "markdown", Top: top})
		return out.Bytes(), err
	},
	".html": func(cmd *cobra.Command, r *report.Report, _ int) ([]byte, error) {
		bundle, err := siteBuilder(cmd).Bundle(cmd.Context())
		if err != nil {
			return nil, err
		}
		return page.Report(bundle, r, "")
	},
}
