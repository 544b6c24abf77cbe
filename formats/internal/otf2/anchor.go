package otf2

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/perfloom/perfloom/core/model"
	"github.com/perfloom/perfloom/formats/internal/input"
)

const (
	signature    = "OTF2\x00"
	maxChunkSize = 16 << 20 // the format's own limit
)

type anchor struct {
	version                             string
	eventChunkSize, definitionChunkSize uint64
}

func isAnchor(head []byte) bool {
	return startsChunk(head) && bytes.HasPrefix(head[2:], []byte(signature))
}

func (a *archive) readAnchor(ctx context.Context) error {
	name := a.file.Name
	content, err := a.file.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	data, err := io.ReadAll(io.LimitReader(content, input.HeadSize))
	if err != nil {
		return err
	}
	if !isAnchor(data) {
		return &model.InputError{Problem: model.ProblemUnknown, File: name, Cause: "it is not the anchor file of an OTF2 trace", Remedy: remedyFolder}
	}
	c := cursor{data: data, at: 2 + len(signature) + 2, isBig: data[1] == bigEndian}
	a.version = fmt.Sprintf("%d.%d.%d", c.byte(), c.byte(), c.byte())
	a.eventChunkSize, a.definitionChunkSize = c.fixed(8), c.fixed(8)
	substrate, compression := c.byte(), c.byte()
	unsupported := func(cause, remedy string) error {
		return &model.InputError{Problem: model.ProblemUnsupported, File: name, Cause: cause + ", which is not supported", Remedy: remedy}
	}
	switch {
	case c.failed:
		return input.Truncated(name, input.Place("byte", int64(len(data))), "it ends in its header")
	case substrate == 2:
		return unsupported("the trace is stored with SIONlib", "Record it again with SCOREP_TRACING_USE_SION=false.")
	case substrate != 1:
		return unsupported("the trace is not stored in plain files", "Record it again with OTF2's POSIX substrate.")
	case compression != 1:
		return unsupported("the trace uses OTF2's own compression", "Record it again without compression.")
	case min(a.eventChunkSize, a.definitionChunkSize) <= headerSize || max(a.eventChunkSize, a.definitionChunkSize) > maxChunkSize:
		return input.Damaged(name, "byte 12", "its chunk sizes are impossible")
	}
	c.at += 16 // the counts of locations and definitions
	a.meta["run.otf2_version"] = a.version
	for _, key := range []string{"machine.name", "run.tool", "run.description"} {
		if value := c.text(); value != "" {
			a.meta[key] = value
		}
	}
	return nil
}
