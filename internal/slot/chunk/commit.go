package chunk

import (
	"encoding/binary"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Stamp says which moment of a game a commit holds. In format 1 its last three fields are zero.
type Stamp struct {
	Tick  uint64
	Time  int64 // milliseconds since 1970
	Label string

	Played int64  // milliseconds of play since the lineage began; going back does not lower it
	Number uint64 // counts the commits of the lineage, including those that were compacted away
	Branch int    // how many times the lineage has gone back
}

// StampOf returns the stamp of a checkpoint.
func StampOf(a *archive.Archive) Stamp {
	e := &a.Envelope
	return Stamp{Tick: a.Tick, Time: e.Time, Label: e.Label, Played: e.Played, Number: e.Commit, Branch: e.Branch}
}

// Mark writes the stamp, but for its tick, into an envelope.
func (s Stamp) Mark(e *archive.Envelope) {
	e.Time = s.Time
	e.Label = s.Label
	e.Played = s.Played
	e.Commit = s.Number
	e.Branch = s.Branch
}

// A Parent names the moment to which a game went back.
type Parent struct {
	Known  bool // false if the game did not go back, or went to another lineage
	Branch int
	Number uint64
}

// A Commit is a patch with its stamp.
type Commit struct {
	Stamp
	Parent  Parent // of the first commit of a branch
	Seq     uint64 // the number of the chunk in which it was first written; 0 until then
	Cost    int    // of applying the patch, as in [patch.Result]
	Digest  uint64 // of the world that the patch leads to, if Checked
	Checked bool   // false for a patch of format 1
	Patch   []byte
}

// These are the bits of the byte that starts a commit of format 2. Each says that a part is present.
const (
	hasDigest = 1 << iota
	hasLabel
	hasBranch
	hasParent
	hasSeq
	allParts = 1<<iota - 1
)

// A Body collects commits in format 2. Each is written as its difference from the one before.
type Body struct {
	Bytes []byte
	last  Commit
}

// Append adds a copy of a commit.
func (b *Body) Append(c *Commit) {
	last := &b.last
	start := len(b.Bytes)
	dst := b.Bytes
	dst = append(dst, 0) // the bits, which are set below
	dst = binary.AppendVarint(dst, c.Time-last.Time)
	dst = binary.AppendVarint(dst, c.Played-last.Played)
	dst = binary.AppendUvarint(dst, c.Number-last.Number)
	dst = wire.AppendInt(dst, min(c.Cost, math.MaxInt32))
	if c.Checked {
		dst[start] |= hasDigest
		dst = wire.AppendUint(dst, c.Digest, 8)
	}
	if c.Label != last.Label {
		dst[start] |= hasLabel
		dst = wire.AppendText(dst, c.Label)
	}
	if c.Branch != last.Branch {
		dst[start] |= hasBranch
		dst = wire.AppendInt(dst, c.Branch)
	}
	if c.Parent.Known {
		dst[start] |= hasParent
		dst = wire.AppendInt(dst, c.Parent.Branch)
		dst = binary.AppendUvarint(dst, c.Parent.Number)
	}
	if c.Seq != last.Seq {
		dst[start] |= hasSeq
		dst = binary.AppendUvarint(dst, c.Seq-last.Seq)
	}
	b.Bytes = wire.AppendText(dst, c.Patch)
	b.last = Commit{Stamp: c.Stamp, Seq: c.Seq}
}

// addCosts adds two costs, and stops at a value far above any limit, so that no sum overflows.
func addCosts(a, b int) int { return int(min(int64(a)+int64(b), math.MaxInt32)) }

// Commits reads the commits of a chunk in order.
type Commits struct {
	chunk *Chunk
	r     wire.Reader
	last  Commit
}

// Commits returns a reader at the chunk's first commit.
func (c *Chunk) Commits() *Commits { return &Commits{chunk: c, r: wire.Reader{Data: c.Body}} }

// Next returns the next commit, or false after the last. Its patch shares memory with the chunk.
func (cs *Commits) Next() (Commit, bool) {
	if len(cs.r.Data) == 0 || cs.r.Err != nil {
		return Commit{}, false
	}
	var c Commit
	if cs.chunk.BodyFormat == wire.Format2 {
		c = cs.readFormat2()
	} else {
		c = cs.readFormat1()
	}
	if len(c.Patch) < patch.MinSize {
		cs.r.Corrupt("a commit is empty")
	}
	c.Tick = patch.Tick(c.Patch)
	if !cs.chunk.Compacted {
		c.Seq = cs.chunk.Seq
	}
	return c, cs.r.Err == nil
}

func (cs *Commits) readFormat1() Commit {
	c := Commit{Stamp: Stamp{Time: int64(cs.r.Uvarint()), Label: cs.chunk.Label}}
	c.Patch = cs.r.Bytes()
	c.Cost = len(c.Patch)
	return c
}

func (cs *Commits) readFormat2() Commit {
	r := &cs.r
	c := Commit{Stamp: cs.last.Stamp, Seq: cs.last.Seq}
	parts := r.Uint(1)
	if parts&^allParts != 0 {
		r.Corrupt("a commit has the unknown parts %#x", parts)
	}
	c.Time += readSigned(r)
	c.Played += readSigned(r)
	c.Number += r.Uvarint()
	c.Cost = r.Int31()
	if parts&hasDigest != 0 {
		c.Checked = true
		c.Digest = r.Uint(8)
	}
	if parts&hasLabel != 0 {
		c.Label = r.Text()
	}
	if parts&hasBranch != 0 {
		c.Branch = r.Int31()
	}
	if parts&hasParent != 0 {
		c.Parent = Parent{Known: true, Branch: r.Int31(), Number: r.Uvarint()}
	}
	if parts&hasSeq != 0 {
		c.Seq += r.Uvarint()
	}
	c.Patch = r.Bytes()
	cs.last = c
	return c
}

// readSigned reads what [binary.AppendVarint] wrote.
func readSigned(r *wire.Reader) int64 {
	zigzag := r.Uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}
