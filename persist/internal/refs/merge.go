package refs

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Merger is a save that is ready to join a world. The world must not change before [Merger.Join].
type Merger struct {
	// IDs has the entity in the world for each one that is alive in the save, or that the caller mapped.
	IDs                  map[archive.ID]archive.ID
	Dangling, Impossible []Reference

	staged  *binding.Staged
	spawned []archive.ID
	spent   int
}

// NewMerger does all of merging that can fail, for an archive with the game's schemas. The saved entities
// that mapping pairs with living ones become those. It changes neither a nor the world.
func NewMerger(b *binding.Binding, a *archive.Archive, mapping map[archive.ID]archive.ID, loading *govalue.Loading) (*Merger, error) {
	if err := b.Admits(a); err != nil {
		return nil, err
	}
	r := newRenumbering(b, loading)
	taken := map[archive.ID]archive.ID{}
	for saved, live := range mapping {
		if saved == 0 || b.World.Find(storage.Entity(live)) == nil {
			continue
		}
		if storage.Entity(live).Transient() {
			return nil, fmt.Errorf("the mapping takes %s to a transient entity, which saved edges cannot lead to; map it to a saved one, or leave it out", saved)
		}
		if other := taken[live]; other != 0 {
			return nil, fmt.Errorf("the mapping takes both %s and %s to entity %s; give each its own", min(saved, other), max(saved, other), live)
		}
		r.ids[saved] = live
		taken[live] = saved
	}
	// The new entities keep their order by index, and with it the order of their relations.
	newcomers := slices.DeleteFunc(Entities(a), func(id archive.ID) bool { return r.ids[id] != 0 })
	ids := make([]archive.ID, len(newcomers))
	for i := range ids {
		ids[i] = b.Upcoming(i)
	}
	slices.SortFunc(ids, byIndex)
	for i, id := range newcomers {
		r.ids[id] = ids[i]
	}
	// Dead references stay distinct, as the keys of maps need, by taking generations of one spare index.
	spare := b.Upcoming(len(ids))
	r.outsider = func(n int) archive.ID { return spare + archive.ID(n)<<32 }
	if limit := loading.Limits.WithDefaults().Entities; int64(spare.Index()) > int64(limit)+1 {
		return nil, archive.Exceeded("Entities", limit)
	}
	a, cut := cutImpossible(b, a)
	part, err := r.arriving(b.InWorldPrefabs(a), func(id archive.ID) bool { return taken[r.ids[id]] != 0 })
	if err != nil {
		return nil, err
	}
	part = mendEdges(part, isRelation, func(id archive.ID) bool { return id != 0 && id.Index() != spare.Index() })
	if len(taken) > 0 {
		if ids := cyclesAfterMerge(b, part); ids != nil {
			return nil, fmt.Errorf("with this mapping, entity %s would be its own ancestor; change its parent first, or leave it out of the mapping", ids[0])
		}
	}
	m := &Merger{IDs: r.ids, Dangling: r.dangling, spawned: ids, spent: len(r.outsiders)}
	for _, ref := range cut {
		ref.Holder = r.ids[ref.Holder]
		m.Impossible = append(m.Impossible, ref)
	}
	m.staged, err = b.Stage(part, loading)
	return m, err
}

// arriving returns a renumbered copy of a, in which no table has both mapped entities and new ones.
func (r *renumbering) arriving(a *archive.Archive, mapped func(archive.ID) bool) (*archive.Archive, error) {
	part := &archive.Archive{}
	for _, t := range a.Tables {
		switch {
		case t.Role.OnEntities():
			part.Tables = append(part.Tables, pick(t, func(id archive.ID) bool { return !mapped(id) }), pick(t, mapped))
		case t.Role != archive.Free:
			part.Tables = append(part.Tables, t.Clone())
		}
	}
	part.Tables = slices.DeleteFunc(part.Tables, func(t *archive.Table) bool { return len(t.IDs) == 0 })
	for _, t := range part.Tables {
		if err := r.table(t); err != nil {
			return nil, err
		}
	}
	part.Prefabs = r.b.PrefabKeys()
	return part, nil
}

// Join adds the save to the world. It cannot fail.
func (m *Merger) Join() { m.staged.Add(m.spawned, m.spent) }
