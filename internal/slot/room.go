package slot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A shortage is a put that a full store may refuse, and says what may give way to it (rule 11).
type shortage struct {
	envelope  *archive.Envelope // of NAME; with nil, nothing gives way
	size      int
	elsewhere bool // the put goes to [Slot.Log]
	// spareLast keeps the previous checkpoint. Its room is what a fold needs to free that of the log.
	spareLast bool
	// noCopy means that a fold may replace NAME with no copy of it. Its log would then continue that of the previous
	// checkpoint, which therefore must not outlast any of its chunks.
	noCopy bool
}

// freedBy returns the size of the blobs that are in the store of the put.
func (need shortage) freedBy(blobs []Blob) (size int64) {
	for _, b := range blobs {
		if b.Elsewhere == need.elsewhere {
			size += b.Size
		}
	}
	return size
}

// freedBytes counts what has given way in each store since [Slot.withRoom] last found room there, or a commit was acknowledged.
type freedBytes struct{ first, log atomic.Int64 }

func (f *freedBytes) in(elsewhere bool) *atomic.Int64 {
	if elsewhere {
		return &f.log
	}
	return &f.first
}

var errGaveWay = fault.New(store.ErrFull, "the storage is full, so the oldest history was deleted to go on saving; free some space, or lower persist.HistoryBytes")

// errLogStoreFull marks the failure of a put to [Slot.Log], within a step that otherwise makes room in the first store.
var errLogStoreFull = errors.New("the store of the log is full")

// lacksRoom reports whether deleting other blobs might mend a failed put.
func lacksRoom(err error) bool {
	return errors.Is(err, store.ErrFull) && !fault.Is(err, fault.ErrBlobSize, errLogStoreFull)
}

// withRoom calls put, and while the store is full, deletes a part of the history and calls it again.
func (s *Slot) withRoom(ctx context.Context, need shortage, put func() error) error {
	inVain := cmp.Or(s.freedInVain, new(freedBytes)).in(need.elsewhere)
	err := put()
	if err == nil {
		inVain.Store(0)
	}
	if !lacksRoom(err) || need.envelope == nil {
		return err
	}
	blobs, listErr := s.Blobs(ctx)
	if listErr != nil {
		return errors.Join(err, listErr)
	}
	durable, uncopied := s.durableHead(*need.envelope)
	need.noCopy = need.noCopy || uncopied
	parts, lastResort := newLayout(durable, blobs, nil).expendable(need)
	// The free room is unknown, except that it is less than the put. Deleting less than half of that is unlikely to help.
	if 2*need.freedBy(slices.Concat(parts...)) < int64(need.size) {
		return err
	}
	for i, part := range parts {
		// If freeing the put's own size has not helped, something else fills the store, and may well take the rest too.
		if i >= lastResort && inVain.Load() >= int64(need.size) {
			break
		}
		if deleteErr := s.deleteBlobs(ctx, part); deleteErr != nil {
			return errors.Join(err, deleteErr)
		}
		inVain.Add(need.freedBy(part))
		s.tellGaveWay()
		if err = put(); !lacksRoom(err) {
			inVain.Store(0)
			break
		}
	}
	return err
}

// durableHead is given the envelope that NAME was seen with. If the put of that NAME is not known to have succeeded,
// it may be lost with the power, so the result is the one before. For uncopied, see [Slot.lastDurable].
func (s *Slot) durableHead(seen archive.Envelope) (h head, uncopied bool) {
	if s.lastDurable == nil {
		return head{envelope: seen}, false
	}
	durable, uncopied := s.lastDurable()
	if durable.Lineage == seen.Lineage && durable.Seq < seen.Seq {
		return head{envelope: durable}, uncopied
	}
	return head{envelope: seen}, uncopied
}

// foldLeftovers returns what a fold of NAME, whose envelope is e, may delete as a last resort. The copies are of the
// last durable NAME, and of later ones. They can go only after brokenPast, which is the past of the lineage if that no
// longer leads to the first of them.
func (s *Slot) foldLeftovers(ctx context.Context, e archive.Envelope) (brokenPast, copies []Blob, err error) {
	blobs, err := s.Blobs(ctx)
	durable, _ := s.durableHead(e)
	for _, b := range blobs {
		if !b.Chunk && b.Lineage == e.Lineage && durable.envelope.Seq <= b.Seq && b.Seq <= e.Seq {
			copies = append(copies, b)
		}
	}
	l := newLayout(durable, blobs, nil)
	if past := l.current.past(); len(past) > 0 && !past[len(past)-1].unbroken() {
		brokenPast = l.blobsOf(past)
	}
	return brokenPast, copies, err
}

// filledByOthers reports whether as much as a put to the first store needs has given way, and has not helped.
func (s *Slot) filledByOthers(size int) bool {
	return s.freedInVain != nil && s.freedInVain.first.Load() >= int64(size)
}

func (s *Slot) tellGaveWay() {
	if s.GaveWay != nil {
		s.GaveWay(errGaveWay)
	}
}

// expendable returns the parts of the history in one store, in the order in which they give way. Any number of them,
// from the first on, can be deleted without making the rest look damaged. Those from lastResort on are the previous
// checkpoint and its chunks.
func (l *layout) expendable(need shortage) (parts [][]Blob, lastResort int) {
	add := func(part []Blob) {
		part = slices.DeleteFunc(slices.Clone(part), func(b Blob) bool {
			goesWithItsChunks := need.noCopy && !b.Chunk
			return b.Elsewhere != need.elsewhere && !goesWithItsChunks
		})
		if len(part) > 0 {
			parts = append(parts, part)
		}
	}
	add(l.stale)
	lastResort = len(parts)
	segments := l.expendableSegments()
	for i, seg := range segments {
		last := i == len(segments)-1
		lastResort = len(parts)
		spared := last && need.spareLast
		outlastsChunks := (need.elsewhere || last) && !need.noCopy
		switch {
		case outlastsChunks:
			add(l.chunksFromTheEnd(*seg)) // This order leaves no gap.
			if !spared {
				add(seg.baseBlobs())
			}
		case !spared:
			add(l.blobsOf(segments[i : i+1]))
		}
	}
	return parts, lastResort
}

// chunksFromTheEnd returns the chunks of a segment that may go, the last of its route first. Before them comes what an
// interrupted compaction left. If that has all its inputs, it is the output, which may not be durable (rule 9). Otherwise
// it is the inputs, which would follow a gap without the output.
func (l *layout) chunksFromTheEnd(seg segment) []Blob {
	// An anchor stays all the same, since another writer may be deleting its inputs.
	needless := func(b Blob) bool { return !l.isAnchor(b) && seg.doesWithout(b) }
	if i := slices.IndexFunc(seg.route, needless); i >= 0 {
		output := seg.route[i]
		seg.chunks = Without(seg.chunks, output)
		seg.route = Route(seg.chunks, seg.from, seg.to)
		return append([]Blob{output}, l.chunksFromTheEnd(seg)...)
	}
	onRoute := func(b Blob) bool { return slices.Contains(seg.route, b) }
	chunks := slices.Concat(seg.route, slices.DeleteFunc(slices.Clone(seg.chunks), onRoute))
	slices.Reverse(chunks)
	return l.withoutAnchor(chunks)
}

// expendableSegments returns all but the log of NAME and the last states of guarded lineages, oldest first.
func (l *layout) expendableSegments() []*segment {
	var segments []*segment
	for _, old := range l.earlier {
		if old.Keeping == Guarded {
			segments = append(segments, old.past()...)
		} else {
			segments = append(segments, old.segments...)
		}
	}
	return append(segments, l.current.past()...)
}
