// Package stream drives a compressor or decompressor in small pieces, within the limits.
package stream

import (
	"errors"
	"io"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// piece takes about a millisecond to compress in a browser.
const piece = 16 << 10

// Write gives data to a compressor, and closes it.
func Write(w io.WriteCloser, data []byte, env archive.Env) error {
	for part := range slices.Chunk(data, piece) {
		if _, err := w.Write(part); err != nil {
			return err
		}
		env.Yield()
	}
	return w.Close()
}

// Read returns all that a decompressor of the named format gives for size bytes of input. It trusts
// no length that the input states.
func Read(r io.Reader, format string, size int, env archive.Env) ([]byte, error) {
	limit := env.Limits.WithDefaults().Bytes
	var out []byte
	for {
		if len(out) == cap(out) {
			out = slices.Grow(out, min(max(len(out), 2*size, 512), limit-len(out))+1)
		}
		n, err := r.Read(out[len(out):min(cap(out), len(out)+4*piece)])
		out = out[:len(out)+n]
		switch {
		case len(out) > limit:
			return nil, archive.Exceeded("Bytes", limit)
		case errors.Is(err, io.EOF):
			return out, nil
		case err != nil:
			return nil, Damage(format, err)
		}
		env.Yield()
	}
}

// Damage returns the error for what a decompressor has refused.
func Damage(format string, err error) error {
	if fault.Is(err, io.ErrUnexpectedEOF, io.EOF) {
		return fault.Corrupt("cut short: its %s data ends too soon", format)
	}
	return fault.Corrupt("damaged: its %s data cannot be expanded: %w", format, err)
}
