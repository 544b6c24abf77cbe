// Package site builds the workbench's files: the wasm with go, and the page with npm.
//
// A release binary has them embedded. Any other builds them from the embedded sources on first use,
// into the user's cache.
package site

import (
	"context"
	"embed"
	"io"
	"io/fs"

	"github.com/perfloom/perfloom/cmd/internal/samples"
	"github.com/perfloom/perfloom/web/page"
)

// prebuilt holds only a placeholder, except in the copy of the tree that scripts/release builds from.
//
//go:embed prebuilt
var prebuilt embed.FS

const wasmFile = "perfloom.wasm"

// Files is a static site: content by path, with forward slashes.
type Files map[string][]byte

// A Builder makes the site.
type Builder struct {
	Version string
	Log     io.Writer // told what is being built
}

// SingleFile is the path at which a site offers [Site.Single].
const SingleFile = "perfloom.html"

// A Site is the workbench, for any static host and under any path.
type Site struct {
	Files  Files
	config page.Config
}

// Site returns the whole site.
func (b Builder) Site(ctx context.Context) (*Site, error) {
	files, err := b.built(ctx, pagePart, wasmPart)
	if err != nil {
		return nil, err
	}
	config := page.Config{Version: b.Version}
	for _, sample := range samples.All() {
		offered := page.Sample{
			Name: sample.Name, Topic: sample.Topic, Question: sample.Question, About: sample.About, Note: sample.Note,
			Synthetic: sample.Synthetic, Answer: sample.Answer, Fixes: sample.Fixes,
		}
		for _, path := range sample.Paths {
			if files["samples/"+path], err = samples.Read(path); err != nil {
				return nil, err
			}
			offered.Files = append(offered.Files, "samples/"+path)
		}
		config.Samples = append(config.Samples, offered)
	}
	for _, path := range samples.Lessons() {
		text, err := samples.Read(path)
		if err != nil {
			return nil, err
		}
		config.Lessons = append(config.Lessons, page.Lesson{Path: path, Text: string(text)})
	}
	files["index.html"] = page.Index(config)
	files[serviceWorker] = files.serviceWorker()
	return &Site{files, config}, nil
}

// Bundle returns the script and style sheet alone, which is all that an HTML report needs.
func (b Builder) Bundle(ctx context.Context) (page.Bundle, error) {
	files, err := b.built(ctx, pagePart)
	return files.bundle(), err
}

func (f Files) bundle() page.Bundle {
	return page.Bundle{Script: string(f["app.js"]), Style: string(f["app.css"])}
}

func (b Builder) built(ctx context.Context, parts ...part) (Files, error) {
	files := Files{}
	if _, err := fs.Stat(prebuilt, "prebuilt/"+wasmFile); err == nil {
		release, _ := fs.Sub(prebuilt, "prebuilt") // the name is valid
		return files, files.load(release)
	}
	for _, p := range parts {
		folder, err := b.cached(ctx, p)
		if err != nil {
			return nil, err
		}
		if err := files.load(folder); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func (f Files) load(folder fs.FS) error {
	return fs.WalkDir(folder, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != "README.md" {
			f[path], err = fs.ReadFile(folder, path)
		}
		return err
	})
}
