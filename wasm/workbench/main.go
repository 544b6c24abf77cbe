//go:build js && wasm

// Command workbench is the core as the page's Web Worker runs it. It only moves data between
// JavaScript and package bridge; web/src/worker/worker.ts is the other side.
package main

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"syscall/js"

	"github.com/perfloom/perfloom/wasm/internal/bridge"
)

// memoryLimit makes the collector work harder near wasm's 4 GiB, where garbage alone would be fatal.
const memoryLimit = 3200 << 20

func main() {
	debug.SetMemoryLimit(memoryLimit)
	host := js.Global().Get("perfloomHost")
	turns := make(chan bridge.Turn, 1)
	session := &bridge.Session{
		Progress: func(stage string, done float64) { host.Call("progress", stage, done) },
		Ask:      func(tasks int) bridge.Turn { host.Call("ask", tasks); return <-turns },
	}
	host.Set("answer", js.FuncOf(func(_ js.Value, args []js.Value) any {
		turns <- bridge.Turn{Task: args[0].Get("task").Int(), Share: fromJS(args[0].Get("share"))}
		return nil
	}))
	host.Set("call", js.FuncOf(func(_ js.Value, args []js.Value) any {
		request := readRequest(args[0], host.Get("inbox"))
		go func() { // a callback must not block
			response := session.Handle(context.Background(), request)
			host.Call("respond", string(response.JSON), toJS(response.Blob))
		}()
		return nil
	}))
	select {}
}

func readRequest(value, inbox js.Value) bridge.Request {
	request := bridge.Request{Method: value.Get("method").String(), Params: []byte(value.Get("params").String()), Team: value.Get("team").Int()}
	blobs, files := value.Get("blobs"), value.Get("files")
	for i := range blobs.Length() {
		request.Blobs = append(request.Blobs, fromJS(blobs.Index(i)))
	}
	for i := range files.Length() {
		file := files.Index(i)
		size := int64(file.Get("size").Float())
		request.Files = append(request.Files, bridge.File{Path: file.Get("path").String(), Size: size, Content: hostFile{file, inbox, size}})
	}
	return request
}

func fromJS(array js.Value) []byte {
	if array.IsUndefined() {
		return nil
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

func toJS(data []byte) js.Value {
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// A hostFile reads through the worker, whose read fills its inbox and returns a length, or else a message.
// An array for each read would live until Go next collects garbage, and a scan makes none.
type hostFile struct {
	file, inbox js.Value
	size        int64
}

func (f hostFile) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		start := offset + int64(n)
		end := min(offset+int64(len(p)), f.size)
		if start >= end {
			return n, io.EOF
		}
		got := f.file.Call("read", start, end)
		if got.Type() == js.TypeString {
			return n, errors.New(got.String())
		}
		if got.Int() == 0 {
			return n, io.EOF
		}
		n += js.CopyBytesToGo(p[n:n+got.Int()], f.inbox)
	}
	return n, nil
}
