package convert

import (
	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// Names are what a type or a field is called, and what it was called before.
type Names struct {
	Now string
	Was []string
}

// Match returns, for each of wanted, the position in saved of what it loads from, or -1.
//
// A save lists every name of its release. So one that lacks a present name is from before the renaming,
// and there the earlier name means the renamed thing, even if something new has that name by now.
func Match(saved []string, wanted []Names) ([]int, error) {
	positions := make(map[string]int, len(saved))
	for at, name := range saved {
		positions[name] = at
	}
	origins := make([]int, len(wanted))
	takers := map[int]int{} // for a position in saved, the one in wanted that loads from it
	var lacking []int
	for i, w := range wanted {
		if at, ok := positions[w.Now]; ok {
			origins[i] = at
			takers[at] = i
		} else {
			origins[i] = -1
			lacking = append(lacking, i)
		}
	}
	for ; len(lacking) > 0; lacking = lacking[1:] {
		i := lacking[0]
		at := earlier(wanted[i], positions)
		if at < 0 {
			continue
		}
		if other, taken := takers[at]; taken {
			if wanted[other].Now != saved[at] {
				return nil, fault.New(fault.ErrSchema, "both %s and %s claim what is saved as %s; leave that earlier name to one, and fill the other in a migration", wanted[other].Now, wanted[i].Now, saved[at])
			}
			origins[other] = -1
			lacking = append(lacking, other)
		}
		origins[i] = at
		takers[at] = i
	}
	return origins, nil
}

// earlier returns the position of the first earlier name that was saved, or -1.
func earlier(names Names, positions map[string]int) int {
	for _, old := range names.Was {
		if at, ok := positions[old]; ok && old != names.Now {
			return at
		}
	}
	return -1
}
