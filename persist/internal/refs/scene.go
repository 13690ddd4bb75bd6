package refs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// parent is the relation that a child has to its parent.
const parent = storage.ParentName

// Scene returns the roots and their descendants as an archive, and the ID there of each entity that it
// holds or refers to. Those that it holds are numbered from 1, in the order of their indices.
func Scene(b *binding.Binding, roots []archive.ID, limits archive.Limits) (*archive.Archive, map[archive.ID]archive.ID, error) {
	for _, root := range roots {
		if b.World.Find(storage.Entity(root)) == nil {
			return nil, nil, fmt.Errorf("entity %s is not alive, so it cannot be in a scene", root)
		}
	}
	whole, err := b.Snapshot(b.NewKeys(b.PrefabKeys()), limits)
	if err != nil {
		return nil, nil, err
	}
	r := newRenumbering(b, &govalue.Loading{Limits: limits})
	members := family(whole, roots)
	for i, id := range members {
		r.ids[id] = archive.ID(i + 1)
	}
	r.outsider = func(n int) archive.ID { return archive.ID(len(members) + 1 + n) }
	a := &archive.Archive{Tick: whole.Tick, Scene: true, Prefabs: whole.Prefabs}
	a.Schemas = slices.DeleteFunc(slices.Clone(whole.Schemas), func(s *archive.Schema) bool { return !s.Role.OnEntities() })
	for _, t := range whole.Tables {
		if !t.Role.OnEntities() {
			continue
		}
		picked := pick(t, func(id archive.ID) bool { return r.ids[id] != 0 })
		if len(picked.IDs) == 0 {
			continue
		}
		if err := r.table(picked); err != nil {
			return nil, nil, err
		}
		a.Tables = append(a.Tables, picked)
	}
	free := &archive.Table{Role: archive.Free}
	for n := len(r.outsiders) - 1; n >= 0; n-- {
		free.IDs = append(free.IDs, archive.NewID(r.outsider(n).Index(), 1))
	}
	a.Tables = append(a.Tables, free)
	a.Prefabs = b.PrefabKeys()
	b.CompactPrefabs(a)
	// Edges that leave the scene are kept, since a merge may map their targets.
	a = mendEdges(a, isRelation, func(archive.ID) bool { return true })
	maps.Copy(r.ids, r.outsiders)
	return a, r.ids, nil
}

// family returns the roots and their descendants, once each, in the order of their indices.
func family(a *archive.Archive, roots []archive.ID) []archive.ID {
	children := map[archive.ID][]archive.ID{}
	for _, t := range a.Tables {
		if t.Role == archive.Relation && t.Columns[0].Schema.Name == parent {
			for row, child := range t.IDs {
				target := entities.Edge(t.Columns[0].Row(row)).Target()
				children[target] = append(children[target], child)
			}
		}
	}
	members := slices.Clone(roots)
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i]]...)
		delete(children, members[i])
	}
	slices.SortFunc(members, byIndex)
	return slices.Compact(members)
}
