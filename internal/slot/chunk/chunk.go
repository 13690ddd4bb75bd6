// Package chunk reads and writes the chunks of a slot's log. A chunk is a frame of package wire with two
// sections: H says where it stands in its lineage, and C holds its commits. The bytes of both formats are in
// docs/formats.md.
//
// Chunks are chained: each names the hash of the one before, and its own hash is that of its sections'
// checksums. A compacted chunk stands for a run of chunks, so it states the hashes at both ends of that run.
package chunk

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// Magic starts a chunk.
const Magic = "\x89CHUNK\r\n"

// A Chunk is a batch of commits. One that only claims a slot has none.
type Chunk struct {
	Format     int // 1 or 2
	Lineage    uint64
	First, Seq uint64 // the numbers that it stands for; they differ only if it is compacted
	Compacted  bool
	Prev, Hash uint64 // the hashes of chunks First-1 and Seq
	Writer     uint64 // random, so that no two writers make the same bytes
	Since      int64  // the play time of the state that it continues
	Stamp             // of the last commit in it or before it

	Body       []byte // the commits
	BodyFormat int    // a [Body] has format 2, even if the chunk is to be written in format 1

	Count int // of its commits; known only after [Decode]
	Cost  int // of its commits; known only after [Decode]
	Size  int // encoded, without compression
}

// Encode appends the chunk, and sets its size and, unless it is compacted, its hash.
func (c *Chunk) Encode(dst []byte, pause func()) []byte {
	// Growing the buffer on the way would copy it whole, with no pause.
	const framing = 256
	f := wire.Framer{Buf: slices.Grow(dst, framing+len(c.Label)+len(c.Body)), Pause: pause, Version: c.Format}
	f.Open(Magic)
	f.Begin('H')
	f.Buf = c.appendHead(f.Buf)
	head := f.End()
	f.Begin('C')
	if c.Format == wire.Format2 {
		f.Bulk(c.Body)
	} else {
		c.writeFormat1(&f)
	}
	body := f.End()
	if !c.Compacted {
		c.Hash = hash(head, body)
	}
	c.Size = len(f.Buf) - len(dst)
	return f.Close()
}

func (c *Chunk) appendHead(dst []byte) []byte {
	for _, v := range [...]uint64{c.Lineage, c.Seq, c.Prev, c.Writer, c.Tick, uint64(c.Time)} {
		dst = wire.AppendUint(dst, v, 8)
	}
	dst = wire.AppendText(dst, c.Label)
	if c.Format != wire.Format2 {
		return dst
	}
	dst = binary.AppendUvarint(dst, uint64(c.Played))
	dst = binary.AppendUvarint(dst, c.Number)
	dst = wire.AppendInt(dst, c.Branch)
	dst = binary.AppendUvarint(dst, uint64(c.Since))
	dst = wire.AppendBool(dst, c.Compacted)
	if c.Compacted {
		dst = wire.AppendUint(dst, c.First, 8)
		dst = wire.AppendUint(dst, c.Hash, 8)
	}
	return dst
}

// writeFormat1 keeps only the time and the patch of each commit.
func (c *Chunk) writeFormat1(f *wire.Framer) {
	commits := c.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		f.Buf = binary.AppendUvarint(f.Buf, uint64(commit.Time))
		f.Buf = wire.AppendInt(f.Buf, len(commit.Patch))
		f.Bulk(commit.Patch)
	}
}

func hash(head, body uint64) uint64 {
	var sums [16]byte
	return xxhash.Sum64(wire.AppendWords(sums[:0], []uint64{head, body}))
}

// Decode verifies and parses a chunk that is not compressed. The result shares memory with data. If only the
// commits are damaged, it returns the chunk without them as well as the error.
func Decode(data []byte, pause func()) (*Chunk, error) {
	sections, err := wire.Sections(data, Magic, "HC", pause)
	if err == nil && (len(sections) != 2 || sections[0].Tag != 'H' || sections[1].Tag != 'C') {
		err = fault.Corrupt("damaged: its sections are not those of a chunk")
	}
	if len(sections) == 0 || sections[0].Tag != 'H' {
		return nil, err
	}
	c := &Chunk{Format: wire.FormatOf(data), Size: len(data)}
	if broken := c.readHead(&wire.Reader{Data: sections[0].Payload}); broken != nil {
		return nil, fmt.Errorf("damaged: %w", broken)
	}
	if err != nil {
		return c, err
	}
	if !c.Compacted {
		c.Hash = hash(sections[0].Sum, sections[1].Sum)
	}
	c.Body = sections[1].Payload
	c.BodyFormat = c.Format
	if err := c.checkCommits(pause); err != nil {
		c.Body = nil
		return c, fmt.Errorf("damaged: %w", err)
	}
	return c, nil
}

func (c *Chunk) readHead(r *wire.Reader) error {
	c.Lineage = r.Uint(8)
	c.Seq = r.Uint(8)
	c.First = c.Seq
	c.Prev = r.Uint(8)
	c.Writer = r.Uint(8)
	c.Stamp = Stamp{Tick: r.Uint(8), Time: int64(r.Uint(8)), Label: r.Text()}
	if c.Format != wire.Format2 {
		return r.End()
	}
	c.Played = int64(r.Uvarint())
	c.Number = r.Uvarint()
	c.Branch = r.Int31()
	c.Since = int64(r.Uvarint())
	c.Compacted = r.Bool()
	if c.Compacted {
		c.First = r.Uint(8)
		c.Hash = r.Uint(8)
	}
	return r.End()
}

// checkCommits reads every commit once, so that no later reading can fail.
func (c *Chunk) checkCommits(pause func()) error {
	const commitsPerPause = 4096
	commits := c.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		if commit.Seq < c.First || commit.Seq > c.Seq {
			return fault.Corrupt("it holds a commit of chunk %d", commit.Seq)
		}
		c.Count++
		c.Cost = addCosts(c.Cost, commit.Cost)
		if pause != nil && c.Count%commitsPerPause == 0 {
			pause()
		}
	}
	return commits.r.Err
}
