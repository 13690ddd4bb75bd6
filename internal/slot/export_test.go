package slot

import (
	"context"
	"slices"
)

// Tidy makes a pass over the history, or waits for the one that is under way.
func Tidy(ctx context.Context, w *Writer) error {
	w.mu.Lock()
	w.untidy = true
	w.mu.Unlock()
	for range 3 { // A pass that fails leaves its work to the next.
		if w.tidy(ctx) == nil {
			return nil
		}
	}
	return w.tidy(ctx)
}

// Pack writes a chunk for some of the log of NAME, as a compaction that is then interrupted does.
func Pack(ctx context.Context, s *Slot, first, last uint64) error {
	st, err := s.Read(ctx)
	if err != nil {
		return err
	}
	inputs := slices.DeleteFunc(st.Blobs, func(b Blob) bool { return b.Seq < first || b.Seq > last })
	_, _, err = (&compactor{slot: s}).compact(ctx, run{inputs: inputs})
	return err
}

// Thin is [Pack] for the whole log, which has the given number of commits, and keeps only the last of them.
func Thin(ctx context.Context, s *Slot, commits int) error {
	st, err := s.Read(ctx)
	if err != nil {
		return err
	}
	h := head{envelope: st.Folded, version: st.Version}
	log := newLayout(h, st.Blobs, nil).current.last()
	keep := make([]bool, commits)
	keep[commits-1] = true
	_, _, err = (&compactor{slot: s, head: h}).compact(ctx, run{segment: log, inputs: log.route, keep: keep})
	return err
}
