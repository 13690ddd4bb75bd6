// Package zstdcompress compresses saves and chunks with Zstandard. It is faster than package
// gzipcompress, and adds more to a wasm game.
//
//   - Write and read Zstandard: pass [Compression] to persist.WithCompression.
//   - Only read it: pass [Compression] to persist.AlsoRead.
package zstdcompress

import (
	"bytes"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/stream"
)

// Compression is Zstandard (RFC 8878), with its checksum.
var Compression archive.Compression = compression{}

type compression struct{}

// A decoder allocates the window that a frame names before it has any data. The largest that the
// zstd command reads by default is allowed only under limits that are as large.
const (
	ourWindow     = 1 << 20
	usualWindow   = 8 << 20
	largestWindow = 128 << 20
)

// With a concurrency of 1 there are no goroutines, so work happens only between pauses.
var writers = sync.Pool{New: func() any {
	w, _ := zstd.NewWriter(nil, // only an invalid option fails
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(ourWindow), zstd.WithZeroFrames(true))
	return w
}}

func (compression) Name() string { return "zstd" }

func (compression) Detect(data []byte) bool { return bytes.HasPrefix(data, []byte("\x28\xb5\x2f\xfd")) }

func (compression) Compress(dst, data []byte, env archive.Env) ([]byte, error) {
	w := writers.Get().(*zstd.Encoder)
	out := bytes.NewBuffer(dst)
	defer writers.Put(w)
	w.ResetContentSize(out, int64(len(data)))
	err := stream.Write(w, data, env)
	return out.Bytes(), err
}

func (c compression) Decompress(data []byte, env archive.Env) ([]byte, error) {
	window := min(max(env.Limits.WithDefaults().Bytes, usualWindow), largestWindow)
	r, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(window)))
	if err != nil {
		return nil, stream.Damage(c.Name(), err)
	}
	defer r.Close()
	out, err := stream.Read(r, c.Name(), len(data), env)
	if fault.Is(err, zstd.ErrWindowSizeExceeded, zstd.ErrDecoderSizeExceeded) {
		return nil, fault.New(archive.ErrLimit, "its zstd data is damaged, or needs a window of more than %d bytes; expand it with the zstd command", window)
	}
	return out, err
}
