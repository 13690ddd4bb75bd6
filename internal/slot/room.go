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
}

var errGaveWay = fault.New(store.ErrFull, "the storage is full, so the oldest history was deleted to go on saving; free some space, or lower persist.HistoryBytes")

// lacksRoom reports whether deleting other blobs might mend a failed put.
func lacksRoom(err error) bool {
	return errors.Is(err, store.ErrFull) && !errors.Is(err, fault.ErrBlobSize)
}

// withRoom calls put, and while the store is full, deletes a part of the history and calls it again.
func (s *Slot) withRoom(ctx context.Context, need shortage, put func() error) error {
	err := put()
	if !lacksRoom(err) || need.envelope == nil {
		return err
	}
	blobs, listErr := s.Blobs(ctx)
	if listErr != nil {
		return errors.Join(err, listErr)
	}
	parts, lastResort := newLayout(head{envelope: *need.envelope}, blobs, nil).expendable(need)
	// The free room is unknown, except that it is less than the put. Deleting less than half of that is unlikely to help.
	if 2*sizeOf(slices.Concat(parts...)) < int64(need.size) {
		return err
	}
	inVain := cmp.Or(s.freedInVain, new(atomic.Int64))
	for i, part := range parts {
		// If freeing the put's own size has not helped, something else fills the store, and may well take the rest too.
		if i >= lastResort && inVain.Load() >= int64(need.size) {
			break
		}
		if deleteErr := s.deleteBlobs(ctx, part); deleteErr != nil {
			return errors.Join(err, deleteErr)
		}
		inVain.Add(sizeOf(part))
		s.tellGaveWay()
		if err = put(); !lacksRoom(err) {
			inVain.Store(0)
			break
		}
	}
	return err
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
		part = slices.DeleteFunc(slices.Clone(part), func(b Blob) bool { return b.Elsewhere != need.elsewhere })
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
		if !last && !need.elsewhere {
			add(append(seg.baseBlobs(), l.withoutAnchor(seg.chunks)...))
			continue
		}
		// The checkpoint outlasts its chunks here, so they go from the end, which leaves no gap.
		add(l.withoutAnchor(seg.chunksFromTheEnd()))
		if !need.spareLast {
			add(seg.baseBlobs())
		}
	}
	return parts, lastResort
}

// chunksFromTheEnd returns the chunks of a segment, the last of its route first. Before them come those off the route,
// which an interrupted compaction left. They may be only the later of its inputs, and so would follow a gap without its output.
func (seg *segment) chunksFromTheEnd() []Blob {
	onRoute := func(b Blob) bool { return slices.Contains(seg.route, b) }
	chunks := slices.Concat(seg.route, slices.DeleteFunc(slices.Clone(seg.chunks), onRoute))
	slices.Reverse(chunks)
	return chunks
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
