package history

import (
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A finding is what reading one blob gave. It never changes, so readings share it.
type finding struct {
	blob slot.Blob // zero for NAME
	name string
	err  error // why it cannot be used

	// A damaged blob may still have these.
	stamped bool
	stamp   slot.Stamp
	lineage uint64 // that it belongs to; an edited checkpoint has one of its own
	seq     uint64
	hash    uint64

	// These are of a chunk.
	prev    uint64
	moments []Moment

	// These are of a checkpoint. Only NAME keeps its archive.
	checkpoint  slot.Checkpoint
	envelope    archive.Envelope
	game        string
	gameVersion int
	unread      bool // it is taken on trust
}

// A reader makes findings, and builds a history of them.
type reader struct {
	slot     *slot.Slot
	env      archive.Env
	thorough bool

	// These outlast an attempt that a writer has disturbed.
	survey *slot.Survey
	head   *finding
	known  map[slot.Blob]*finding

	budget int // of bytes that blobs may still expand to, and moments take
}

// momentSize is about what a moment takes in memory, with the copies that callers make.
const momentSize = 256

func (r *reader) read(ctx context.Context) (*History, error) {
	survey, err := r.slot.Survey(ctx, r.survey)
	if err != nil {
		return nil, err
	}
	r.budget = slot.LogBudget(r.env.Limits)
	if survey.Head == nil {
		r.head = nil
	} else if r.survey == nil || survey.Version != r.survey.Version {
		r.head = r.decodeCheckpoint(r.slot.Name, survey.Head)
	}
	r.survey = survey
	h := &History{survey: survey, head: r.head, found: map[slot.Blob]*finding{}}
	var findings []*finding
	for _, b := range survey.Blobs {
		f, err := r.find(ctx, b, findings)
		if err != nil {
			return nil, err
		}
		findings = append(findings, f)
		if !f.unread {
			h.found[b] = f
		}
		r.env.Yield()
	}
	b := &builder{History: h, slot: r.slot, env: r.env}
	b.build(findings)
	return h, nil
}

// find is given the findings of the blobs before b.
func (r *reader) find(ctx context.Context, b slot.Blob, before []*finding) (*finding, error) {
	if f := r.known[b]; f != nil {
		r.budget -= momentSize * len(f.moments)
		return f, nil
	}
	if f := r.trust(b, before); f != nil {
		return f, nil
	}
	data, err := r.slot.Fetch(ctx, b)
	if err != nil {
		return nil, err
	}
	var f *finding
	if b.Chunk {
		f = r.decodeChunk(b, data)
	} else {
		f = r.decodeCheckpoint(b.Name(), data)
		f.checkpoint.Archive = nil
	}
	f.blob = b
	r.known[b] = f
	return f, nil
}

// trust returns a finding for an earlier checkpoint that no moment depends on, since sound chunks lead there from a
// sound checkpoint. Otherwise it returns nil.
func (r *reader) trust(b slot.Blob, before []*finding) *finding {
	if b.Chunk || r.thorough || r.head == nil || r.head.err != nil {
		return nil
	}
	trusted := &finding{blob: b, name: b.Name(), lineage: b.Lineage, seq: b.Seq, unread: true}
	seq := b.Seq
	var needed uint64 // the hash that the blob ending at seq must have
	for _, f := range slices.Backward(before) {
		if f.blob.Lineage != b.Lineage || f.blob.Seq != seq {
			continue
		}
		if f.err != nil || f.lineage != b.Lineage || seq != b.Seq && f.hash != needed {
			return nil
		}
		if !f.blob.Chunk {
			trusted.game = f.game
			trusted.gameVersion = f.gameVersion
			return trusted
		}
		if seq == b.Seq {
			trusted.hash = f.hash
			trusted.stamp = f.stamp
		}
		seq = f.blob.First() - 1
		needed = f.prev
	}
	return nil
}

func (r *reader) decodeCheckpoint(name string, data []byte) *finding {
	env := r.env
	env.Limits.Bytes = max(min(env.Limits.WithDefaults().Bytes, r.budget), 1)
	f := &finding{name: name}
	f.checkpoint, f.err = r.slot.Decode(data, env)
	r.budget -= max(f.checkpoint.Size-len(data), 0)
	a := f.checkpoint.Archive
	if f.err != nil {
		if a, _ = r.slot.DecodeHead(data, env); a == nil {
			return f
		}
	}
	f.stamped = true
	f.stamp = chunk.StampOf(a)
	f.envelope = a.Envelope
	f.game = a.Game
	f.gameVersion = a.GameVersion
	f.lineage = a.Envelope.Lineage
	f.seq = a.Envelope.Seq
	f.hash = a.Envelope.Hash
	if f.checkpoint.Edited {
		f.lineage = xxhash.Sum64(data) // as when it is kept: no chunk continues it
	}
	return f
}

func (r *reader) decodeChunk(b slot.Blob, data []byte) *finding {
	f := &finding{name: b.Name(), lineage: b.Lineage, seq: b.Seq}
	c, err := r.slot.OpenChunk(b, data, r.env)
	if c != nil {
		f.stamped = true
		f.stamp = c.Stamp
		r.budget -= max(c.Size-len(data), 0)
	}
	if err == nil && r.budget/momentSize < c.Count {
		err = fault.New(fault.ErrLimit, "the history holds more than a reader takes: %w", archive.Exceeded("Bytes", r.env.Limits.WithDefaults().Bytes))
	}
	if err != nil {
		f.err = err
		return f
	}
	r.budget -= momentSize * c.Count
	f.prev = c.Prev
	f.hash = c.Hash
	f.moments = make([]Moment, 0, c.Count)
	commits := c.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		f.moments = append(f.moments, Moment{
			Stamp: commit.Stamp, Parent: commit.Parent, Seq: commit.Seq, Size: len(commit.Patch), holder: f.name, index: len(f.moments),
		})
	}
	return f
}

// unreachable reports whether an error is about reaching a store, or about a blob that a writer has removed.
func unreachable(err error) bool {
	return err != nil && !slot.Unreadable(err) && !errors.Is(err, ErrGone)
}
