package binding

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// PrefabKeys returns the keys by which the world numbers its prefabs, as of now.
func (b *Binding) PrefabKeys() []string {
	if owner := b.World.PrefabOwner; owner != nil {
		b.World.PrefabKeys = owner.PrefabKeys
	}
	return slices.Clip(b.World.PrefabKeys)
}

// InWorldPrefabs returns a copy of a whose references to prefabs are the world's own numbers. It has
// its own list of tables, and shares those that need no change.
func (b *Binding) InWorldPrefabs(a *archive.Archive) *archive.Archive {
	w := b.World
	out := *a
	keys := b.PrefabKeys()
	out.Tables = slices.Clone(a.Tables)
	if len(a.Prefabs) > len(keys) || !slices.Equal(a.Prefabs, keys[:len(a.Prefabs)]) {
		prefabs := encoded.Remapper{Kind: archive.Prefab, To: func(n uint64) uint64 { return uint64(w.Prefab(a.Prefabs[n-1])) }}
		for i, t := range out.Tables {
			out.Tables[i] = renumbered(t, &prefabs)
		}
	}
	out.Prefabs = b.PrefabKeys()
	return &out
}

// renumbered returns t, or a copy in which references to prefabs have been remapped.
func renumbered(t *archive.Table, prefabs *encoded.Remapper) *archive.Table {
	holds := func(c archive.Column) bool { return c.Schema.Type.Holds(archive.Prefab) }
	if t.Role != archive.PrefabState && !slices.ContainsFunc(t.Columns, holds) {
		return t
	}
	t = t.Clone()
	for i := range t.Columns {
		prefabs.Column(&t.Columns[i], len(t.IDs))
	}
	if t.Role == archive.PrefabState {
		for i, id := range t.IDs {
			t.IDs[i] = archive.ID(prefabs.To(uint64(id)))
		}
	}
	return t
}

// prefabsInUse returns the keys of the prefabs that a refers to, sorted.
func (b *Binding) prefabsInUse(a *archive.Archive) []string {
	used := make([]bool, len(a.Prefabs))
	visit := encoded.Remapper{Kind: archive.Prefab, To: func(n uint64) uint64 {
		used[n-1] = true
		return n
	}}
	for _, t := range a.Tables {
		if t.Role == archive.PrefabState && t.Columns[0].Schema.Name == b.World.MissingPrefabs.Name {
			continue
		}
		for i := range t.Columns {
			visit.Column(&t.Columns[i], len(t.IDs))
		}
		if t.Role == archive.PrefabState {
			for _, id := range t.IDs {
				visit.To(uint64(id))
			}
		}
	}
	var keys []string
	for i, key := range a.Prefabs {
		if used[i] {
			keys = append(keys, key)
		}
	}
	return sortKeys(keys)
}

// CompactPrefabs leaves a with only the keys that it uses, sorted.
func (b *Binding) CompactPrefabs(a *archive.Archive) {
	keys := b.prefabsInUse(a)
	prefabs := encoded.Remapper{Kind: archive.Prefab, To: func(n uint64) uint64 {
		i, _ := slices.BinarySearch(keys, a.Prefabs[n-1])
		return uint64(i + 1)
	}}
	for i, t := range a.Tables {
		a.Tables[i] = renumbered(t, &prefabs)
	}
	a.Prefabs = keys
}

// MissingPrefabs returns the keys that a uses and the game's catalogue has no template for, sorted.
func (b *Binding) MissingPrefabs(a *archive.Archive) []string {
	defined := func(key string) bool { return b.World.PrefabDefined(b.World.Prefab(key)) }
	if !slices.ContainsFunc(a.Prefabs, func(key string) bool { return !defined(key) }) {
		return nil
	}
	return append([]string(nil), slices.DeleteFunc(b.prefabsInUse(a), defined)...)
}
