// Package inspect is the engine of the cairn command and of the viewer. It works on archives, without
// a game's code, and never changes the save that it reads.
//
//   - Open a save: [FromStore], [FromFiles], [Source.Open], [Source.Salvage], [NewWorld].
//   - Judge it: [Source.Verify], [World.Summary], [World.Suspects].
//   - Find entities: [World.Query], [World.Complete], [World.Referrers], [Path.Sort].
//   - Read values: [World.Path], [World.Fields], [World.Root], [World.Children], [World.Text].
//   - Go back in time: [Source.History].
//   - Compare: [Diff].
//   - Edit a copy: [World.Set], [World.Add], [World.Remove], [World.Spawn], [World.Despawn].
//   - Show progress: [WithProgress].
package inspect

import (
	"iter"
	"slices"
	"sync"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A World is a valid archive, with the indexes that looking at it has needed so far. It never
// changes, and is safe for concurrent use.
type World struct {
	Archive *archive.Archive
	Format  string // the name of the codec that read it

	index    func() *entities.Index
	names    func() *names
	attached sync.Map // for a sparse set or relation: each entity index's row, plus 1
}

// NewWorld returns the world of a valid archive, which must not change afterwards.
func NewWorld(a *archive.Archive) *World {
	return &World{
		Archive: a,
		index:   sync.OnceValue(func() *entities.Index { return entities.NewIndex(a) }),
		names:   sync.OnceValue(func() *names { return newNames(a.Schemas) }),
	}
}

// Index returns the index of the world's entities.
func (w *World) Index() *entities.Index { return w.index() }

// indices returns one more than the highest entity index.
func (w *World) indices() int { return entities.Highest(w.Archive.Tables) + 1 }

// columns yields each table that has a schema, with its column. The schema may be an equal one from
// another moment of the same save.
func (w *World) columns(s *archive.Schema) iter.Seq2[*archive.Table, *archive.Column] {
	return func(yield func(*archive.Table, *archive.Column) bool) {
		for _, t := range w.Archive.Tables {
			if c := column(t, s); c != nil && !yield(t, c) {
				return
			}
		}
	}
}

func column(t *archive.Table, s *archive.Schema) *archive.Column {
	if t != nil && t.Role == s.Role {
		for i := range t.Columns {
			if t.Columns[i].Schema.Equal(s) {
				return &t.Columns[i]
			}
		}
	}
	return nil
}

// Cell returns the row of a schema for an ID: an entity, a position in the queue of commands, or a
// prefab reference. A resource's row is returned for any ID.
func (w *World) Cell(id archive.ID, s *archive.Schema) ([]byte, bool) {
	if c, row := w.find(id, s); c != nil {
		return c.Row(row), true
	}
	return nil, false
}

func (w *World) find(id archive.ID, s *archive.Schema) (*archive.Column, int) {
	switch s.Role {
	case archive.Component:
		t, row := w.Index().Find(id)
		return column(t, s), row
	case archive.Sparse, archive.Relation:
		if set := w.attachment(s); int64(id.Index()) < int64(len(set.rows)) {
			if row := int(set.rows[id.Index()]) - 1; row >= 0 && set.table.IDs[row] == id {
				return &set.table.Columns[0], row
			}
		}
		return nil, 0
	default:
		return w.search(id, s)
	}
}

// search is find without an index, which would not pay for a single look.
func (w *World) search(id archive.ID, s *archive.Schema) (*archive.Column, int) {
	for t, c := range w.columns(s) {
		if s.Role == archive.Resource {
			return c, 0
		}
		if row := slices.Index(t.IDs, id); row >= 0 {
			return c, row
		}
	}
	return nil, 0
}

type attachment struct {
	table *archive.Table
	rows  []uint32
}

func (w *World) attachment(s *archive.Schema) *attachment {
	if found, ok := w.attached.Load(s); ok {
		return found.(*attachment)
	}
	set := &attachment{}
	for t := range w.columns(s) {
		set.table = t
		set.rows = make([]uint32, w.indices())
		for row, id := range t.IDs {
			set.rows[id.Index()] = uint32(row + 1)
		}
	}
	w.attached.Store(s, set)
	return set
}

// Subject names, for people, what a row of the given role belongs to.
func (w *World) Subject(role archive.Role, id archive.ID) string {
	switch role {
	case archive.Resource:
		return "resource"
	case archive.Command:
		return "command " + decimal(uint64(id))
	case archive.PrefabState:
		return "prefab " + w.prefab(uint64(id))
	default:
		return id.String()
	}
}
