// Package perfloom embeds the sources of the workbench, so that an installed command can build the
// page from any directory. The libraries are in core and formats, and the command is cmd/perfloom.
package perfloom

import "embed"

// Sources holds what the site builder needs. It is exported only because a package cannot embed what lies
// outside its folder; which files it holds is no promise.
//
//go:embed go.mod go.sum core formats wasm web/page web/src web/static web/*.json web/build.mjs
//go:embed samples/traces/*.parquet samples/tables samples/histories samples/lessons/*.md
var Sources embed.FS
