package jsstream

import (
	"context"
	"errors"
	"io"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
)

var errGone = errors.New("the stream is closed, or was passed on")

// A Reader is a stream of bytes. Its methods wait for JavaScript, so they must not be called from a callback.
type Reader struct {
	ctx    context.Context
	stream js.Value
	reader js.Value // undefined until the first read
	chunk  js.Value // what is left of the last read
	gone   bool
}

// NewReader returns the reader of a ReadableStream. Reading ends with ctx.
func NewReader(ctx context.Context, stream js.Value) *Reader {
	return &Reader{ctx: ctx, stream: stream}
}

// Take returns the stream, unless some of it has been read. The Reader is then done with it.
func (r *Reader) Take() (stream js.Value, ok bool) {
	if r.gone || !r.reader.IsUndefined() {
		return js.Undefined(), false
	}
	r.gone = true
	return r.stream, true
}

func (r *Reader) Read(p []byte) (int, error) {
	if err := r.fill(); err != nil {
		return 0, err
	}
	n := js.CopyBytesToGo(p, r.chunk)
	r.chunk = r.chunk.Call("subarray", n)
	return n, nil
}

// fill waits until chunk has bytes.
func (r *Reader) fill() error {
	if r.gone {
		return errGone
	}
	for r.chunk.IsUndefined() || r.chunk.Length() == 0 {
		result, err := jsawait.Promise(r.ctx, func() js.Value {
			if r.reader.IsUndefined() {
				r.reader = r.stream.Call("getReader")
			}
			return r.reader.Call("read")
		})
		if err != nil {
			return err
		}
		if result.Get("done").Bool() {
			return io.EOF
		}
		r.chunk = result.Get("value")
	}
	return nil
}

// Discard skips up to n bytes without copying them.
func (r *Reader) Discard(n int) (discarded int, err error) {
	for discarded < n {
		if err := r.fill(); err != nil {
			return discarded, err
		}
		skipped := min(n-discarded, r.chunk.Length())
		r.chunk = r.chunk.Call("subarray", skipped)
		discarded += skipped
	}
	return discarded, nil
}

// Close cancels what is left of the stream, unless that was taken.
func (r *Reader) Close() error {
	if r.gone {
		return nil
	}
	r.gone = true
	holder := r.stream
	if !r.reader.IsUndefined() {
		holder = r.reader
	}
	_, err := jsawait.Promise(r.ctx, func() js.Value { return holder.Call("cancel") })
	return err
}
