package slot

import (
	"math"
	"slices"
)

// A layout sorts the blobs of a slot by what depends on what. It holds only lineages that NAME names and does not
// pin, so a stalled writer that acts on it cannot harm a later one.
type layout struct {
	head    head
	current *line
	earlier []*line // oldest first; each has a blob
	stale   []Blob  // of no use to any reader
}

// A line is the blobs of one lineage.
type line struct {
	Generation
	segments []*segment // oldest first; never empty. In the current lineage, the last is the log of NAME
	floor    Blob       // its version is empty if there is none
}

// A segment is a checkpoint, and the chunks from there to the next checkpoint or to the end of the log.
type segment struct {
	line     *line
	base     *Blob // nil for NAME, and in a lineage that has lost its checkpoints
	from, to uint64
	chunks   []Blob // sorted; some overlap if a compaction was interrupted
	route    []Blob // from the checkpoint on, as far as there is no gap
}

// newLayout is given the blobs that hold play, and the others.
func newLayout(h head, blobs, others []Blob) *layout {
	l := &layout{head: h}
	byLineage := map[uint64][]Blob{}
	for _, b := range blobs {
		byLineage[b.Lineage] = append(byLineage[b.Lineage], b)
	}
	e := &h.envelope
	l.current = l.newCurrentLine(byLineage[e.Lineage])
	lines := map[uint64]*line{e.Lineage: l.current}
	emptied := map[uint64]bool{}
	pinned := map[uint64]bool{}
	generations := Generations(e)
	for _, g := range generations {
		pinned[g.Lineage] = pinned[g.Lineage] || g.Keeping == Pinned
	}
	for _, g := range generations {
		if pinned[g.Lineage] || lines[g.Lineage] != nil {
			continue
		}
		if len(byLineage[g.Lineage]) == 0 {
			emptied[g.Lineage] = true
			continue
		}
		lines[g.Lineage] = l.newEarlierLine(g, byLineage[g.Lineage])
		l.earlier = append(l.earlier, lines[g.Lineage])
	}
	for _, b := range others {
		if b.IsFloor() && emptied[b.Lineage] {
			l.stale = append(l.stale, b)
		} else if b.IsFloor() && lines[b.Lineage] != nil {
			lines[b.Lineage].floor = b
		}
	}
	return l
}

func (l *layout) newCurrentLine(blobs []Blob) *line {
	e := &l.head.envelope
	blobs = slices.DeleteFunc(blobs, func(b Blob) bool {
		if b.Chunk {
			return b.Seq > e.Seq && b.Elsewhere != e.LogElsewhere // No reader takes it for a part of the log.
		}
		return b.Seq >= e.Seq // A fold has copied NAME, and not yet replaced it.
	})
	t := &line{Generation: Generation{Lineage: e.Lineage}}
	l.addCheckpoints(t, blobs)
	t.segments = append(t.segments, &segment{line: t, from: e.Seq})
	l.addChunks(t, blobs)
	return t
}

func (l *layout) newEarlierLine(g Generation, blobs []Blob) *line {
	t := &line{Generation: g}
	l.addCheckpoints(t, blobs)
	if len(t.segments) == 0 {
		t.segments = []*segment{{line: t}}
	}
	l.addChunks(t, blobs)
	return t
}

// addCheckpoints starts a segment at each checkpoint. One that a compacted chunk spans had been deleted, and is back
// only because a put that timed out has landed since.
func (l *layout) addCheckpoints(t *line, blobs []Blob) {
	for _, b := range blobs {
		if b.Chunk {
			continue
		}
		spans := func(c Blob) bool { return c.Chunk && c.First() <= b.Seq && b.Seq < c.Seq }
		if len(t.segments) > 0 && slices.ContainsFunc(blobs, spans) {
			l.stale = append(l.stale, b)
		} else {
			t.segments = append(t.segments, &segment{line: t, base: &b, from: b.Seq})
		}
	}
}

