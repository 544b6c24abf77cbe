package bridge

import (
	"bytes"
	"context"
	"fmt"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats/reportfile"
	"github.com/perfloom/perfloom/web/page"
)

type tableParams struct {
	Section int    `json:"section"`
	Table   string `json:"table"`
	Format  string `json:"format"`
}

// table returns all rows of one table of the report in the first blob, as CSV or one of its analysis's exports.
func (*Session) table(_ context.Context, r Request, params tableParams) (any, []byte, error) {
	whole, err := reportfile.Decode("report", r.Blobs[0])
	if err != nil {
		return nil, nil, err
	}
	one := report.Report{Sections: whole.Sections[params.Section : params.Section+1]}
	var out bytes.Buffer
	if params.Format == "csv" {
		err = one.Write(&out, report.Layout{Format: "csv", Table: params.Table})
	} else {
		err = analysis.Export(&out, one.Sections[0], params.Format)
	}
	return nil, out.Bytes(), err
}

type exportParams struct {
	Format string `json:"format"`
	Script string `json:"script"` // for HTML
	Style  string `json:"style"`
	Start  string `json:"start"`
}

// export returns the report in the first blob as a file for people.
func (*Session) export(_ context.Context, r Request, params exportParams) (any, []byte, error) {
	whole, err := reportfile.Decode("report", r.Blobs[0])
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	switch params.Format {
	case "html":
		file, err := page.Report(page.Bundle{Script: params.Script, Style: params.Style}, whole, params.Start)
		return nil, file, err
	case "markdown":
		err = whole.Write(&out, report.Layout{Format: "markdown", Top: report.ReadableRows})
	default:
		err = fmt.Errorf("there is no export format %q", params.Format)
	}
	return nil, out.Bytes(), err
}
