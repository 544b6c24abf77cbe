// Package page writes the HTML around the built script and style sheet: the workbench's index,
// the workbench as one file, and a report as one file.
package page

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/perfloom/perfloom/core/report"
)

// Policy is the workbench's Content-Security-Policy. It lets the page talk to its own origin only.
const Policy = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data: blob:; " +
	"connect-src 'self'; worker-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'"

// CourierPolicy is that of courier.js alone, the worker that carries encrypted reports to and from a store.
const CourierPolicy = "default-src 'none'; connect-src http: https:"

// A Bundle is the built front end.
type Bundle struct {
	Script string
	Style  string
}

// Config is what the script needs to draw the first screen before the core has loaded.
type Config struct {
	Mode    string   `json:"mode"` // "site", "single" or "report"
	Version string   `json:"version"`
	Start   string   `json:"start,omitempty"` // where a report opens
	Samples []Sample `json:"samples"`
	Lessons []Lesson `json:"lessons,omitempty"`
}

// A Lesson is a Markdown file, which the page reads as it does one that is dropped on it.
type Lesson struct {
	Path string `json:"path"`
	Text string `json:"text"`
}

// A Sample is a set of files that opens with one click.
type Sample struct {
	Name      string   `json:"name"`
	Topic     string   `json:"topic"` // the kind of question
	Question  string   `json:"question"`
	About     string   `json:"about"`
	Note      string   `json:"note"`
	Synthetic bool     `json:"synthetic"`
	Answer    string   `json:"answer"` // the analysis whose findings come first
	Fixes     string   `json:"fixes"`  // the sample whose fault is mended in this one
	Files     []string `json:"files"`  // relative to the index
}

// Index returns the page of a site whose other files lie beside it.
func Index(config Config) []byte {
	config.Mode = "site"
	const head = `<link rel="icon" href="icon.svg">
<link rel="manifest" href="manifest.webmanifest">
<link rel="stylesheet" href="app.css">`
	return document("perfloom", Policy, head, configElement(config)+`<script src="app.js"></script>`)
}

// Single returns the whole workbench as one file. assets holds its other files by path, each gzipped.
func Single(config Config, bundle Bundle, assets map[string][]byte) []byte {
	config.Mode = "single"
	bundle = bundle.inline()
	// Its workers are blobs, which inherit this policy, so it must let the courier reach a store.
	policy := fmt.Sprintf("default-src 'none'; script-src %s 'wasm-unsafe-eval'; style-src %s; img-src data: blob:; "+
		"worker-src blob:; connect-src http: https:; base-uri 'none'; form-action 'none'", hashSource(bundle.Script), hashSource(bundle.Style))
	var body strings.Builder
	body.WriteString(configElement(config) + bundle.scriptElement() + "\n") // first, so that the first screen does not wait
	for _, path := range slices.Sorted(maps.Keys(assets)) {
		fmt.Fprintf(&body, "<script type=\"application/gzip\" id=\"%s\">%s</script>\n", html.EscapeString(path), base64.StdEncoding.EncodeToString(assets[path]))
	}
	return document("perfloom", policy, bundle.styleElement(), body.String())
}

// Report returns an interactive report that needs no other file, and cannot reach the network.
// It opens at start, a fragment of an address such as "#view=profile", or if that is empty at its findings.
func Report(bundle Bundle, r *report.Report, start string) ([]byte, error) {
	view, err := r.View(true)
	if err != nil {
		return nil, err
	}
	title := r.Title
	if title == "" {
		title = "perfloom report"
	}
	bundle = bundle.inline()
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data: blob:; base-uri 'none'; form-action 'none'",
		hashSource(bundle.Script), hashSource(bundle.Style))
	body := configElement(Config{Mode: "report", Version: r.Version, Start: start}) + jsonElement("report", view) + bundle.scriptElement()
	return document(title, policy, bundle.styleElement(), body), nil
}

func document(title, policy, head, body string) []byte {
	return fmt.Appendf(nil, `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="%s">
<title>%s</title>
%s
</head>
<body>
<div id="root"></div>
<noscript>perfloom needs JavaScript.</noscript>
%s
</body>
</html>
`, policy, html.EscapeString(title), head, body)
}

func configElement(config Config) string {
	if config.Samples == nil {
		config.Samples = []Sample{}
	}
	encoded, _ := json.Marshal(config) // strings always encode
	return jsonElement("config", encoded)
}

// jsonElement relies on encoding/json, which escapes every "<".
func jsonElement(id string, encoded []byte) string {
	return fmt.Sprintf("<script type=\"application/json\" id=\"%s\">%s</script>\n", id, encoded)
}

// inline escapes what would end or confuse a script element. In minified code these sequences stand
// only in strings and regular expressions, where \x3C means the same.
func (b Bundle) inline() Bundle {
	b.Script = strings.NewReplacer("</script", `\x3C/script`, "<!--", `\x3C!--`).Replace(b.Script)
	return b
}

func (b Bundle) scriptElement() string { return `<script id="app.js">` + b.Script + "</script>" }
func (b Bundle) styleElement() string  { return `<style id="app.css">` + b.Style + "</style>" }

func hashSource(content string) string {
	sum := sha256.Sum256([]byte(content))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
