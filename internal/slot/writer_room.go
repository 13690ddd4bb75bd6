package slot

// A store does not say how much room it has, and the log never gives way. So a log that leaves no room for its own fold
// stops saving for good. The methods here keep it short enough for any store that holds four checkpoints: one is NAME,
// one is the checkpoint that the fold writes, and two are for the log. They are called with the mutex held.

// foldableLog returns the most bytes that the log may have in the store once a chunk of the given size has joined it.
//
// The past allows a longer log, although the world may have grown to any size. A new checkpoint that is no larger than
// the reserve takes the reserve's room. A larger one means that the store holds three reserves beside it, for NAME and the log.
func (w *Writer) foldableLog(chunk int64) int64 {
	const headers = 4 << 10 // by which two chunks that each hold the whole world exceed two checkpoints
	least := 2*max(int64(w.head.size), smallLog) + headers
	if !w.gaveWayAt.IsZero() {
		return least // If the store is still full, any chunk may cost a part of the reserve.
	}
	reserve := w.reserve - chunk // This chunk may be the first that does.
	return max(least, 3*reserve-w.head.stored)
}

// logCrowdsFold reports whether a fold should start now, so that the next chunks need not wait for it. The log is not empty.
func (w *Writer) logCrowdsFold() bool {
	stored := w.storedLog()
	likelyChunk := w.log[len(w.log)-1].stored
	return stored > w.foldableLog(0)/2 || stored+likelyChunk > w.foldableLog(likelyChunk)
}

// foldIsOverdue reports whether a chunk of the given size must wait for a fold. None waits once upkeep has reported a failure.
func (w *Writer) foldIsOverdue(chunk int64) bool {
	if len(w.log) == 0 || w.folds.err != nil {
		return false
	}
	farBehind := w.logWeight().size > 2*longestLog(w.head.size).size
	takesRoomOfFold := !w.end.LogElsewhere && w.storedLog()+chunk > w.foldableLog(chunk)
	return farBehind || takesRoomOfFold
}

func (w *Writer) storedLog() (size int64) {
	for _, c := range w.log {
		size += c.stored
	}
	return size
}

// sizeOfRange returns the size of a lineage's blobs whose numbers are from first to last.
func sizeOfRange(blobs []Blob, lineage, first, last uint64) (size int64) {
	for _, b := range blobs {
		if b.Lineage == lineage && first <= b.Seq && b.Seq <= last {
			size += b.Size
		}
	}
	return size
}
