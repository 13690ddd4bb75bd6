package slot

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Stamp says which moment of a game a commit holds.
type Stamp = chunk.Stamp

// nextChunk returns the chunk that follows the end of a log, as an envelope describes it. The stamp is that of the
// last commit in the body or before it.
func nextChunk(e *archive.Envelope, writer uint64, stamp Stamp, body []byte) *chunk.Chunk {
	return &chunk.Chunk{
		Format: max(e.Format, wire.Format), Lineage: e.Lineage, First: e.Seq + 1, Seq: e.Seq + 1, Prev: e.Hash, Writer: writer,
		Since: e.Played, Stamp: stamp, Body: body, BodyFormat: wire.Format2,
	}
}

// advanceEnvelope makes e describe the end of a log whose last chunk is c.
func advanceEnvelope(e *archive.Envelope, c *chunk.Chunk) {
	e.Seq = c.Seq
	e.Hash = c.Hash
	if c.Format == wire.Format2 {
		c.Mark(e)
	} else {
		e.Time = c.Time
		e.Label = c.Label
	}
}

// blobOf returns where a chunk that is not compacted goes, in the log that an envelope describes.
func (s *Slot) blobOf(c *chunk.Chunk, e *archive.Envelope) Blob {
	return Blob{Slot: s.Name, Chunk: true, Lineage: c.Lineage, Seq: c.Seq, Elsewhere: e.LogElsewhere}
}

// encodeChunk returns c, encoded and compressed, in a buffer of chunkPool.
func (f *Formats) encodeChunk(c *chunk.Chunk, env archive.Env) (*bytebufferpool.ByteBuffer, error) {
	buf := chunkPool.Get()
	buf.B = c.Encode(buf.B, env.Pause)
	if len(c.Body) == 0 {
		return buf, nil // a claim is known by its size
	}
	return f.compress(buf, &chunkPool, env)
}

// LogBudget is how many bytes the chunks after a checkpoint may expand to. A log grows past its checkpoint only
// while folds fail, and one chunk may hold many commits of a small world.
func LogBudget(limits archive.Limits) int {
	const slack = 16 << 20
	return min(limits.WithDefaults().Bytes, (math.MaxInt-slack)/4)*4 + slack
}

// ReadChunk reads a chunk, and checks that it is the one that its name says. If only its commits are damaged, it
// returns the chunk without them as well as the error.
func (s *Slot) ReadChunk(ctx context.Context, b Blob, env archive.Env) (*chunk.Chunk, error) {
	c, _, err := s.readChunk(ctx, b, env, LogBudget(env.Limits))
	return c, err
}

// A BlobError says which blob is damaged.
type BlobError struct {
	Blob Blob
	Err  error
}

func (e *BlobError) Error() string { return fmt.Sprintf("chunk %q: %v", e.Blob.Name(), e.Err) }

// Unwrap returns the cause.
func (e *BlobError) Unwrap() error { return e.Err }

// readChunk returns a chunk with its stored bytes.
func (s *Slot) readChunk(ctx context.Context, b Blob, env archive.Env, budget int) (*chunk.Chunk, []byte, error) {
	if b.Size > int64(budget) {
		return nil, nil, &BlobError{b, logTooLong(env)}
	}
	data, err := s.Fetch(ctx, b)
	if err != nil {
		return nil, nil, err
	}
	c, err := s.openChunk(b, data, env, budget)
	if err != nil {
		return c, nil, &BlobError{b, err}
	}
	return c, data, nil
}

func logTooLong(env archive.Env) error {
	return fmt.Errorf("the log is over four times as long as a save may be: %w", archive.Exceeded("Bytes", env.Limits.WithDefaults().Bytes))
}

// openChunk is [chunk.Decode] for the stored bytes of b.
func (f *Formats) openChunk(b Blob, data []byte, env archive.Env, budget int) (*chunk.Chunk, error) {
	within := env
	within.Limits.Bytes = max(budget, 1)
	data, err := f.Expand(data, within)
	if errors.Is(err, fault.ErrLimit) {
		return nil, logTooLong(env)
	} else if err != nil {
		return nil, err
	}
	c, err := chunk.Decode(data, env.Pause)
	if c != nil && (c.Lineage != b.Lineage || c.Seq != b.Seq || c.First != b.First() || c.Compacted != b.Compacted()) {
		return nil, fault.Corrupt("damaged: it holds chunk %d of lineage %016x", c.Seq, c.Lineage)
	}
	return c, err
}

// OpenChunk is [Slot.ReadChunk] for bytes that have been read.
func (f *Formats) OpenChunk(b Blob, data []byte, env archive.Env) (*chunk.Chunk, error) {
	return f.openChunk(b, data, env, LogBudget(env.Limits))
}
