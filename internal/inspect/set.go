package inspect

import (
	"math/bits"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A set has a bit for each entity index. Bit 0, which is no entity's, stands for the resources.
type set []uint64

func newSet(indices int) set { return make(set, (indices+63)/64) }

func (s set) add(id archive.ID) { s[id.Index()/64] |= 1 << (id % 64) }

func (s set) remove(id archive.ID) { s[id.Index()/64] &^= 1 << (id % 64) }

func (s set) has(id archive.ID) bool { return s[id.Index()/64]>>(id%64)&1 != 0 }

func (s set) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// living returns the entities of a set by rising index, without sorting: an entity's place is the
// number of bits before its own. It clears the bits of the dead.
func (w *World) living(s set) []archive.ID {
	s.remove(0)
	usedBits := (w.indices()-1)%64 + 1 // of the last word
	s[len(s)-1] &= 1<<usedBits - 1
	for _, t := range w.Archive.Tables {
		if t.Role == archive.Free {
			for _, id := range t.IDs {
				s.remove(id)
			}
		}
	}
	before, total := make([]uint32, len(s)), 0
	for i, word := range s {
		before[i] = uint32(total)
		total += bits.OnesCount64(word)
	}
	ids := make([]archive.ID, total)
	for _, t := range w.Archive.Tables {
		if t.Role != archive.Component || total == 0 {
			continue
		}
		for _, id := range t.IDs {
			if s.has(id) {
				i := id.Index() / 64
				ids[int(before[i])+bits.OnesCount64(s[i]&(1<<(id%64)-1))] = id
			}
		}
	}
	return ids
}
