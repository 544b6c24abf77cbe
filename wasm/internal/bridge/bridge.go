// Package bridge answers the page's requests: messages in, results out, no analysis.
//
// A result goes to the page twice: as a view to draw, and as a report file to keep. Exports start
// from those files, so they still work after the worker that made them has been replaced.
package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/perfloom/perfloom/core/analysis"
	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats"
)

// Memory is the bytes that a worker may use: all that WebAssembly can address.
const Memory = 4 << 30

// A Request is one call from the page. web/src/bridge/protocol.ts lists the methods.
type Request struct {
	Method string
	Params []byte // JSON
	Blobs  [][]byte
	Files  []File
	Team   int // how many workers may share it, this one included
}

// A Response holds a result or an error.
type Response struct {
	JSON []byte // {"result": …} or {"error": {"message": …, "problem": …, "pageLimit": …}}
	Blob []byte
}

// A Session is the state of one worker: the files that it has open.
type Session struct {
	Progress func(stage string, done float64)
	Ask      func(tasks int) Turn // blocks until the page answers

	opened  *formats.Inputs
	reading formats.Options
	inputs  []analysis.Input
}

type method func(s *Session, ctx context.Context, r Request) (result any, blob []byte, err error)

// withParams gives a method its parameters, decoded.
func withParams[P any](f func(*Session, context.Context, Request, P) (any, []byte, error)) method {
	return func(s *Session, ctx context.Context, r Request) (any, []byte, error) {
		var params P
		if err := json.Unmarshal(r.Params, &params); err != nil {
			return nil, nil, fmt.Errorf("bad parameters for %s: %w", r.Method, err)
		}
		return f(s, ctx, r, params)
	}
}

var methods = map[string]method{
	"open":  withParams((*Session).open),
	"run":   withParams((*Session).run),
	"table": withParams((*Session).table),

	"assist": withParams((*Session).assist),
	"rank":   withParams((*Session).rank),
	"offers": withParams((*Session).offers),
	"tracks": withParams((*Session).tracks),

	"explain": withParams((*Session).explain),

	"filter": withParams((*Session).filter),
	"encode": withParams((*Session).encode),
	"tag":    withParams((*Session).tag),
	"zip":    withParams((*Session).zip),

	"identify": withParams((*Session).identify),
	"compose":  withParams((*Session).compose),
	"export":   withParams((*Session).export),
	"link":     withParams((*Session).link),
	"seal":     withParams((*Session).seal),
	"follow":   withParams((*Session).follow),
}

// Handle answers one request. It does not panic.
func (s *Session) Handle(ctx context.Context, r Request) (response Response) {
	defer func() {
		if fault := recover(); fault != nil {
			response = failure(fmt.Errorf("internal error: %v", fault))
		}
	}()
	handle := methods[r.Method]
	if handle == nil {
		return failure(fmt.Errorf("there is no method %q", r.Method))
	}
	result, blob, err := handle(s, ctx, r)
	if err != nil {
		return failure(err)
	}
	encoded, err := json.Marshal(object{"result": result})
	if err != nil {
		return failure(err)
	}
	return Response{JSON: encoded, Blob: blob}
}

type object = map[string]any

func failure(err error) Response {
	detail := object{"message": err.Error(), "problem": ""}
	if unusable, ok := errors.AsType[*model.InputError](err); ok {
		detail["problem"], detail["pageLimit"] = unusable.Problem, unusable.PageLimit
	}
	encoded, _ := json.Marshal(object{"error": detail}) // strings always encode
	return Response{JSON: encoded}
}
