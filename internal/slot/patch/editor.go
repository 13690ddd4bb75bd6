package patch

import (
	"math/bits"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// An Editor writes the edit that turns one string of bytes into another. The zero value is ready for
// use, and keeps its working memory from one edit to the next.
type Editor struct {
	aligner
	sum     uint64 // what the edits add to the digest
	cost    int    // of applying the edits, beside their own bytes
	row     []byte // a copy of the row at hand
	pieces  []byte // working memory for rearrange
	largest int    // the longest row that needed working memory since the last trim
}

// Append appends the edit that [ApplyEdit] needs to make now from old. It changes neither. For equal
// bytes the edit is empty.
func (e *Editor) Append(dst, old, now []byte) []byte { return e.editCopy(dst, 0, old, now, false) }

// trim lets go of working memory that is far larger than was needed lately.
func (e *Editor) trim() {
	if max(cap(e.row), cap(e.pieces)) > 4*e.largest+step {
		e.row = nil
		e.pieces = nil
	}
	e.largest = 0
}

// editInPlace appends the edit of a row that keeps its length, and makes it in was and in the digest.
// The edit is empty if the row is unchanged. skip is the number of rows since the last edit.
func (e *Editor) editInPlace(dst []byte, skip int, was, is []byte, key uint64) []byte {
	from, to := e.align(was, is)
	if from == len(is) {
		return dst
	}
	dst = e.appendLayout(dst, skip, len(e.copies) > 0, len(is))
	if len(e.copies) > 0 {
		e.largest = max(e.largest, len(is))
		e.sum -= e.hashCopies(was, key)
		e.pieces = e.gather(e.pieces[:0], was, e.copies)
		e.scatter(was, e.pieces, e.copies)
		e.sum += e.hashCopies(was, key)
	}
	dst = e.appendRuns(dst, &overwrite{was: was, is: is, key: key}, from, to)
	return append(dst, 0)
}

// hashCopies returns the terms of the words of a row that the copies write to.
func (e *Editor) hashCopies(row []byte, key uint64) (sum uint64) {
	done := 0
	for _, c := range e.copies {
		from := max(c.to&^7, done)
		done = min((c.to+c.length+7)&^7, len(row))
		sum += e.hashFrom(row[:done], from, key)
	}
	return sum
}

// editCopy appends the edit of a row, and changes neither the row nor the digest. If sized, the player
// has given the row its length already.
func (e *Editor) editCopy(dst []byte, skip int, was, is []byte, sized bool) []byte {
	from, to := e.align(was, is)
	resized := len(was) != len(is) && !sized
	if from == len(is) && !resized {
		return dst
	}
	dst = e.appendLayout(dst, skip, resized || len(e.copies) > 0, len(is))

	// Do to a copy what the player will do, to learn which bytes are then still wrong.
	e.largest = max(e.largest, len(is))
	e.row = e.append(e.row[:0], was[:min(len(was), len(is))])
	e.row = resize(&e.meter, e.row, len(is))
	for _, c := range e.copies {
		e.copy(e.row[c.to:], was[c.from:c.from+c.length])
	}
	sum := e.sum
	dst = e.appendRuns(dst, &overwrite{was: e.row, is: is}, from, to)
	e.sum = sum
	return append(dst, 0)
}

// appendLayout starts the edit of a row: which row it is, and if reshaped, its length and copies.
func (e *Editor) appendLayout(dst []byte, skip int, reshaped bool, length int) []byte {
	e.cost += itemCost
	if !reshaped {
		return wire.AppendInt(dst, 2*skip+1)
	}
	dst = wire.AppendInt(dst, 2*skip+2)
	dst = wire.AppendInt(dst, length)
	dst = wire.AppendInt(dst, len(e.copies))
	done := 0
	for _, c := range e.copies {
		dst = wire.AppendInt(dst, c.length)
		dst = wire.AppendInt(dst, c.to-done)
		dst = wire.AppendInt(dst, c.from)
		done = c.to + c.length
		e.cost += 2*c.length + itemCost
	}
	return dst
}

// An overwrite is two strings of bytes with the same length, of which was is being made equal to is.
type overwrite struct {
	was, is []byte
	key     uint64 // in the digest
	done    int    // the offset at which the last run ended
}

// appendRuns appends a run for each stretch of bytes that differ between two offsets, and copies it
// to o.was. A run ends at a word that is unchanged, since that pays for starting another.
func (e *Editor) appendRuns(dst []byte, o *overwrite, from, to int) []byte {
	for from < to {
		// Equal bytes are skipped in steps. A run may reach past the step, but is no longer than one.
		end := min(from+step, to)
		first := from + mismatch(o.was[from:end], o.is[from:end])
		if first == end {
			e.spend(end - from)
			from = end
			continue
		}
		last, sum := o.copyRun(first, min(first+step, to))
		e.sum += sum
		e.cost += itemCost
		if room := len(dst) + last - first + 2*maxVarint; room > cap(dst) {
			dst = reserve(&e.meter, dst, room)
		}
		dst = wire.AppendInt(dst, last-first)
		dst = wire.AppendInt(dst, first-o.done)
		dst = append(dst, o.is[first:last]...)
		o.done = last
		e.spend(last - from + 4*itemCost)
		from = last
	}
	return dst
}

const maxVarint = 10

// copyRun copies from the byte at first, which differs, until a word is equal or limit is reached. It
// returns the offset after the last byte that differed, and the change to the digest. It changes no
// byte outside those bounds, even in the same word.
func (o *overwrite) copyRun(first, limit int) (last int, sum uint64) {
	was, is := o.was, o.is
	at := first &^ 7
	key := wordKey(o.key, at)
	mask := ^uint64(0) << (8 * uint(first-at)) // the bytes of this word that may change
	var lastChange uint64
	for ; at+8 <= limit; at += 8 {
		old := word(was, at)
		change := (old ^ word(is, at)) & mask
		if change == 0 {
			return at - bits.LeadingZeros64(lastChange)/8, sum
		}
		setWord(was, at, old^change)
		sum += term(old^change, key) - term(old, key)
		key += keyStep
		mask = ^uint64(0)
		lastChange = change
	}

	// Fewer than 8 bytes are left before the limit.
	last = at - bits.LeadingZeros64(lastChange)/8
	if at == limit {
		return last, sum
	}
	tail := was[at:min(at+8, len(was))]
	sum -= hashWords(tail, key)
	for i := max(at, first); i < limit; i++ {
		if was[i] != is[i] {
			was[i] = is[i]
			last = i + 1
		}
	}
	return last, sum + hashWords(tail, key)
}
