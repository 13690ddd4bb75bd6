package binding

import (
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Keys numbers the prefabs of one lineage. A save never holds a world's own numbers, which depend on
// its catalogue. A prefab gets the next number when a snapshot first meets it, and keeps it.
type Keys struct {
	w        *storage.World
	saved    []string
	numbers  map[string]uint64
	remapper encoded.Remapper
}

// NewKeys continues a lineage that has the given keys.
func (b *Binding) NewKeys(saved []string) *Keys {
	k := &Keys{w: b.World, saved: slices.Clone(saved), numbers: map[string]uint64{}}
	for i, key := range saved {
		k.numbers[key] = uint64(i + 1)
	}
	k.remapper = encoded.Remapper{Kind: archive.Prefab, To: k.number}
	return k
}

// number returns the lineage's number for one of the world's.
func (k *Keys) number(prefab uint64) uint64 {
	if prefab > uint64(len(k.w.PrefabKeys)) {
		panic("persist: a component holds a Prefab of another world; look it up by key in this world")
	}
	key := k.w.PrefabKeys[prefab-1]
	n := k.numbers[key]
	if n == 0 {
		k.saved = append(k.saved, key)
		n = uint64(len(k.saved))
		k.numbers[key] = n
	}
	return n
}

// placeholders appends the lineage's number of each prefab that the catalogue lacks. Tools have no
// catalogue, so only the save can tell them.
func (k *Keys) placeholders(dst []archive.ID) []archive.ID {
	for i, key := range k.saved {
		if !k.w.PrefabDefined(k.w.Prefab(key)) {
			dst = append(dst, archive.ID(i+1))
		}
	}
	return dst
}

// Start is [Binding.Snapshot] for a new lineage: its keys are only those in use, sorted.
func (b *Binding) Start(limits archive.Limits) (*archive.Archive, *Keys, error) {
	b.World.Commands.Admit()
	return b.start(limits)
}

func (b *Binding) start(limits archive.Limits) (*archive.Archive, *Keys, error) {
	keys := b.NewKeys(nil)
	a, err := b.snapshot(keys, limits)
	if err == nil && !slices.IsSorted(a.Prefabs) {
		keys = b.NewKeys(sortKeys(slices.Clone(a.Prefabs)))
		a, err = b.snapshot(keys, limits)
	}
	return a, keys, err
}

// sortKeys sorts in place, and returns its argument. Every game links sort.Slice, and slices.Sort would add 24 KB of wasm.
func sortKeys(keys []string) []string {
	sort.Slice(keys, func(i, j int) bool { return keys[i] < keys[j] })
	return keys
}
