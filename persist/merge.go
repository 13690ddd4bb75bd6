package persist

import (
	"context"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
	"github.com/cairn-ecs/cairn/persist/internal/refs"
	"github.com/cairn-ecs/cairn/store"
)

// Merge adds a save or a scene, including its log, to the world. Its entities get new IDs, which
// [Report.Entities] gives, and every reference to them follows. Its queued commands go behind the
// world's. The world keeps its tick, resources and prefab state. Merge writes nothing, and on failure
// leaves the world as it was.
func Merge(ctx context.Context, w *ecs.World, s store.Store, name string, opts ...Option) (Report, error) {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return Report{}, failed("merge", name, err)
	}
	st, recovery, err := c.recoverExisting(ctx)
	if err != nil {
		return Report{}, failed("merge", name, err)
	}
	report, err := c.merge(b, st.Archive)
	if err != nil {
		return Report{}, failed("merge", name, err)
	}
	report.Recovery = recovery
	return report, nil
}

func (c *config) merge(b *binding.Binding, a *archive.Archive) (Report, error) {
	if err := c.checkGame(b, a); err != nil {
		return Report{}, err
	}
	options := c.loading()
	a, journal, err := evolve.ApplyToPart(b, a, options, func(role archive.Role) bool {
		return role != archive.PrefabState && (role != archive.Resource || c.mergeResources)
	})
	if err != nil {
		return Report{}, err
	}
	// In a browser the game may have run until now. From here on, nothing waits.
	if b.World.Busy() {
		return Report{}, errBusy
	}
	m, err := refs.NewMerger(b, a, c.mapping, options.Loading)
	if err != nil {
		return Report{}, err
	}
	report := newReport(b, a, journal, m.Dangling, m.Impossible)
	report.Entities = entityMap(m.IDs)
	report.Rejected = options.Loading.Rejected
	m.Join()
	return report, nil
}

func entityMap(ids map[archive.ID]archive.ID) map[ecs.Entity]ecs.Entity {
	m := make(map[ecs.Entity]ecs.Entity, len(ids))
	for from, to := range ids {
		m[binding.Entity(from)] = binding.Entity(to)
	}
	return m
}

// MergeResources makes [Merge] take the save's resources in place of the world's. Those that it lacks stay.
func MergeResources() Option { return option(func(c *config) { c.mergeResources = true }) }

// WithMapping tells [Merge] that some entities of the save are ones that the world has already. No
// entity is spawned for them, their saved components and relations are set on the living ones, and
// references follow. A key may be an entity that a scene only refers to. An entry whose value is not
// alive is ignored, so the [Report.Entities] of an earlier merge can be given as it is. A transient one is an error.
func WithMapping(savedToLive map[ecs.Entity]ecs.Entity) Option {
	mapping := make(map[archive.ID]archive.ID, len(savedToLive))
	for saved, live := range savedToLive {
		mapping[binding.ID(saved)] = binding.ID(live)
	}
	return option(func(c *config) { c.mapping = mapping })
}

// Remap declares a hook for the entities that a T hides from its schema, inside a marshaler or an
// [Encoding]. [Merge] and [SaveScene] call it for each T at any depth, and it replaces each hidden
// entity e with to(e). It must leave alone those that the schema shows, which have been replaced already.
func Remap[T any](w *ecs.World, hook func(v *T, to func(ecs.Entity) ecs.Entity)) {
	binding.Reshape(w, reflect.TypeFor[T](), func(rule *govalue.Rule) {
		rule.Remap = func(v raw.Pointer, to func(storage.Entity) storage.Entity) {
			hook(raw.As[T](v), func(e ecs.Entity) ecs.Entity { return binding.Entity(to(storage.Entity(binding.ID(e)))) })
		}
	})
}

// SaveScene is [Save] for the given entities and their descendants, without resources, commands or
// prefab state. The scene numbers its entities from 1. The result gives the ID there of each entity that
// it holds or refers to; references to those that it does not hold are dead, unless [WithMapping] joins them.
func SaveScene(ctx context.Context, w *ecs.World, s store.Store, name string, roots []ecs.Entity, opts ...Option) (map[ecs.Entity]ecs.Entity, error) {
	c, b, err := begin(w, s, name, opts)
	if err != nil {
		return nil, failed("save scene", name, err)
	}
	ids := make([]archive.ID, len(roots))
	for i, root := range roots {
		ids[i] = binding.ID(root)
	}
	var inScene map[archive.ID]archive.ID
	err = c.save(ctx, b, func() (a *archive.Archive, err error) {
		a, inScene, err = refs.Scene(b, ids, c.slot.Env.Limits)
		return a, err
	})
	if err != nil {
		return nil, failed("save scene", name, err)
	}
	return entityMap(inScene), nil
}

// A SavedEntity is an entity as a save has it.
type SavedEntity struct {
	_      struct{} // so that fields can be added
	Entity ecs.Entity
	Types  []string // the saved names of its components and relations, sorted
}

// Entities lists the entities of a save, including its log, in the order of their indices. It needs no
// world, and runs no migration.
func Entities(ctx context.Context, s store.Store, name string, opts ...Option) ([]SavedEntity, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, failed("list the entities of", name, err)
	}
	st, _, err := c.recoverExisting(ctx)
	if err != nil {
		return nil, failed("list the entities of", name, err)
	}
	index := entities.NewIndex(st.Archive)
	ids := refs.Entities(st.Archive)
	list := make([]SavedEntity, len(ids))
	var cells []entities.Cell
	for i, id := range ids {
		cells = index.Cells(cells[:0], id)
		list[i] = SavedEntity{Entity: binding.Entity(id), Types: make([]string, len(cells))}
		for j, cell := range cells {
			list[i].Types[j] = cell.Schema.Name
		}
		slices.Sort(list[i].Types)
	}
	return list, nil
}
