package slot

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/chunk"
)

// A weight is what some chunks cost a reader.
type weight struct {
	size int64 // without compression
	cost int64 // of applying their patches, in bytes that could be copied meanwhile
}

func (w *weight) add(other weight) {
	w.size += other.size
	w.cost += other.cost
}

// longestLog returns the weight at which a fold pays: the replay takes several loads of a checkpoint of the given
// size, and more than a few milliseconds.
func longestLog(checkpoint int) weight {
	return weight{size: max(2*int64(checkpoint), 2<<20), cost: max(12*int64(checkpoint), 96<<20)}
}

// An outline is what a planner needs to know of a chunk.
type outline struct {
	weight
	since, played int64 // the play time before and after it
	commits       []commitOutline
	damaged       bool // it cannot be read or replayed
	durable       bool // it is the output of a compaction, and is known to survive a loss of power
}

type commitOutline struct {
	played int64
	number uint64 // 0 for a commit of format 1, whose play time is unknown
	branch int
	size   int
}

func outlineOf(c *chunk.Chunk) *outline {
	o := &outline{weight: weight{size: int64(c.Size)}, since: c.Since, played: c.Played}
	commits := c.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		o.cost += int64(commit.Cost)
		o.commits = append(o.commits, commitOutline{commit.Played, commit.Number, commit.Branch, len(commit.Patch)})
	}
	return o
}

// A step is one change to a slot's history. Only one of its lists is filled.
type step struct {
	drop     []Blob // to delete, in order
	runs     []run  // to compact; of one lineage, in the order of play
	forBytes bool   // the runs are to bring the slot within its room
}

func (s step) empty() bool { return len(s.drop) == 0 && len(s.runs) == 0 }

// A run is consecutive chunks of one segment that are to become one.
type run struct {
	segment *segment
	inputs  []Blob
	// keep says for each of their commits whether it stays a moment. The last does. With nil all do, so that the
	// patches are copied and no world is loaded.
	keep []bool
	// finished means that the one input is the output of a compaction that was interrupted.
	finished bool
	durable  bool // that output needs no second put
}

// output returns the blob that the run becomes, and false if no name can express it.
func (r run) output() (Blob, bool) {
	last := r.inputs[len(r.inputs)-1]
	if r.finished {
		return last, true
	}
	b := Blob{Slot: last.Slot, Chunk: true, Lineage: last.Lineage, Seq: last.Seq, Elsewhere: last.Elsewhere, Revision: 1}
	b.Before = b.Seq - r.inputs[0].First()
	if len(r.inputs) == 1 {
		b.Revision = last.Revision + 1
	}
	oneStore := !slices.ContainsFunc(r.inputs, func(input Blob) bool { return input.Elsewhere != b.Elsewhere })
	fitsName := b.Seq < beforeUnit && b.Before <= maxBefore && b.Revision <= maxRevision
	return b, oneStore && fitsName
}

// A planner decides what to do about a slot's history. It does no I/O.
type planner struct {
	*layout
	keep Retention
	compacting
	outlines map[Blob]*outline // keyed without versions; if timed, of every chunk on a route of the current lineage
	rounds   int               // how many steps have thinned for bytes without reaching the room
}

// compacting says what a planner may do besides deleting. The zero value allows nothing.
type compacting struct {
	newest     uint64 // the number of the last chunk that is known to be durable
	now        int64  // the play time after it
	foldTarget uint64 // of the floor of the current lineage
	maxBlobs   int    // chunks are packed when the slot has more blobs
	thin       bool   // moments may be dropped, if the retention goes by the clock
	age        bool   // play has gone on, so moments have aged
}

func (p *planner) timed() bool { return p.keep.ByClock && p.thin }

// next returns the most urgent step, which is empty once the slot is as it should be.
func (p *planner) next() step {
	if drop := slices.Concat(p.stale, p.beyondCount()); len(drop) > 0 {
		return step{drop: drop}
	}
	if runs := p.mendOverlaps(); len(runs) > 0 {
		return step{runs: runs}
	}
	if p.timed() {
		if s := p.nextByClock(); !s.empty() {
			return s
		}
	}
	if p.keep.ByClock {
		if s := p.makeRoom(); !s.empty() {
			return s
		}
	}
	return step{runs: p.pack()}
}

