package slot

import (
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Keeping says how long a lineage stays once it has been replaced.
type Keeping int

const (
	// Turnover lets it go when enough later ones have been replaced.
	Turnover Keeping = iota
	// Guarded keeps its last state apart from that turnover, while it is among the newest few that are guarded.
	Guarded
	// Pinned keeps all of it until the slot is deleted.
	Pinned
)

const (
	maxGuarded = 3
	// Remembered is how many lineages an envelope names after their blobs are gone, in case a fenced
	// writer still adds a chunk to one.
	Remembered = 8
)

// A Generation is a lineage that was replaced.
type Generation struct {
	Lineage uint64
	Keeping Keeping
}

// Generations returns the lineages that a checkpoint replaced, oldest first.
//
// Format 1 has no flag for a guarded lineage. So that is listed as pinned, and followed by its complement, which
// names no blob. Release 1 keeps it for good.
func Generations(e *archive.Envelope) []Generation {
	var list []Generation
	for _, old := range e.Earlier {
		last := len(list) - 1
		switch {
		case last >= 0 && list[last] == Generation{^old.Lineage, Pinned}:
			list[last].Keeping = Guarded
		case old.Pinned:
			list = append(list, Generation{old.Lineage, Pinned})
		default:
			list = append(list, Generation{old.Lineage, Turnover})
		}
	}
	return list
}

// listEarlier is the reverse of [Generations], except that only the newest stay guarded.
func listEarlier(generations []Generation) []archive.Earlier {
	var newestFirst []archive.Earlier
	guarded := 0
	for _, g := range slices.Backward(generations) {
		pinned := g.Keeping == Pinned
		if g.Keeping == Guarded && guarded < maxGuarded {
			guarded++
			pinned = true
			newestFirst = append(newestFirst, archive.Earlier{Lineage: ^g.Lineage})
		}
		newestFirst = append(newestFirst, archive.Earlier{Lineage: g.Lineage, Pinned: pinned})
	}
	slices.Reverse(newestFirst)
	return newestFirst
}

// namesLineage reports whether a checkpoint is of a lineage, or replaced it.
func namesLineage(e *archive.Envelope, lineage uint64) bool {
	return e.Lineage == lineage || slices.ContainsFunc(e.Earlier, func(old archive.Earlier) bool { return old.Lineage == lineage })
}

// kept returns where NAME goes when it is replaced.
func (st *State) kept(slot string) Blob {
	if st.Archive != nil && !st.Edited && st.sound {
		return Blob{Slot: slot, Lineage: st.Folded.Lineage, Seq: st.Folded.Seq}
	}
	// These bytes may not be what their envelope says, and must not take the place of any that are.
	if st.data == nil {
		return Blob{Slot: slot, Lineage: xxhash.Sum64String(string(st.Version))}
	}
	return Blob{Slot: slot, Lineage: xxhash.Sum64(st.data)}
}

// Identity tells one save from another under the same name. Folds and later commits do not change it.
func (st *State) Identity() uint64 {
	if st.Folded.Lineage != 0 {
		return st.Folded.Lineage
	}
	return xxhash.Sum64String(string(st.Version))
}

// successor returns the envelope of a new lineage that replaces all that the slot holds.
func (st *State) successor(lineage uint64, keeping Keeping) archive.Envelope {
	next := archive.Envelope{Lineage: lineage, Hash: lineage}
	if st.Fresh() {
		return next
	}
	stored := map[uint64]bool{}
	for _, b := range st.Blobs {
		stored[b.Lineage] = true
	}
	var retired []Generation
	named := map[uint64]bool{}
	retire := func(lineage uint64, keeping Keeping) {
		if !named[lineage] {
			retired = append(retired, Generation{lineage, keeping})
		}
		named[lineage] = true
	}

	earlier := Generations(&st.Folded)
	for i, g := range earlier {
		if i >= len(earlier)-Remembered || stored[g.Lineage] {
			retire(g.Lineage, g.Keeping)
		}
	}
	was := st.Folded.Lineage
	copied := st.kept("").Lineage // It differs if NAME is edited or damaged.
	for _, b := range st.Blobs {
		if b.Lineage != copied && b.Lineage != was {
			// Only the envelope that named a lineage knew whether it was pinned.
			retire(b.Lineage, Pinned)
		}
	}
	if was != 0 || stored[0] {
		retire(was, keeping)
	}
	if st.Version != "" {
		retire(copied, keeping)
	}
	next.Earlier = listEarlier(retired)
	return next
}

// NewLineage returns a random lineage.
func NewLineage() uint64 { return randomID() }

// randomID is never 0. The runtime seeds the generator from the operating system.
func randomID() uint64 { return max(rand.Uint64(), 1) }
