package storage

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// Restore makes the saved state of the world that of s. It keeps transient entities, the transient values of saved
// entities that live on, and the commands that were submitted since s was taken.
func (w *World) Restore(s *Snapshot) {
	w.releaseTransients(s)
	var before *observed
	if w.Journal.observers > 0 {
		before = w.observe(s)
	}
	w.Tick = s.tick
	w.Torn = s.torn
	w.LastInput = s.input
	w.Restores++
	w.Records = append(w.Records[:0], s.records...)
	w.Free = append(w.Free[:0], s.free...)
	w.Living = s.living
	w.restoreTables(s)
	for _, ty := range w.relations {
		ty.joinEdges()
	}
	for i, ty := range w.Types {
		var rows Rows // A type that was registered since has none.
		if i < len(s.rows) {
			rows = s.rows[i]
		}
		w.restoreRows(ty, rows)
	}
	for _, ty := range w.relations {
		if ty.Edges.count+len(ty.Set.IDs) > 0 {
			w.relink(ty)
		}
	}
	w.Commands.restore(s)
	w.ReadPrefabRows()
	if w.Binding != nil {
		w.Binding.SetUnknown(s.unknown)
	}
	if before != nil {
		w.noteDifferences(before)
	}
	w.everythingWritten()
	w.TickSet()
}

func (w *World) restoreTables(s *Snapshot) {
	for _, t := range w.live {
		if !t.Transient {
			t.empty()
		}
	}
	for i := range s.tables {
		c := &s.tables[i]
		if len(c.ids) == 0 {
			continue
		}
		t := c.table
		if t.ID == 0 { // It was dropped since.
			t = w.TableOf(slices.Clone(t.Types))
		}
		t.Grow(len(c.ids))
		t.IDs = append(t.IDs, c.ids...)
		for i, ty := range t.Types {
			ty.copyValues(ty.Base(t.ID), c.columns[i], len(c.ids))
		}
		if t.ID != c.id {
			for _, e := range c.ids {
				w.Records[e.Index()].Table = t.ID
			}
		}
	}
}

func (w *World) restoreRows(ty *Type, rows Rows) {
	switch {
	case ty.Transient || ty.Role == Component || ty.Role == Command:
	case ty.Role == Resource && len(rows.IDs) == 0:
		ty.ClearAll(ty.Value, 1)
	case ty.Role == Resource:
		ty.copyValues(ty.Value, rows.Base, 1)
	case len(rows.IDs)+len(ty.Set.IDs) > 0:
		ty.Set.empty(&ty.Layout)
		if len(rows.IDs) > 0 {
			ty.copyValues(ty.Adopt(rows.IDs), rows.Base, len(rows.IDs))
		}
	}
}

// releaseTransients parts whatever is transient from the saved entities that s lacks, as despawning those would.
func (w *World) releaseTransients(s *Snapshot) {
	lost := func(e Entity) bool { return !e.Transient() && !s.has(e) }
	for _, ty := range w.sets {
		if !ty.Transient {
			continue
		}
		for row := len(ty.Set.IDs) - 1; row >= 0; row-- {
			if e := ty.Set.IDs[row]; lost(e) {
				w.Remove(ty, e)
			}
		}
	}
	w.cascade = w.cascade[:0]
	for _, ty := range w.relations {
		w.releaseEdges(ty, &ty.TransientSet, lost)
		if ty.Transient {
			w.releaseEdges(ty, &ty.Set, lost)
		}
	}
	w.despawnCascade(false)
}

func (w *World) releaseEdges(ty *Type, set *Set, lost func(Entity) bool) {
	for row := len(set.IDs) - 1; row >= 0; row-- {
		source := set.IDs[row]
		var targets []Entity
		for edges := ty.From(source); edges.Len > 0; {
			if target := edges.PopTarget(); lost(source) || lost(target) {
				targets = append(targets, target)
			}
		}
		for _, target := range targets {
			w.unlink(ty, source, target)
			if source.Transient() && ty.diesWithTarget(source) {
				w.cascade = append(w.cascade, source)
			}
		}
	}
}

// A keptCommand is one that was submitted, and so outlasts a restore.
type keptCommand struct {
	ty     *Type
	value  raw.Pointer
	ticket uint64
}

// takeSubmitted empties the queue, and returns copies of the commands in it that were submitted.
func (c *Commands) takeSubmitted() []keptCommand {
	var kept []keptCommand
	for _, q := range c.Waiting() {
		if q.ticket != 0 {
			value := q.Type.Make(1)
			q.Type.Copy(value, q.Value())
			kept = append(kept, keptCommand{q.Type, value, q.ticket})
		}
	}
	c.Clear()
	return kept
}

// restore makes the queue that of a snapshot, followed by the submitted commands that are waiting and that it lacks.
// One that has been handled comes back without its ticket, as a part of the snapshot and no longer as input.
func (c *Commands) restore(s *Snapshot) {
	submitted := c.takeSubmitted()
	missing := map[uint64]bool{}
	for _, kept := range submitted {
		missing[kept.ticket] = true
	}
	for _, q := range s.commands {
		q.Type.copyValues(c.Push(q.Type), q.Type.At(s.rows[q.Type.ID].Base, q.row), 1)
		if missing[q.ticket] {
			c.queue[len(c.queue)-1].ticket = q.ticket
			delete(missing, q.ticket)
		}
	}
	for _, kept := range submitted {
		if missing[kept.ticket] {
			kept.ty.Copy(c.Push(kept.ty), kept.value)
			c.queue[len(c.queue)-1].ticket = kept.ticket
		}
	}
}
