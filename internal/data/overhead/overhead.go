// Package overhead bounds the memory that a reader holds besides the file and its rows: schemas, tables,
// indexes and trees. One byte of a file can ask for a hundred of those.
//
// A reader makes one [Budget] for a file, and charges it wherever such memory grows with the input.
package overhead

import "github.com/cairn-ecs/cairn/internal/data/fault"

// A budget is a multiple of Limits.Bytes, plus enough that a small limit refuses no ordinary schemas.
const (
	multiple = 4
	floor    = 8 << 20
)

// These are the costs that several readers share, in bytes. They allow for the spare room in slices and maps.
const (
	Table   = 256 // without its columns
	Column  = 64
	Key     = 96 // a string in a list and in a map, without its text
	Lineage = 32 // in an envelope's list of earlier ones
)

// Schema returns the cost of parsing and keeping a schema.
func Schema(name, expr string) int {
	const perSchema, perType = 1024, 320
	types := 1
	for i := range len(expr) {
		switch expr[i] {
		case '*', '[', '{', ',':
			types++
		}
	}
	return perSchema + 4*len(name) + 3*len(expr) + perType*min(types, 1<<20)
}

// A Budget is the memory that is left. A nil Budget has no limit. It belongs to one goroutine.
type Budget struct {
	left  int64
	limit int
}

// New returns the budget for a value of Limits.Bytes, which must not be zero.
func New(limit int) *Budget {
	return &Budget{left: multiple*min(int64(limit), 1<<56) + floor, limit: limit}
}

// Check is Take on a new budget, for a reader that keeps its own count.
func Check(limit int, n int64) error {
	b := New(limit)
	b.left -= n
	return b.Err()
}

// Take charges n bytes, and returns Err. Call it before allocating.
func (b *Budget) Take(n int) error {
	b.Charge(n)
	return b.Err()
}

// TakeEach is Take for count items of the given size, whose product may not fit an int.
func (b *Budget) TakeEach(count, size int) error {
	if b != nil {
		b.left -= int64(count) * int64(size)
	}
	return b.Err()
}

// Charge is Take for code that cannot fail. Its caller must ask for Err before long.
func (b *Budget) Charge(n int) {
	if b != nil {
		b.left -= int64(n)
	}
}

// Release gives back n bytes that are no longer held. A budget that was overdrawn stays so.
func (b *Budget) Release(n int) {
	if b != nil && b.left >= 0 {
		b.left += int64(n)
	}
}

// Err returns an error of kind ErrLimit if more was charged than the budget allows.
func (b *Budget) Err() error {
	if b == nil || b.left >= 0 {
		return nil
	}
	return b.exceeded()
}

func (b *Budget) exceeded() error {
	return fault.New(fault.ErrLimit, "it needs more memory than is allowed by Limits.Bytes, which is %d; raise the limit if you trust the save", b.limit)
}

// Share returns one of n equal parts of what is left, for another goroutine. It charges nothing.
func (b *Budget) Share(n int) *Budget { return &Budget{left: b.left / int64(n), limit: b.limit} }

// Join charges what was used of the shares, which must be all n of them.
func (b *Budget) Join(shares []*Budget) {
	b.left = 0
	for _, share := range shares {
		b.left += share.left
	}
}
