//go:build js

package main

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsstream"
)

// A call from JavaScript into Go is slow, so headers cross as one string, with a name and a value on alternate lines.

// respond runs the handler for the arguments that worker.mjs passes: the method, the address, the headers, the body, and a
// function that takes the status, the headers and the body of the response.
func respond(handler http.Handler, args []js.Value) {
	method, address, header := args[0].String(), args[1].String(), args[2].String()
	body, reply := args[3], args[4]
	w := &response{header: http.Header{}, status: http.StatusOK}
	defer func() {
		// A panic would end the instance, and with it every other request.
		if cause := recover(); cause != nil {
			log.Print("a request panicked: ", cause)
			w = &response{status: http.StatusInternalServerError}
		}
		reply.Invoke(w.status, joinHeader(w.header), w.body())
	}()
	r, err := requestOf(method, address, header, body)
	if err != nil {
		http.Error(w, "the address is malformed", http.StatusBadRequest)
		return
	}
	handler.ServeHTTP(w, r)
}

func requestOf(method, address, header string, body js.Value) (*http.Request, error) {
	ctx := context.Background()
	r, err := http.NewRequestWithContext(ctx, method, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	for lines := strings.Split(header, "\n"); len(lines) >= 2; lines = lines[2:] {
		r.Header.Add(lines[0], lines[1])
	}
	if body.Truthy() {
		r.Body = jsstream.NewReader(ctx, body)
		r.ContentLength, err = strconv.ParseInt(r.Header.Get("Content-Length"), 10, 64)
		if err != nil {
			r.ContentLength = -1 // It is unknown.
		}
	}
	return r, nil
}

func joinHeader(header http.Header) string {
	var lines []string
	for name, values := range header {
		for _, value := range values {
			lines = append(lines, name, strings.ReplaceAll(value, "\n", " "))
		}
	}
	return strings.Join(lines, "\n")
}

// A response is held until its handler returns. Its body is either what was written, or a stream that nobody has read.
type response struct {
	header  http.Header
	status  int
	written bytes.Buffer
	stream  js.Value
}

func (w *response) Header() http.Header { return w.header }

func (w *response) WriteHeader(status int) { w.status = status }

func (w *response) Write(p []byte) (int, error) { return w.written.Write(p) }

// ReadFrom lets io.Copy pass a blob of the bucket on as it is.
func (w *response) ReadFrom(r io.Reader) (int64, error) {
	if blob, ok := r.(*jsstream.Reader); ok && w.written.Len() == 0 {
		if stream, unread := blob.Take(); unread {
			w.stream = stream
			return 0, nil
		}
	}
	return w.written.ReadFrom(r)
}

func (w *response) body() js.Value {
	if !w.stream.IsUndefined() {
		return w.stream
	}
	if w.written.Len() == 0 {
		return js.Null()
	}
	data := js.Global().Get("Uint8Array").New(w.written.Len())
	js.CopyBytesToJS(data, w.written.Bytes())
	return data
}
