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
	indices := newNumbers(1, entities)
	queue := newNumbers(0, commands)
	var living []occupant // It is made only if a sparse set or a relation needs it.
	for i, t := range a.Tables {
		var err error
		switch t.Role {
		case Component, Free:
			err = checkAllocated(t, indices)
		case Sparse, Relation:
			if living == nil {
				living = a.occupants(entities)
			}
			err = checkAttached(t, living, int32(i+1))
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
	i := v - n.first // A number below the first wraps around, and is out of range too.
	if i >= uint64(len(n.taken)) || n.taken[i] {
		return false
	}
	n.taken[i] = true
	return true
}

func checkAllocated(t *Table, indices numbers) error {
	// This is numbers.take written out, since it runs for every entity of every load.
	taken := indices.taken
	for _, id := range t.IDs {
		i := uint(id.Index()) - 1
		if i >= uint(len(taken)) || taken[i] {
			return fault.Corrupt("the index of entity %s occurs twice, or is not between 1 and %d", id, len(taken))
		}
		taken[i] = true
	}
	return nil
}

// An occupant is the entity at one index.
type occupant struct {
	alive      bool
	generation uint32
	lastTable  int32 // the last sparse set or relation that had a row for it, counted from 1
}

// occupants returns the entities by index. The component tables must have been checked.
func (a *Archive) occupants(entities int) []occupant {
	living := make([]occupant, entities+1)
	for _, t := range a.Tables {
		if t.Role == Component {
			for _, id := range t.IDs {
				living[id.Index()] = occupant{alive: true, generation: id.Generation()}
			}
		}
	}
	return living
}

func checkAttached(t *Table, living []occupant, table int32) error {
	for _, id := range t.IDs {
		i := id.Index()
		if uint64(i) >= uint64(len(living)) || !living[i].alive || living[i].generation != id.Generation() {
			return fault.Corrupt("entity %s is not alive", id)
		}
		if living[i].lastTable == table {
			return fault.Corrupt("entity %s occurs twice", id)
		}
		living[i].lastTable = table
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
