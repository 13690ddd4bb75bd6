package slot

import (
	"context"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A compactor turns runs into chunks, from stored bytes alone. It is given them in the order of play, so that one
// replay serves all those of a segment.
type compactor struct {
	slot   *Slot
	env    archive.Env
	head   head
	accept func(writer uint64) error // may be nil

	reading Blob // the blob that an error is about, if it is about one

	segment *segment // that replay is in
	replay  *Replay
	world   *archive.Archive // that replay changes; its envelope says how far that has got
	thinner *thinner         // nil until a run is thinned
	body    []byte           // working memory
}

// compact writes the output of a run, and reads it back.
func (c *compactor) compact(ctx context.Context, r run) (Blob, *outline, error) {
	output, _ := r.output()
	if r.finished {
		return c.finish(ctx, output, r.durable)
	}
	merged, err := c.merge(ctx, r)
	if err != nil {
		return Blob{}, nil, err
	}
	buf, err := c.slot.encodeChunk(merged, c.env)
	if err != nil {
		return Blob{}, nil, err
	}
	defer chunkPool.Put(buf)
	output.Size = int64(buf.Len())
	output.Version, err = c.putChecked(ctx, output, buf.B)
	return output, outlineOf(merged), err
}

// finish reads back the output of an interrupted compaction. Unless that is known to be durable, it also puts it once
// more, since the first put may have failed in the sync (rule 4).
func (c *compactor) finish(ctx context.Context, output Blob, durable bool) (Blob, *outline, error) {
	found, data, err := c.read(ctx, output)
	if err != nil {
		return Blob{}, nil, err
	}
	if !durable {
		output.Version, err = c.putChecked(ctx, output, data)
	}
	return output, outlineOf(found), err
}

// putChecked puts a blob over the version that b has. It leaves a copy that reads back wrong for the next pass, which
// finds that its inputs remain.
func (c *compactor) putChecked(ctx context.Context, b Blob, data []byte) (store.Version, error) {
	to := c.slot.StoreOf(b)
	if _, err := put(ctx, to, b.Name(), data, b.Version); err != nil {
		return "", err
	}
	stored, version, err := to.Get(ctx, b.Name())
	if err == nil && !patch.Equal(stored, data, c.env.Pause) {
		err = fault.New(store.ErrUnavailable, "%q does not read back as it was written", b.Name())
	}
	return version, err
}

// read returns a chunk with its stored bytes.
func (c *compactor) read(ctx context.Context, b Blob) (*chunk.Chunk, []byte, error) {
	c.reading = b
	found, data, err := c.slot.readChunk(ctx, b, c.env, LogBudget(c.env.Limits))
	if err == nil && c.accept != nil {
		err = c.accept(found.Writer)
	}
	c.env.Yield()
	return found, data, err
}

// largestGuess bounds the memory that is reserved on the word of a listing.
const largestGuess = 16 << 20

// merge returns the chunk that stands for the inputs of a run. It is valid until the next call.
func (c *compactor) merge(ctx context.Context, r run) (*chunk.Chunk, error) {
	var thin *thinner
	if r.keep != nil {
		start, err := c.seek(ctx, r.segment, r.inputs[0].First()-1)
		if err != nil {
			return nil, err
		}
		if c.thinner == nil {
			c.thinner = &thinner{env: c.env}
		}
		thin = c.thinner
		thin.begin(c.replay, start, r.keep)
	}
	merged := &chunk.Chunk{Format: wire.Format2, BodyFormat: wire.Format2, Compacted: true, Lineage: r.inputs[0].Lineage}
	// Growing the body on the way would copy it whole, with no pause.
	body := chunk.Body{Bytes: slices.Grow(c.body[:0], int(min(sizeOf(r.inputs), largestGuess)))}
	for i, b := range r.inputs {
		input, _, err := c.read(ctx, b)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			merged.First = input.First
			merged.Prev = input.Prev
			merged.Since = input.Since
		} else if input.Prev != merged.Hash {
			return nil, errForeign(b)
		}
		merged.Seq = input.Seq
		merged.Hash = input.Hash
		merged.Writer = input.Writer
		merged.Stamp = input.Stamp
		if thin == nil {
			copyCommits(&body, input, 0, c.env)
		} else if err := c.thin(thin, &body, input, b); err != nil {
			return nil, err
		}
	}
	merged.Body = body.Bytes
	c.body = body.Bytes
	if thin != nil {
		return merged, thin.verify()
	}
	return merged, nil
}

func (c *compactor) thin(t *thinner, into *chunk.Body, input *chunk.Chunk, b Blob) error {
	if input.Prev != c.world.Envelope.Hash {
		return errForeign(b)
	}
	if err := t.add(into, input); err != nil {
		return err
	}
	advanceEnvelope(&c.world.Envelope, input)
	return nil
}

func errForeign(b Blob) error {
	return fault.New(fault.ErrDiverged, "chunk %q continues another copy of this save", b.Name())
}

// copyCommits appends the commits of a chunk. Unless seq is 0, they count as first written in that chunk.
func copyCommits(into *chunk.Body, from *chunk.Chunk, seq uint64, env archive.Env) {
	commits := from.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		if seq != 0 {
			commit.Seq = seq
		}
		into.Append(&commit)
		env.Yield()
	}
}

// seek returns the world after a chunk on the route of a segment.
func (c *compactor) seek(ctx context.Context, seg *segment, seq uint64) (*archive.Archive, error) {
	if c.segment != seg {
		base, err := c.loadBase(ctx, seg)
		if err != nil {
			return nil, err
		}
		c.segment = seg
		c.world = base
		c.replay = NewReplay(base, c.env)
	}
	for _, b := range seg.route {
		if b.Seq <= c.world.Envelope.Seq || b.Seq > seq {
			continue
		}
		next, _, err := c.read(ctx, b)
		if err != nil {
			return nil, err
		}
		if next.Prev != c.world.Envelope.Hash {
			return nil, errForeign(b)
		}
		if err := c.replay.Chunk(next); err != nil {
			return nil, err
		}
	}
	return c.replay.Result()
}

func (c *compactor) loadBase(ctx context.Context, seg *segment) (*archive.Archive, error) {
	name := c.slot.Name
	if seg.base != nil {
		name = seg.base.Name()
		c.reading = *seg.base
	}
	data, version, err := c.slot.Store.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	if seg.base == nil && version != c.head.version {
		return nil, errMoved
	}
	base, err := c.slot.Decode(data, c.env)
	if err == nil && !seg.startsAt(base) {
		err = fault.New(fault.ErrDiverged, "it was edited or swapped")
	}
	if err != nil {
		return nil, fmt.Errorf("checkpoint %q: %w", name, err)
	}
	return base.Archive, nil
}
