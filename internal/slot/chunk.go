package slot

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"
	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A chunk is a frame of package wire with two sections, and its hash is that of their checksums.
//
//	H: lineage, sequence, the hash of the chunk before, the writer's id, tick, time (u64 each), label
//	C: (time, length, patch)*
const chunkMagic = "\x89CHUNK\r\n"

// A Stamp says which moment of a game a commit holds.
type Stamp struct {
	Tick  uint64
	Time  int64 // milliseconds since 1970
	Label string
}

// A Chunk is a batch of commits. One that only claims a slot has none.
type Chunk struct {
	Lineage, Seq, Prev, Writer uint64
	Stamp                      // of the last commit in it or before it
	Commits                    []Commit
	Hash                       uint64
	Size                       int // without compression
}

// A Commit is a patch and the time of its capture.
type Commit struct {
	Time  int64
	Patch []byte
}

func appendCommit(dst []byte, time int64, patch []byte) []byte {
	return wire.AppendText(binary.AppendUvarint(dst, uint64(time)), patch)
}

// encode appends the chunk, with commits from appendCommit, and sets its hash and size.
func (c *Chunk) encode(dst, commits []byte, pause func()) []byte {
	f := wire.Framer{Buf: dst, Pause: pause}
	f.Open(chunkMagic)
	f.Begin('H')
	for _, v := range [...]uint64{c.Lineage, c.Seq, c.Prev, c.Writer, c.Tick, uint64(c.Time)} {
		f.Buf = wire.AppendUint(f.Buf, v, 8)
	}
	f.Buf = wire.AppendText(f.Buf, c.Label)
	head := f.End()
	f.Begin('C')
	f.Bulk(commits)
	c.Hash, c.Size = chunkHash(head, f.End()), len(f.Buf)-len(dst)
	return f.Close()
}

func chunkHash(head, commits uint64) uint64 {
	var sums [16]byte
	return xxhash.Sum64(wire.AppendWords(sums[:0], []uint64{head, commits}))
}

// pack returns c, encoded and compressed, in a buffer of chunkPool.
func (f *Formats) pack(c *Chunk, commits []byte, env archive.Env) (*bytebufferpool.ByteBuffer, error) {
	buf := chunkPool.Get()
	if buf.B = c.encode(buf.B, commits, env.Pause); len(commits) == 0 {
		return buf, nil // a claim is known by its size
	}
	return f.compress(buf, &chunkPool, env)
}

// DecodeChunk verifies and parses an uncompressed chunk. The patches share memory with data. If only
// the commits are damaged, it returns the chunk without them as well as the error.
func DecodeChunk(data []byte, pause func()) (*Chunk, error) {
	sections, err := wire.Sections(data, chunkMagic, "HC", pause)
	if err == nil && (len(sections) != 2 || sections[0].Tag != 'H' || sections[1].Tag != 'C') {
		err = fault.Corrupt("damaged: its sections are not those of a chunk")
	}
	if len(sections) == 0 || sections[0].Tag != 'H' {
		return nil, err
	}
	r := &wire.Reader{Data: sections[0].Payload}
	c := &Chunk{Lineage: r.Uint(8), Seq: r.Uint(8), Prev: r.Uint(8), Writer: r.Uint(8), Size: len(data)}
	c.Stamp = Stamp{Tick: r.Uint(8), Time: int64(r.Uint(8)), Label: r.Text()}
	if r.End() != nil {
		return nil, fmt.Errorf("damaged: %w", r.Err)
	}
	if err != nil {
		return c, err
	}
	c.Hash, r.Data = chunkHash(sections[0].Sum, sections[1].Sum), sections[1].Payload
	for len(r.Data) > 0 {
		commit := Commit{Time: int64(r.Uvarint()), Patch: r.Bytes()}
		if len(commit.Patch) < patch.MinSize {
			r.Corrupt("a commit is empty")
			c.Commits = nil
			return c, fmt.Errorf("damaged: %w", r.Err)
		}
		c.Commits = append(c.Commits, commit)
	}
	return c, nil
}

// logBudget is how many bytes all the chunks that are read together may expand to. A log grows past its
// checkpoint only while folds fail, and one chunk may hold many commits of a small world.
func logBudget(limits archive.Limits) int {
	const slack = 16 << 20
	return min(limits.WithDefaults().Bytes, (math.MaxInt-slack)/4)*4 + slack
}

// ReadChunk reads a chunk, and checks that it is the one that its name says.
func (s *Slot) ReadChunk(ctx context.Context, b Blob, env archive.Env) (*Chunk, error) {
	return s.readChunk(ctx, b, env, logBudget(env.Limits))
}

func (s *Slot) readChunk(ctx context.Context, b Blob, env archive.Env, budget int) (*Chunk, error) {
	if b.Size > int64(budget) {
		return nil, logTooLong(env)
	}
	data, _, err := s.StoreOf(b).Get(ctx, b.Name())
	if err != nil {
		return nil, err
	}
	c, err := s.openChunk(b, data, env, budget)
	if err != nil {
		return nil, fmt.Errorf("chunk %q: %w", b.Name(), err)
	}
	return c, nil
}

func logTooLong(env archive.Env) error {
	return fmt.Errorf("the log is over four times as long as a save may be: %w", archive.Exceeded("Bytes", env.Limits.WithDefaults().Bytes))
}

// openChunk is [DecodeChunk] for the stored bytes of b.
func (f *Formats) openChunk(b Blob, data []byte, env archive.Env, budget int) (*Chunk, error) {
	within := env
	within.Limits.Bytes = max(budget, 1)
	data, err := f.Expand(data, within)
	if errors.Is(err, fault.ErrLimit) {
		return nil, logTooLong(env)
	} else if err != nil {
		return nil, err
	}
	c, err := DecodeChunk(data, env.Pause)
	if c != nil && (c.Lineage != b.Lineage || c.Seq != b.Seq) {
		return nil, fault.Corrupt("damaged: it holds chunk %d of lineage %016x", c.Seq, c.Lineage)
	}
	return c, err
}
