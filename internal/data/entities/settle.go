package entities

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// settle sorts an archive whose entities were added or removed freely, mends its allocator, and
// validates it. An index that is in use leaves the free list. One that is neither in use nor free
// joins it, to be used last, in a generation above that of any reference to it: such references stay
// dead, and edges to it are removed. Edges are sorted. An archive that a world gave does not change.
// The indices up to top are known to have been handed out.
func settle(a *archive.Archive, env archive.Env, top uint32) error {
	a.Sort()
	var free *archive.Table
	listed := 0
	for _, t := range a.Tables {
		if t.Role == archive.Free {
			free = t
		} else if t.Role != archive.Component {
			continue
		}
		listed += len(t.IDs)
		for _, id := range t.IDs {
			top = max(top, id.Index())
		}
	}
	if err := quota.CheckIndex(new(env.Limits.WithDefaults()), uint64(top)); err != nil {
		return err
	}
	if gaps := int(top) - listed; gaps > maxGaps && gaps/64 > listed {
		return fault.New(fault.ErrLimit, "its %d entities have indices up to %d; number them closer together", listed, top)
	}
	if free == nil {
		free = &archive.Table{Role: archive.Free}
		a.Tables = append(a.Tables, free)
	}
	gaps := mendFree(a, free, top)
	a.Sort()
	if err := a.Validate(env); err != nil {
		return err
	}
	outliveReferences(a, free.IDs[:gaps])
	return mendRelations(a, free.IDs[:gaps], env)
}

// maxGaps is how many unused indices even a tiny file may imply, since each takes memory.
const maxGaps = 1 << 20

// mendFree returns how many indices it put at the start of the free list, highest first.
func mendFree(a *archive.Archive, free *archive.Table, top uint32) int {
	used := make([]bool, int(top)+1)
	for _, t := range a.Tables {
		if t.Role == archive.Component {
			for _, id := range t.IDs {
				used[id.Index()] = true
			}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(free.IDs), func(id archive.ID) bool { return used[id.Index()] })
	for _, id := range kept {
		used[id.Index()] = true
	}
	var gaps []archive.ID
	for i := top; i > 0; i-- {
		if !used[i] {
			gaps = append(gaps, archive.NewID(i, 0))
		}
	}
	free.IDs = slices.Concat(gaps, kept)
	return len(gaps)
}

func findGap(gaps []archive.ID, id archive.ID) (int, bool) {
	return slices.BinarySearchFunc(gaps, id, func(g, id archive.ID) int { return cmp.Compare(id.Index(), g.Index()) })
}

func outliveReferences(a *archive.Archive, gaps []archive.ID) {
	if len(gaps) == 0 {
		return
	}
	visit := encoded.Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 {
		id := archive.ID(ref)
		if i, found := findGap(gaps, id); found && gaps[i].Generation() <= id.Generation() {
			gaps[i] = archive.NewID(id.Index(), id.Generation()+1)
		}
		return ref
	}}
	for _, t := range a.Tables {
		for i := range t.Columns {
			visit.Column(&t.Columns[i], len(t.IDs))
		}
	}
}
