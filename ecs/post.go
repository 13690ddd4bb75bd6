package ecs

import (
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// postChanges tells observers of the changes so far, but not of those that they make.
func (w *World) postChanges() {
	s := &w.s
	s.BeginLoop()
	for notes := s.Journal.Take(); len(notes) > 0; {
		e, n := notes[0].Entity, 1
		for n < len(notes) && notes[n].Entity == e {
			n++
		}
		for _, o := range w.general {
			if o.query == nil {
				o.postItems(notes[:n])
			} else {
				o.postMatch(notes[:n])
			}
		}
		for _, o := range w.byEntity[e] {
			o.postItems(notes[:n])
			if s.Find(e) == nil {
				o.Stop()
			}
		}
		notes = notes[n:]
	}
	s.Journal.Release()
	s.AbandonLoops()
	w.checkMarks("an observer", "")
}

func netChange(had, has bool) Change {
	switch {
	case had && has:
		return Changed
	case had:
		return Removed
	case has:
		return Added
	}
	return 0
}

// postItems posts the components and edges of one entity, or the resources. Of a relation, the edges that
// went come before those that came, so that a new target follows the loss of the old.
func (o *Observer) postItems(notes []storage.Note) {
	for len(notes) > 0 {
		t, n := notes[0].Type, 1
		for n < len(notes) && notes[n].Type == t {
			n++
		}
		if o.hears(t) {
			o.postType(notes[:n], true)
			o.postType(notes[:n], false)
		}
		notes = notes[n:]
	}
}

// hears reports whether notes of a type are for the observer. A nil type stands for the entity itself.
func (o *Observer) hears(t *storage.Type) bool {
	if o.entity == 0 {
		return t == o.types[0]
	}
	return t == nil || !t.Opaque
}

// postType posts either the removals among the notes of one entity and type, or the other changes.
func (o *Observer) postType(notes []storage.Note, removals bool) {
	for i := 0; i < len(notes) && !o.done; {
		first := &notes[i]
		i++
		if first.Seq < o.since {
			continue
		}
		for i < len(notes) && notes[i].Target == first.Target {
			i++
		}
		t := first.Type
		if t != nil && t.Edges != nil && first.Target == 0 {
			continue
		}
		item := o.w.item(first)
		ev := Event{Change: netChange(first.Had, item != nil), Entity: Entity{first.Entity}, Target: Entity{first.Target}}
		if ev.Change == 0 || removals != (ev.Change == Removed) {
			continue
		}
		if removals {
			item = notes[i-1].Last()
		}
		if t != nil {
			ev.Term, _ = t.Handle.(Term)
			if t.Edges != nil {
				item = raw.Add(item, t.Edges.Payload)
			}
		}
		o.call(ev, item)
	}
}

// item returns what a note is about, or nil if that is gone.
func (w *World) item(n *storage.Note) raw.Pointer {
	switch {
	case n.Type == nil:
		return raw.Of(w.s.Find(n.Entity))
	case n.Type.Role == storage.Resource:
		return n.Type.Value
	case n.Target != 0:
		return n.Type.Edge(n.Entity, n.Target)
	}
	return n.Type.Get(n.Entity)
}

// postMatch posts whether one entity entered a query, left it, or changed within it.
func (o *Observer) postMatch(notes []storage.Note) {
	e := notes[0].Entity
	oldest := func(t *storage.Type) *storage.Note {
		for i := range notes {
			if n := &notes[i]; n.Type == t && n.Target == 0 && n.Seq >= o.since {
				return n
			}
		}
		return nil
	}
	had := func(t *storage.Type) bool {
		if n := oldest(t); n != nil {
			return n.Had
		}
		return t == nil || t.Get(e) != nil
	}
	written := func(t *storage.Type) bool { return oldest(t) != nil && (had(t) || t.Get(e) != nil) }
	change := netChange(had(nil) && o.query.Accepts(had), o.query.Matches(e))
	if change == 0 || o.done {
		return
	}
	if change == Changed && !slices.ContainsFunc(o.query.Terms, written) {
		return
	}
	o.call(Event{Change: change, Entity: Entity{e}}, nil)
}

func (w *World) postResets() {
	if w.marks != nil {
		clear(w.marks.seen)
	}
	all := slices.Clone(w.general)
	for _, e := range slices.SortedFunc(maps.Keys(w.byEntity), storage.Entity.Compare) {
		all = append(all, w.byEntity[e]...)
	}
	w.s.Ticking = true // so that an observer can neither start a tick nor save
	w.s.BeginLoop()
	defer func() {
		w.s.Ticking = false
		w.s.AbandonLoops()
	}()
	for _, o := range all {
		if !o.done {
			o.call(Event{Change: Reset}, nil)
		}
		if o.entity != 0 && w.s.Find(o.entity) == nil {
			o.Stop()
		}
	}
}