func (l *layout) addChunks(t *line, blobs []Blob) {
	for i, seg := range t.segments {
		seg.to = math.MaxUint64
		if i+1 < len(t.segments) {
			seg.to = t.segments[i+1].from
		}
	}
	i := 0
	for _, b := range blobs {
		if !b.Chunk {
			continue
		}
		if b.Seq <= t.segments[0].from {
			l.stale = append(l.stale, l.withoutAnchor([]Blob{b})...)
			continue
		}
		for b.Seq > t.segments[i].to {
			i++
		}
		t.segments[i].chunks = append(t.segments[i].chunks, b)
	}
	last := t.last()
	last.to = endOf(last.chunks, last.from)
	for _, seg := range t.segments {
		seg.route = Route(seg.chunks, seg.from, seg.to)
	}
}

// isAnchor reports whether a chunk ends with the last folded one, and is in a second store. A reader tells by it that it
// was given the right store.
func (l *layout) isAnchor(b Blob) bool {
	e := &l.head.envelope
	return b.Elsewhere && b.Lineage == e.Lineage && b.Seq == e.Seq
}

func (l *layout) withoutAnchor(chunks []Blob) []Blob {
	return slices.DeleteFunc(slices.Clone(chunks), l.isAnchor)
}

// blobsOf returns the blobs that go when segments do, in an order that never leaves a gap after a checkpoint.
func (l *layout) blobsOf(segments []*segment) []Blob {
	var blobs []Blob
	for _, seg := range segments {
		blobs = append(blobs, seg.baseBlobs()...)
		blobs = append(blobs, l.withoutAnchor(seg.chunks)...)
	}
	return blobs
}

// lines returns the earlier lineages and then the current one.
func (l *layout) lines() []*line { return append(slices.Clip(l.earlier), l.current) }

// measure returns the bytes and the number of the slot's blobs. The last states of guarded lineages take no bytes,
// since a large one would leave the present game no history.
func (l *layout) measure() (size int64, count int) {
	size = l.head.stored
	count = 1
	for _, t := range l.lines() {
		for _, seg := range t.segments {
			count += len(seg.baseBlobs()) + len(seg.chunks)
			if t.Keeping != Guarded || seg != t.last() {
				size += seg.size()
			}
		}
	}
	return size, count
}

func (t *line) last() *segment { return t.segments[len(t.segments)-1] }

// past returns the segments that the lineage's last state does not need.
func (t *line) past() []*segment { return t.segments[:len(t.segments)-1] }

func (seg *segment) baseBlobs() []Blob {
	if seg.base == nil {
		return nil
	}
	return []Blob{*seg.base}
}

// startsAt reports whether a checkpoint is the one that the segment's chunks continue.
func (seg *segment) startsAt(c Checkpoint) bool {
	e := &c.Archive.Envelope
	return !c.Edited && e.Lineage == seg.line.Lineage && e.Seq == seg.from
}

func (seg *segment) size() int64 { return sizeOf(seg.baseBlobs()) + sizeOf(seg.chunks) }

// unbroken reports whether the segment has no gap.
func (seg *segment) unbroken() bool { return endOf(seg.route, seg.from) == seg.to }

// doesWithout reports whether the segment's other chunks in the same store cover the numbers of a compacted one.
func (seg *segment) doesWithout(b Blob) bool {
	return b.Compacted() && endOf(Route(replacedBy(b, seg.chunks), b.First()-1, b.Seq), 0) == b.Seq
}

// Unbroken returns the longest run of chunks that starts at a checkpoint and leads to the end of a sound slot's log.
func (st *State) Unbroken() []Blob {
	var chunks []Blob
	for _, seg := range slices.Backward(newLayout(head{envelope: st.Folded}, st.Blobs, nil).current.segments) {
		if !seg.unbroken() {
			break
		}
		chunks = slices.Concat(seg.route, chunks)
	}
	return chunks
}
