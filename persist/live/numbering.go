package live

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// firstTransient is the index that transient entities count from in a world.
const firstTransient = 1 << 31

// A numbering is the index that transient entities count from in a frame.
type numbering uint32

// roomFor returns a numbering that lies past so many saved indices. It is a round number, and stays as long as it can,
// so that a page keeps its selection from one frame to the next.
func (n numbering) roomFor(saved int) numbering {
	if n > 0 && saved <= int(n) {
		return n
	}
	for power := 1000; ; power *= 10 {
		for _, digit := range []int{1, 2, 5} {
			if digit*power >= saved+saved/4 {
				return numbering(digit * power)
			}
		}
	}
}

// shown returns the id that an entity has in a frame.
func (n numbering) shown(e uint64) uint64 {
	if !storage.Entity(e).Transient() {
		return e
	}
	return e - firstTransient + uint64(n)
}

// actual is the reverse of shown. It returns false for an id that no entity can be shown under.
func (n numbering) actual(id uint64) (uint64, bool) {
	index := archive.ID(id).Index()
	if index <= uint32(n) {
		return id, true
	}
	if index-uint32(n) >= firstTransient {
		return 0, false
	}
	return id - uint64(n) + firstTransient, true
}
