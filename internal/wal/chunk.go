package wal

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/wire"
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

// DecodeChunk verifies and parses an uncompressed chunk. The patches share memory with data.
func DecodeChunk(data []byte, pause func()) (*Chunk, error) {
	sections, err := wire.Sections(data, chunkMagic, "HC", pause)
	if err != nil {
		return nil, err
	}
	if len(sections) != 2 || sections[0].Tag != 'H' || sections[1].Tag != 'C' {
		return nil, fault.Corrupt("damaged: its sections are not those of a chunk")
	}
	r := &wire.Reader{Data: sections[0].Payload}
	c := &Chunk{Lineage: r.Uint(8), Seq: r.Uint(8), Prev: r.Uint(8), Writer: r.Uint(8)}
	c.Stamp = Stamp{Tick: r.Uint(8), Time: int64(r.Uint(8)), Label: r.Text()}
	c.Hash, c.Size = chunkHash(sections[0].Sum, sections[1].Sum), len(data)
	if r.End() == nil {
		r.Data = sections[1].Payload
	}
	for len(r.Data) > 0 {
		c.Commits = append(c.Commits, Commit{Time: int64(r.Uvarint()), Patch: r.Bytes()})
	}
	if r.Err != nil {
		return nil, fmt.Errorf("damaged: %w", r.Err)
	}
	return c, nil
}

// ReadChunk reads a chunk, and checks that it is the one that its name says.
func (s *Slot) ReadChunk(ctx context.Context, b Blob, env archive.Env) (*Chunk, error) {
	data, _, err := s.StoreOf(b).Get(ctx, b.Name())
	if err != nil {
		return nil, err
	}
	var c *Chunk
	if data, err = s.Expand(data, env); err == nil {
		c, err = DecodeChunk(data, env.Pause)
	}
	if err == nil && (c.Lineage != b.Lineage || c.Seq != b.Seq) {
		err = fault.Corrupt("damaged: it holds chunk %d of lineage %016x", c.Seq, c.Lineage)
	}
	if err != nil {
		return nil, fmt.Errorf("chunk %q: %w", b.Name(), err)
	}
	return c, nil
}
