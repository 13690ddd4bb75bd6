package archive

import (
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// checkIDs verifies what each [Role] says of its table's IDs.
func (a *Archive) checkIDs(env *Env) error {
	entities, commands := 0, 0
	for _, t := range a.Tables {
		switch t.Role {
		case Component, Free:
			entities += len(t.IDs)
		case Command:
			commands += len(t.IDs)
		default:
		}
	}
	if entities > env.Limits.Entities {
		return Exceeded("Entities", env.Limits.Entities)
	}
	indices, queue := newNumbers(1, entities), newNumbers(0, commands)
	var generations []uint32 // only the rows of sparse sets and relations need them
	var owners []int32       // 0 for the dead; otherwise the last table in which the index was seen, plus 1
	for i, t := range a.Tables {
		var err error
		switch t.Role {
		case Component, Free:
			err = checkAllocated(t, indices)
		case Sparse, Relation:
			if owners == nil {
				generations, owners = a.living(entities)
			}
			err = checkAttached(t, generations, owners, int32(i+2))
		case Resource:
			if len(t.IDs) != 1 || t.IDs[0] != 0 {
				err = fault.Corrupt("a resource has one row, with ID 0")
			}
		case Command:
			err = checkNumbered(t, queue, true)
		case PrefabState:
			err = checkNumbered(t, newNumbers(1, len(a.Prefabs)), false)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		env.Yield()
	}
	return nil
}

// numbers hands out each number of a range once.
type numbers struct {
	first uint64
	taken []bool
}

func newNumbers(first uint64, count int) numbers { return numbers{first, make([]bool, count)} }

func (n numbers) take(v uint64) bool {
	if v -= n.first; v >= uint64(len(n.taken)) || n.taken[v] {
		return false
	}
	n.taken[v] = true
	return true
}

func checkAllocated(t *Table, indices numbers) error {
	for _, id := range t.IDs {
		if !indices.take(uint64(id.Index())) {
			return fault.Corrupt("the index of entity %s occurs twice, or is not between 1 and %d", id, len(indices.taken))
		}
	}
	return nil
}

func (a *Archive) living(entities int) (generations []uint32, owners []int32) {
	generations, owners = make([]uint32, entities+1), make([]int32, entities+1)
	for _, t := range a.Tables {
		if t.Role == Component {
			for _, id := range t.IDs {
				generations[id.Index()], owners[id.Index()] = id.Generation(), 1
			}
		}
	}
	return generations, owners
}

func checkAttached(t *Table, generations []uint32, owners []int32, mark int32) error {
	for _, id := range t.IDs {
		i := id.Index()
		if uint64(i) >= uint64(len(owners)) || owners[i] == 0 || generations[i] != id.Generation() {
			return fault.Corrupt("entity %s is not alive", id)
		}
		if owners[i] == mark {
			return fault.Corrupt("entity %s occurs twice", id)
		}
		owners[i] = mark
	}
	return nil
}

func checkNumbered(t *Table, n numbers, rising bool) error {
	for i, id := range t.IDs {
		if !n.take(uint64(id)) || rising && i > 0 && id < t.IDs[i-1] {
			return fault.Corrupt("the row numbered %d occurs twice, out of order or out of range", uint64(id))
		}
	}
	return nil
}
