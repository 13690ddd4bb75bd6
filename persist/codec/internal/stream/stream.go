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
	// The result is gathered in parts and copied once. Growing one buffer would take three times its memory.
	var full [][]byte
	part := make([]byte, 0, min(max(2*size, 512), limit)+1)
	total := 0
	for {
		if len(part) == cap(part) {
			full = append(full, part)
			part = make([]byte, 0, min(total/2, limit-total)+1)
		}
		n, err := r.Read(part[len(part):min(cap(part), len(part)+4*piece)])
		part = part[:len(part)+n]
		total += n
		switch {
		case total > limit:
			return nil, archive.Exceeded("Bytes", limit)
		case errors.Is(err, io.EOF):
			return join(append(full, part), total, env), nil
		case err != nil:
			return nil, Damage(format, err)
		}
		env.Yield()
	}
}

func join(parts [][]byte, size int, env archive.Env) []byte {
	if len(parts) == 1 {
		return parts[0]
	}
	out := make([]byte, 0, size)
	for _, part := range parts {
		out = append(out, part...)
		env.Yield()
	}
	return out
}

// Damage returns the error for what a decompressor has refused.
func Damage(format string, err error) error {
	if fault.Is(err, io.ErrUnexpectedEOF, io.EOF) {
		return fault.Corrupt("cut short: its %s data ends too soon", format)
	}
	return fault.Corrupt("damaged: its %s data cannot be expanded: %w", format, err)
}