func (p *planner) nextByClock() step {
	if drop := p.beyondAge(); len(drop) > 0 {
		return step{drop: drop}
	}
	if drop := p.excessCheckpoint(); len(drop) > 0 {
		return step{drop: drop}
	}
	if p.age {
		return step{runs: p.thinByAge()}
	}
	return step{}
}

func unversioned(b Blob) Blob {
	b.Version = ""
	return b
}

// outline returns an empty one for a chunk that has not been read.
func (p *planner) outline(b Blob) *outline {
	if o := p.outlines[unversioned(b)]; o != nil {
		return o
	}
	return &outline{}
}

// sound reports whether a segment can be replayed to its end, as far as is known.
func (p *planner) sound(seg *segment) bool {
	return seg.unbroken() && !slices.ContainsFunc(slices.Concat(seg.baseBlobs(), seg.route), func(b Blob) bool { return p.outline(b).damaged })
}

// takeable returns the chunks of a segment that a compaction may have as inputs (rule 8).
func (p *planner) takeable(seg *segment) []Blob {
	foldMayLand := seg == p.current.last() && p.foldTarget > seg.from
	if p.maxBlobs == 0 || foldMayLand {
		return nil
	}
	end := slices.IndexFunc(seg.route, func(b Blob) bool {
		return p.outline(b).damaged || seg.line == p.current && b.Seq >= p.newest
	})
	if end < 0 {
		return seg.route
	}
	return seg.route[:end]
}

// mendOverlaps finishes compactions that were interrupted. A chunk on the route may replace those within it only if
// no other chunk straddles one of its ends: a stalled writer might be deleting the inputs of that one.
func (p *planner) mendOverlaps() []run {
	for _, t := range p.lines() {
		for _, seg := range t.segments {
			if r, ok := p.mendSegment(seg); ok {
				return []run{r}
			}
		}
	}
	return nil
}

func (p *planner) mendSegment(seg *segment) (run, bool) {
	if len(seg.route) == len(seg.chunks) {
		return run{}, false
	}
	route := p.takeable(seg)
	for start := 0; start < len(route); {
		end := start + 1
		for end <= len(route) && straddled(seg.chunks, route[end-1].Seq) {
			end++
		}
		if end > len(route) {
			break
		}
		r := run{segment: seg, inputs: route[start:end], finished: end == start+1}
		if output, ok := r.output(); ok && len(replacedBy(output, seg.chunks)) > 0 {
			r.durable = r.finished && p.knownDurable(seg, output)
			return r, true
		}
		start = end
	}
	return run{}, false
}

// knownDurable reports whether a put of a compaction's output has succeeded. It has if an input is gone (rule 9), except
// that the inputs of an anchor can also give way.
func (p *planner) knownDurable(seg *segment, output Blob) bool {
	return p.outline(output).durable || !p.isAnchor(output) && !seg.doesWithout(output)
}

// straddled reports whether one of the chunks stands for both the given number and the next.
func straddled(chunks []Blob, seq uint64) bool {
	return slices.ContainsFunc(chunks, func(b Blob) bool { return b.First() <= seq && seq < b.Seq })
}

// replacedBy returns the chunks that a compacted one makes needless.
func replacedBy(output Blob, chunks []Blob) []Blob {
	var replaced []Blob
	for _, b := range chunks {
		within := output.First() <= b.First() && b.Seq <= output.Seq
		if within && output.Compacted() && b.Elsewhere == output.Elsewhere && b.Number() != output.Number() {
			replaced = append(replaced, b)
		}
	}
	return replaced
}

// overlapping reports whether a segment has chunks off its route, among the numbers up to seq. No new compaction
// starts there until they are mended.
func (seg *segment) overlapping(seq uint64) bool {
	onRoute, all := 0, 0
	for _, b := range seg.route {
		if b.First() <= seq {
			onRoute++
		}
	}
	for _, b := range seg.chunks {
		if b.First() <= seq {
			all++
		}
	}
	return all > onRoute
}

// compactable is [planner.takeable] for a new compaction.
func (p *planner) compactable(seg *segment) []Blob {
	chunks := p.takeable(seg)
	if len(chunks) == 0 || seg.overlapping(endOf(chunks, 0)) {
		return nil
	}
	return chunks
}
