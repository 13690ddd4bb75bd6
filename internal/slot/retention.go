package slot

import (
	"context"
	"slices"
	"time"
)

// Retention says how much history a slot keeps.
type Retention struct {
	// Count is how many earlier lineages keep their last state; at least one does. With ByCount it is also how many
	// earlier checkpoints the current lineage keeps.
	Count   int
	ByCount bool

	// With ByClock, history reaches back For, gets coarser with age, and the slot stays within Bytes. Without it,
	// every commit since the oldest checkpoint is kept.
	ByClock bool
	For     time.Duration // of play
	Bytes   int64         // negative for the default, which depends on the checkpoint
}

// These make the default retention.
const (
	DefaultCount       = 3
	defaultFor         = time.Hour
	defaultBytes       = 32 << 20
	defaultCheckpoints = 5 // the default room, in checkpoints, if that is more than defaultBytes
)

// DefaultRetention keeps an hour of play.
func DefaultRetention() Retention {
	return Retention{Count: DefaultCount, ByClock: true, For: defaultFor, Bytes: -1}
}

// KeepCount keeps n earlier checkpoints with every commit since, and n earlier lineages.
func KeepCount(n int) Retention {
	r := DefaultRetention()
	r.Count = n
	r.ByCount = true
	r.ByClock = false
	return r
}

// room returns how many bytes a slot may take, given the stored size of its checkpoint.
func (r Retention) room(checkpoint int64) int64 {
	if r.Bytes >= 0 {
		return r.Bytes
	}
	return max(defaultBytes, defaultCheckpoints*checkpoint)
}

// prune deletes what NAME has made needless, for a caller that has just replaced NAME and is no [Writer].
func (s *Slot) prune(ctx context.Context, h head) error {
	blobs, others, err := s.list(ctx)
	if err != nil {
		return err
	}
	t := &tidier{slot: s, head: h, blobs: blobs, others: others}
	return t.run(ctx)
}

// beyondCount returns the blobs of the lineages and checkpoints that are too many, oldest first.
func (p *planner) beyondCount() []Blob {
	var segments []*segment
	for i, old := range p.earlier {
		newer := len(p.earlier) - 1 - i
		switch {
		case newer == 0 && p.keep.Count > 0:
			continue // The latest keeps its past, so that replacing it can be undone.
		case newer < max(p.keep.Count, 1) || old.Keeping == Guarded:
			segments = append(segments, old.past()...)
		default:
			segments = append(segments, old.segments...)
		}
	}
	past := p.current.past()
	counted := p.keep.ByCount || !p.timed()
	if counted && len(past) > p.keep.Count {
		segments = append(segments, past[:len(past)-p.keep.Count]...)
	}
	return p.blobsOf(segments)
}

// beyondAge returns the blobs of the segments that hold no moment within reach. The previous checkpoint stays, since
// a damaged NAME is salvaged from it.
func (p *planner) beyondAge() []Blob {
	past := p.current.past()
	if len(past) > 0 && p.keep.For > 0 {
		past = past[:len(past)-1]
	}
	expired := 0
	for expired < len(past) && p.now-p.began(expired+1) >= p.keep.For.Milliseconds() {
		expired++
	}
	return p.blobsOf(past[:expired])
}

// began returns the play time of the checkpoint of a segment of the current lineage. If that is not known, it returns
// the next that is.
func (p *planner) began(segment int) int64 {
	for _, seg := range p.current.past()[segment:] {
		if len(seg.route) > 0 && !p.outline(seg.route[0]).damaged {
			return p.outline(seg.route[0]).since
		}
	}
	return p.head.envelope.Played
}

// Earlier checkpoints hold no moment that the chunks do not. They keep replays short, and let old play be dropped.
const (
	enoughCheckpoints = 8  // beyond these, one goes if the others do its job
	maxCheckpoints    = 16 // beyond these, one goes in any case
)

// excessCheckpoint returns blobs to delete if the current lineage has too many checkpoints.
func (p *planner) excessCheckpoint() []Blob {
	past := p.current.past()
	if len(past) <= enoughCheckpoints {
		return nil
	}
	if needless := p.leastUsefulCheckpoint(true); needless != nil {
		return needless
	}
	if len(past) <= maxCheckpoints {
		return nil
	}
	if least := p.leastUsefulCheckpoint(false); least != nil {
		return least
	}
	return p.blobsOf(past[:1])
}

// leastUsefulCheckpoint returns the earlier checkpoint whose neighbours are closest for their age, or nil if none can
// go without a moment. With needless, it also keeps those that make a moment quick to open or to drop.
func (p *planner) leastUsefulCheckpoint(needless bool) []Blob {
	past := p.current.past()
	var least []Blob
	var leastGap float64
	for i := 1; i < len(past); i++ {
		if !p.sound(past[i-1]) || !p.sound(past[i]) {
			continue
		}
		span := p.began(i+1) - p.began(i-1)
		if needless && (span > p.keep.For.Milliseconds()/2 || p.slowToReplay(slices.Concat(past[i-1].route, past[i].route))) {
			continue
		}
		gap := float64(span) / float64(p.now-p.began(i+1)+1)
		if least == nil || gap < leastGap {
			least = past[i].baseBlobs()
			leastGap = gap
		}
	}
	return least
}

// slowToReplay reports whether chunks take longer to replay than two of the longest logs.
func (p *planner) slowToReplay(chunks []Blob) bool {
	var total weight
	for _, b := range chunks {
		total.add(p.outline(b).weight)
	}
	longest := longestLog(p.head.size)
	return total.size > 2*longest.size || total.cost > 2*longest.cost
}

// makeRoom returns the step that loses least, if the slot takes more bytes than it may.
func (p *planner) makeRoom() step {
	size, _ := p.measure()
	room := p.keep.room(p.head.stored)
	if size <= room {
		return step{}
	}
	for _, old := range p.earlier {
		if past := old.past(); len(past) > 0 {
			return step{drop: p.blobsOf(past[:1])}
		}
	}
	if p.timed() {
		if coarser := p.makeCoarser(size, room); !coarser.empty() {
			return coarser
		}
	}
	// The latest lineage stays until the current one has a past of its own to go back to.
	past := p.current.past()
	for i, old := range p.earlier {
		if old.Keeping != Guarded && (i < len(p.earlier)-1 || len(past) > 0) {
			return step{drop: p.blobsOf(old.segments)}
		}
	}
	if len(past) == 0 {
		return step{}
	}
	return step{drop: p.blobsOf(past[:1])}
}

// makeCoarser returns a step that frees bytes of the current lineage and leaves its oldest moment.
func (p *planner) makeCoarser(size, room int64) step {
	past := p.current.past()
	if len(past) > 0 && p.head.stored+sizeOf(past[0].baseBlobs()) > room {
		return step{} // Not even the oldest moment fits.
	}
	var checkpoints int64
	for _, seg := range past {
		checkpoints += sizeOf(seg.baseBlobs())
	}
	least := p.leastUsefulCheckpoint(false)
	if least != nil && checkpoints > room/3 {
		return step{drop: least}
	}
	// It frees a tenth more than it must, so that the next few chunks do not cause another step.
	if runs := p.thinToFree(size - room + room/10); len(runs) > 0 {
		return step{runs: runs, forBytes: true}
	}
	return step{drop: least}
}
