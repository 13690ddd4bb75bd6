package patch

import "math/bits"

const (
	minAlign  = 48      // a row that is shorter is only overwritten
	minMatch  = 16      // the bytes that a match must have, and that an entry of the index stands for
	minGain   = 3       // the words that a match must put right, to pay for its copy
	goodMatch = 128     // a match of this length ends the search
	minReach  = 256     // shifts this near to the present one are tried one by one from the first search on
	maxReach  = 1 << 13 // and shifts this near once many searches have failed
	maxBlocks = 1 << 16 // in the index
)

// A piece is bytes that are copied from one offset of a row, as it was, to another.
type piece struct{ from, to, length int }

// An aligner finds the pieces of a row that have shifted, as those after an insertion or removal have.
//
// It walks the new row, comparing each byte with the old one at the present shift, which starts as 0.
// Where bytes differ it looks for a better shift. Each search that fails makes the next one wait longer,
// so that a row with no shift costs few of them. Little is lost by waiting, since a match is extended
// backwards. Whatever the copies leave wrong is overwritten afterwards, so a poor choice costs only space.
type aligner struct {
	meter
	copies []piece // the result, in the order of their new offsets

	was, is []byte
	index   []uint32 // by hash, the offset plus 1 of a block of was; empty until it is needed
	stride  int      // the distance between those blocks
}

// A match is a stretch of the new row that the old one holds at its offset plus shift.
type match struct{ from, to, shift int }

// align fills copies. It returns the bounds of the bytes of is that may still be wrong after them.
func (a *aligner) align(was, is []byte) (from, to int) {
	a.copies = a.copies[:0]
	from = a.commonPrefix(was, is)
	if min(len(was), len(is))-from < minAlign {
		return from, len(is)
	}
	a.was, a.is = was, is
	a.index = a.index[:0]
	to = a.walk(from)
	a.was, a.is = nil, nil
	return from, to
}

// walk aligns the rows from their first difference on, and returns the offset from which they are equal.
func (a *aligner) walk(at int) (settled int) {
	present := match{from: at, to: at} // the last match that was taken
	misses := 0                        // how many times bytes have differed since then
	due := 0                           // the number of misses at which to search
	if len(a.was) == len(a.is) {
		due = 2 // most often one value has changed, and nothing has shifted
	}
	for at < len(a.is) {
		misses++
		next := at + minMatch
		if misses >= due {
			due = misses + 1 + misses/2
			found := a.search(at, present, misses)
			if a.gains(found, present.shift) {
				a.addCopy(present, found.from)
				present = found
				misses = 0
				due = 0
			}
			next = max(next, found.to)
		}
		settled = min(next, len(a.is))
		at = settled + a.equalAt(settled, present.shift)
	}
	a.addCopy(present, len(a.is))
	if present.shift != 0 {
		return len(a.is)
	}
	return settled
}

// equalAt returns how many bytes of the new row, from an offset on, are in the old one at a shift.
func (a *aligner) equalAt(at, shift int) int {
	if at+shift >= len(a.was) {
		return 0
	}
	return a.commonPrefix(a.was[at+shift:], a.is[at:])
}

// addCopy applies the shift of a match from its start up to an offset, as far as the old row reaches.
func (a *aligner) addCopy(m match, end int) {
	end = min(end, len(a.was)-m.shift)
	if m.shift != 0 && end > m.from {
		a.copies = append(a.copies, piece{from: m.from + m.shift, to: m.from, length: end - m.from})
	}
}

// search returns the match near an offset that reaches furthest at another shift than the present one.
// It is empty if there is none.
func (a *aligner) search(at int, present match, misses int) match {
	best := match{from: at, to: at, shift: present.shift}
	if at+minMatch > len(a.is) {
		return best
	}
	try := func(at, shift int) {
		if shift != present.shift {
			a.improve(&best, at, shift)
		}
	}
	try(at, len(a.was)-len(a.is)) // right after the last insertion or removal
	try(at, 0)

	// The index is of no use in a row that is nearly all zeros, where each block occurs many times.
	reach := min(minReach+8*misses, maxReach, len(a.was)/16)
	start := word(a.is, at)
	low := max(at+present.shift-reach, 0)
	high := min(at+present.shift+reach, len(a.was)-minMatch)
	for source := low; source <= high && best.to < len(a.is); source++ {
		if word(a.was, source) == start {
			try(at, source-at)
		}
	}
	a.spend(itemCost * reach)

	if best.to-at < goodMatch && misses > 2 {
		a.buildIndex()
		for i := at; i < at+a.stride && i+minMatch <= len(a.is); i++ {
			if entry := a.index[a.bucket(a.is, i)]; entry != 0 {
				try(i, int(entry-1)-i)
			}
		}
		a.spend(itemCost * a.stride)
	}
	if best.to > best.from {
		best.from -= a.commonSuffix(a.was[:best.from+best.shift], a.is[present.to:best.from])
	}
	return best
}

// improve replaces best if the match at an offset and shift reaches further.
func (a *aligner) improve(best *match, at, shift int) {
	// Looking first at the byte that ended the best match keeps the search short in bytes that repeat.
	probe := max(best.to, at+minMatch-1)
	if at+shift < 0 || probe >= len(a.is) || probe+shift >= len(a.was) || a.was[probe+shift] != a.is[probe] {
		return
	}
	if to := at + a.equalAt(at, shift); to > probe {
		*best = match{from: at, to: to, shift: shift}
	}
}

// gains reports whether a match is worth leaving the present shift for.
func (a *aligner) gains(m match, shift int) bool {
	at := m.from
	for range minGain {
		if at >= m.to {
			return false
		}
		if at+shift < len(a.was) {
			at += a.commonPrefix(a.was[at+shift:], a.is[at:m.to])
		}
		if at >= m.to {
			return false
		}
		at += 8
	}
	return true
}

func (a *aligner) buildIndex() {
	if len(a.index) > 0 {
		return
	}
	a.stride = max(minMatch, len(a.was)/maxBlocks)
	blocks := len(a.was) / a.stride
	a.index = resize(&a.meter, a.index, 2<<bits.Len(uint(blocks)))
	for at := 0; at+minMatch <= len(a.was); at += a.stride {
		a.index[a.bucket(a.was, at)] = uint32(at + 1)
		a.spend(2 * itemCost)
	}
}

// bucket returns the position in the index for the block of a row at an offset.
func (a *aligner) bucket(row []byte, at int) int {
	const odd = 0x9e3779b97f4a7c15
	hash := word(row, at) * odd
	hash = (hash ^ hash>>32 ^ word(row, at+8)) * odd
	return int((hash >> 32) * uint64(len(a.index)) >> 32)
}

// gather appends the bytes of a row that some copies read.
func (m *meter) gather(dst, row []byte, copies []piece) []byte {
	for _, c := range copies {
		dst = m.append(dst, row[c.from:c.from+c.length])
	}
	return dst
}

// scatter writes what gather has read to its new offsets.
func (m *meter) scatter(row, pieces []byte, copies []piece) {
	for _, c := range copies {
		m.copy(row[c.to:], pieces[:c.length])
		pieces = pieces[c.length:]
	}
}
