package r2

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"syscall/js"

	"github.com/cairn-ecs/cairn/internal/platform/jsawait"
	"github.com/cairn-ecs/cairn/internal/platform/jsstream"
	"github.com/cairn-ecs/cairn/store"
)

var _ store.Streamer = (*Store)(nil)

// GetStream implements [store.Streamer].
func (s *Store) GetStream(ctx context.Context, name string) (io.ReadCloser, store.Info, error) {
	object, err := s.object(ctx, "get", name, store.ErrNotFound)
	if err != nil {
		return nil, store.Info{}, failed("get", name, err)
	}
	return jsstream.NewReader(ctx, object.Get("body")), describe(object), nil
}

// PutStream implements [store.Streamer]. The body of a request to Cairn's Worker goes to the bucket as it arrives. Any
// other reader is first read into memory.
func (s *Store) PutStream(ctx context.Context, name string, r io.Reader, size int64, cond store.Condition) (store.Version, error) {
	options, err := putOptions(name, cond)
	if err != nil {
		return "", failed("put", name, err)
	}
	if body, ok := r.(*jsstream.Reader); ok {
		if stream, unread := body.Take(); unread {
			return s.putStream(ctx, name, stream, size, options)
		}
	}
	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(r, size+1)); err != nil {
		return "", failed("put", name, err)
	}
	if int64(data.Len()) != size {
		return "", failed("put", name, fmt.Errorf("the reader does not hold the %d bytes that were announced", size))
	}
	return s.Put(ctx, name, data.Bytes(), cond)
}

// putStream relies on FixedLengthStream, which fails if it is given more or fewer bytes, and then the bucket writes nothing.
func (s *Store) putStream(ctx context.Context, name string, stream js.Value, size int64, options map[string]any) (store.Version, error) {
	var exact js.Value
	err := jsawait.Try(func() { exact = stream.Call("pipeThrough", js.Global().Get("FixedLengthStream").New(size)) })
	if err != nil {
		return "", failed("put", name, fmt.Errorf("%w: %w", store.ErrUnavailable, err))
	}
	return s.put(ctx, name, exact, options)
}
