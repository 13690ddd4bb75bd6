// Package gzipcompress compresses saves and chunks with gzip, which any tool can open. It adds less
// to a wasm game than package zstdcompress, and is slower.
//
//   - Write and read gzip: pass [Compression] to persist.WithCompression.
//   - Only read it: pass [Compression] to persist.AlsoRead.
package gzipcompress

import (
	"bytes"
	"compress/gzip"
	"sync"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/stream"
)

// Compression is gzip (RFC 1952).
var Compression archive.Compression = compression{}

type compression struct{}

// A writer takes most of a megabyte, which is far more than the usual chunk.
var writers = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // only an unknown level fails
	return w
}}

func (compression) Name() string { return "gzip" }

func (compression) Detect(data []byte) bool { return bytes.HasPrefix(data, []byte("\x1f\x8b")) }

func (compression) Compress(dst, data []byte, env archive.Env) ([]byte, error) {
	w := writers.Get().(*gzip.Writer)
	out := bytes.NewBuffer(dst)
	defer writers.Put(w)
	w.Reset(out)
	err := stream.Write(w, data, env)
	return out.Bytes(), err
}

func (c compression) Decompress(data []byte, env archive.Env) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, stream.Damage(c.Name(), err)
	}
	return stream.Read(r, c.Name(), len(data), env)
}
