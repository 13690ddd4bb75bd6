// Package binding converts between a world and an archive: [Binding.Snapshot] reads one out, and
// [Binding.Stage] puts one in.
package binding

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Binding pairs the saved types of one world with their schemas.
type Binding struct {
	World *storage.World
	*Declared
	WorldSteps []WorldStep // sorted by version

	// Origin is the moment that the world last went back to.
	Origin Origin
	seen   map[uint64]bool // the identities of the saves that the world has loaded or written

	Slots []OpenSlot // those that are open on the world, the oldest first
	Meter Meter      // nil unless an inspector's page is open

	compiled int      // the revision of the rules that the plans follow
	byID     []*Bound // nil for a transient type
	known    []*Bound // the game's types, sorted by name
	// unknown holds the saved types that the game does not know, as of the last load or merge.
	unknown []*Bound
	// standIns are, by name, all the unknown types that entities of the world have ever had.
	standIns map[string][]*Bound
	// carried holds their tables that do not belong to entities. Prefab references are the world's.
	carried []*archive.Table
	view    view
	tracker tracker
}

// A Bound is a saved type.
type Bound struct {
	Type   *storage.Type // nil for an unknown type that does not live on entities
	Schema *archive.Schema
	Plan   *govalue.Plan // nil for an unknown type, whose values are strings that hold its rows

	spare sync.Pool // of *buffer
}

// Of returns the binding of an *ecs.World, or an error that names each field which cannot be saved.
func Of(world storage.Owner) (*Binding, error) {
	b := Declarations(world)
	if err := b.compile(); err != nil {
		return nil, err
	}
	return b, nil
}

// compile binds the types that were registered since it last did.
func (b *Binding) compile() error {
	if b.compiled != b.revision && !b.World.Sealed {
		b.byID = nil
		b.known = nil
		b.view = view{}
		b.compiled = b.revision
	}
	var problems govalue.Problems
	var added []*Bound
	for _, t := range b.World.Types[len(b.byID):] {
		bound, err := b.bind(t)
		problems.Add(err)
		added = append(added, bound)
	}
	if err := problems.Err(); err != nil {
		return err
	}
	b.byID = append(b.byID, added...)
	count := len(b.known)
	for _, bound := range added {
		if bound != nil {
			b.known = append(b.known, bound)
		}
	}
	if len(b.known) > count {
		sortBounds(b.known)
		b.view.all = nil
	}
	return nil
}

// bind compiles a type. It returns nil for a transient one.
func (b *Binding) bind(t *storage.Type) (*Bound, error) {
	if t.Transient {
		return nil, nil
	}
	p, err := b.Rules.Compile(t.Go, t.Name)
	if err != nil {
		return nil, err
	}
	schema, err := archive.NewSchema(t.Name, archive.Role(t.Role), t.Version, p.Expr())
	if err != nil {
		return nil, fault.New(fault.ErrSchema, "it cannot be saved: %s", err.Error())
	}
	return &Bound{Type: t, Schema: schema, Plan: p}, nil
}

// Types returns the game's saved types, sorted by name.
func (b *Binding) Types() []*Bound { return b.known }

// BuiltIn reports whether a saved type is one of Cairn's own, which every game knows.
func BuiltIn(name string) bool { return strings.HasPrefix(name, "cairn.") }

func sortBounds(list []*Bound) {
	sort.Slice(list, func(i, j int) bool { return list[i].Schema.Name < list[j].Schema.Name })
}

// Known returns the game's type with the given name, or nil.
func (b *Binding) Known(name string) *Bound {
	i, ok := slices.BinarySearchFunc(b.known, name, func(x *Bound, name string) int { return strings.Compare(x.Schema.Name, name) })
	if !ok {
		return nil
	}
	return b.known[i]
}

// opaque returns a stand-in for a saved type that the game does not know.
func (b *Binding) opaque(s *archive.Schema) *Bound {
	if !s.Role.OnEntities() {
		return &Bound{Schema: s}
	}
	for _, bound := range b.standIns[s.Name] {
		if bound.Schema.Equal(s) {
			return bound
		}
	}
	t := &storage.Type{Layout: raw.LayoutOf[string](), Role: storage.Role(s.Role), Name: s.Name, Opaque: true}
	b.World.Register(t)
	bound := &Bound{Type: t, Schema: s}
	b.byID = append(b.byID, make([]*Bound, int(t.ID)-len(b.byID))...) // for transient types that came since
	b.byID = append(b.byID, bound)
	if b.standIns == nil {
		b.standIns = map[string][]*Bound{}
	}
	b.standIns[s.Name] = append(b.standIns[s.Name], bound)
	return bound
}

// archiveIDs views a world's entities as an archive's.
func archiveIDs(entities []storage.Entity) []archive.ID { return raw.Recast[archive.ID](entities) }

// worldEntities is the reverse of [archiveIDs].
func worldEntities(ids []archive.ID) []storage.Entity { return raw.Recast[storage.Entity](ids) }

// Entity returns an ID as the game sees it. An ecs.Entity wraps one storage.Entity.
func Entity[ID ~uint64](id ID) ecs.Entity { return *raw.As[ecs.Entity](raw.Of(&id)) }

// ID is the reverse of [Entity].
func ID(e ecs.Entity) archive.ID { return archive.NewID(e.Index(), e.Generation()) }
