package bridge

import (
	"context"
	"slices"

	"github.com/perfloom/perfloom/core/report"
	"github.com/perfloom/perfloom/formats"
	"github.com/perfloom/perfloom/formats/reportfile"
)

type identity struct {
	Name   string `json:"name"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

// identify hashes those of the files that hold data.
func (s *Session) identify(ctx context.Context, r Request, params openParams) (any, []byte, error) {
	opened, err := formats.Open(ctx, newDrop(r.Files).roots(), params.options())
	if err != nil {
		return nil, nil, err
	}
	defer opened.Close()
	inputs, err := opened.Identify(ctx, func(done float64) { s.Progress("Hashing", done) })
	identities := []identity{}
	for _, in := range inputs {
		identities = append(identities, identity(in))
	}
	return identities, nil, err
}

type composeParams struct {
	Title    string     `json:"title"`
	Notes    string     `json:"notes"`
	Version  string     `json:"version"`
	Inputs   []identity `json:"inputs"`
	Sections []struct {
		Blob     int `json:"blob"`
		Position int `json:"position"`
	} `json:"sections"`
	Sharing struct {
		Rows        int  `json:"rows"`
		NoCharts    bool `json:"noCharts"`
		KeepPrivate bool `json:"keepPrivate"`
		MaskNames   bool `json:"maskNames"`
	} `json:"sharing"`
}

// compose makes the report to share from sections of the reports in the blobs, and says what it holds.
func (*Session) compose(_ context.Context, r Request, params composeParams) (any, []byte, error) {
	whole := &report.Report{Title: params.Title, Notes: params.Notes, Version: params.Version}
	for _, in := range params.Inputs {
		whole.Inputs = append(whole.Inputs, report.Input(in))
	}
	sources := make([]*report.Report, len(r.Blobs))
	for i, blob := range r.Blobs {
		var err error
		if sources[i], err = reportfile.Decode("report", blob); err != nil {
			return nil, nil, err
		}
		for _, warning := range sources[i].Warnings {
			if !slices.Contains(whole.Warnings, warning) {
				whole.Warnings = append(whole.Warnings, warning)
			}
		}
	}
	for _, s := range params.Sections {
		whole.Sections = append(whole.Sections, sources[s.Blob].Sections[s.Position])
	}

	shared := whole.ForSharing(report.Sharing(params.Sharing))
	view, file, err := shown(shared)
	if err == nil {
		err = reportfile.Check(file)
	}
	if err != nil {
		return nil, nil, err
	}
	contents := []string{}
	for _, s := range shared.Sections {
		contents = append(contents, s.Contents())
	}
	token, err := reportfile.InlineToken(file)
	return object{
		"report": view, "contents": contents, "linkLength": len(token),
		"shortLink": err == nil && len(token) <= reportfile.ShortLink, "fitsLink": err == nil && len(token) < reportfile.LongestLink,
	}, file, nil
}

type linkParams struct {
	Base  string `json:"base"`
	Store string `json:"store"`
}

// link returns a link that carries the report in the first blob.
func (*Session) link(_ context.Context, r Request, params linkParams) (any, []byte, error) {
	token, err := reportfile.InlineToken(r.Blobs[0])
	if err != nil {
		return nil, nil, err
	}
	link, err := reportfile.Link(params.Base, reportfile.KeyReport, token)
	return object{"link": link, "local": reportfile.IsLocal(params.Base)}, nil, err
}

// seal encrypts the report in the first blob. The page uploads the result to url.
func (*Session) seal(_ context.Context, r Request, params linkParams) (any, []byte, error) {
	sealed, ticket, err := reportfile.Seal(r.Blobs[0], params.Store)
	if err != nil {
		return nil, nil, err
	}
	link, err := reportfile.Link(params.Base, reportfile.KeyStored, ticket.Token())
	return object{"link": link, "url": ticket.URL(), "local": reportfile.IsLocal(params.Base) || reportfile.IsLocal(ticket.Store)}, sealed, err
}

type followParams struct {
	Key   string `json:"key"`
	Token string `json:"token"`
}

// follow shows a link's report. For a stored one it first answers with the url to fetch, and is then
// called again with what was there.
func (*Session) follow(_ context.Context, r Request, params followParams) (any, []byte, error) {
	var file []byte
	var err error
	if params.Key == reportfile.KeyStored {
		var ticket reportfile.Ticket
		if ticket, err = reportfile.ReadTicket(params.Token); err != nil || len(r.Blobs) == 0 {
			return object{"url": ticket.URL()}, nil, err
		}
		file, err = ticket.Unseal(r.Blobs[0])
	} else {
		file, err = reportfile.ReadInlineToken(params.Token)
	}
	if err != nil {
		return nil, nil, err
	}
	return showSaved("", file)
}
