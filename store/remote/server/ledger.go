package server

import "sync"

// A usage is an amount of a player's room.
type usage struct{ bytes, blobs int64 }

func (u usage) plus(v usage) usage  { return usage{u.bytes + v.bytes, u.blobs + v.blobs} }
func (u usage) minus(v usage) usage { return usage{u.bytes - v.bytes, u.blobs - v.blobs} }

// within reports whether u is no more than limit, in both bytes and blobs.
func (u usage) within(limit usage) bool { return u.bytes <= limit.bytes && u.blobs <= limit.blobs }

// A ledger spares most puts a listing of the player's blobs. It counts each put since the last listing as a
// new blob, and ignores deletions. So unless another server writes too, it never has less than the store does.
type ledger struct {
	mu      sync.Mutex
	pending usage // This is the sum of the puts under way.
	ended   usage // This is the sum of all puts that have ended, in success or not.

	hasListing  bool
	listed      usage // This is what the last listing found.
	endedBefore usage // This is what had ended before that listing began, and so is part of it.
}

// An entry is a put under way, with the state of the ledger when it began.
type entry struct {
	size usage
	// earlier is the sum of the puts that were under way then. Those that begin later count this one.
	earlier usage
	ended   usage

	hasListing bool
	listed     usage
	// unlisted is all that may have been added since the listing, this put included.
	unlisted usage
}

// begin enters a put of size bytes.
func (l *ledger) begin(size int64) entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := entry{size: usage{size, 1}, earlier: l.pending, ended: l.ended, hasListing: l.hasListing, listed: l.listed}
	l.pending = l.pending.plus(e.size)
	e.unlisted = l.ended.minus(l.endedBefore).plus(l.pending)
	return e
}

// noteListing records what a listing found that was made after e began.
func (l *ledger) noteListing(e entry, found usage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hasListing = true
	l.listed = found
	l.endedBefore = e.ended
}

func (l *ledger) end(e entry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pending = l.pending.minus(e.size)
	l.ended = l.ended.plus(e.size)
}
