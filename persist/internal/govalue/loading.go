package govalue

import (
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A row can be far smaller than its Go value: a nil slice is one byte and takes 24, and a field that is not
// saved is no bytes at all. So the memory of a world's values is bounded apart from its rows, at this
// multiple of Limits.Bytes, but at no less than the floor. The bytes of strings are not counted, since
// the rows bound them.
const (
	memoryMultiple = 4
	memoryFloor    = 16 << 20
)

// CheckMemory returns an error if values that take n bytes are more than the limits allow.
func CheckMemory(n int64, limits archive.Limits) error {
	if n <= memoryFloor {
		return nil
	}
	limit := limits.WithDefaults().Bytes
	if n/memoryMultiple <= int64(limit) {
		return nil
	}
	return fault.New(fault.ErrLimit, "as Go values it takes more than %d times Limits.Bytes, which is %d; raise the limit if you trust the save", memoryMultiple, limit)
}

// Memory returns what n values of the plan's type take side by side. It stops short of overflowing.
func (p *Plan) Memory(n int) int64 {
	const most = 1 << 56
	if p.size >= 1<<20 && int64(n) > most/int64(p.size) {
		return most
	}
	return int64(n) * int64(p.size)
}

// mapMemory returns about what a map of the plan's type takes with n entries. Go keeps them in groups of
// eight that are about half full, and holds a large key or element by a pointer.
func (p *Plan) mapMemory(n int) int64 {
	const header, largestInline, pointer = 48, 128, 8
	if n == 0 {
		return header
	}
	slots := int64(8)
	if n > 8 {
		slots = 2 * int64(n)
	}
	total := header + slots
	for _, part := range [...]*Plan{p.Key, p.Elem} {
		if part.size > largestInline {
			total += slots*pointer + part.Memory(n)
		} else {
			total += slots * int64(part.size)
		}
	}
	return total
}

// A Loading is what the decoders of one load share.
type Loading struct {
	Limits archive.Limits
	// Salvage means that a value which its own unmarshaler or encoding refuses loads as zero.
	Salvage bool
	// Rejected has the refusal for each row in which that was done.
	Rejected []error
}

// Reject notes a row that was salvaged, and returns about the memory that the note takes.
func (l *Loading) Reject(err error) int64 {
	l.Rejected = append(l.Rejected, err)
	return 512
}
