package convert

import (
	"slices"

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
	origins := make([]int, len(wanted))
	var lacking []int
	for i, w := range wanted {
		if origins[i] = slices.Index(saved, w.Now); origins[i] < 0 {
			lacking = append(lacking, i)
		}
	}
	for ; len(lacking) > 0; lacking = lacking[1:] {
		w := wanted[lacking[0]]
		first := slices.IndexFunc(w.Was, func(old string) bool { return old != w.Now && slices.Contains(saved, old) })
		if first < 0 {
			continue
		}
		old := w.Was[first]
		at := slices.Index(saved, old)
		if other := slices.Index(origins, at); other >= 0 {
			if wanted[other].Now != old {
				return nil, fault.New(fault.ErrSchema, "both %s and %s claim what is saved as %s; leave that earlier name to one, and fill the other in a migration", wanted[other].Now, w.Now, old)
			}
			origins[other], lacking = -1, append(lacking, other)
		}
		origins[lacking[0]] = at
	}
	return origins, nil
}
