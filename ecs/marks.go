package ecs

import (
	"fmt"
	"strconv"
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// A markChecker finds writes that observers were not told of, by comparing values with copies.
type markChecker struct {
	check  func(kind, name string) // a value, so that only DebugMarks links it
	report func(error)
	seen   map[itemKey]unsafe.Pointer
	since  uint64 // the first note after the copies were made
}

type itemKey struct {
	t              *storage.Type
	entity, target storage.Entity
}

// DebugMarks calls report for each observed component, resource or payload that is written through a pointer
// with neither Set nor MarkModified. The error names the type, the entity and the writer. It copies and
// compares all observed values after each system and handler, so it is slow. nil switches it off.
func (w *World) DebugMarks(report func(error)) {
	w.marks = nil
	if report != nil {
		m := &markChecker{report: report}
		m.check, w.marks = func(kind, name string) { m.compare(&w.s, kind, name) }, m
		w.checkMarks("", "")
	}
}

// checkMarks runs before notes are taken from the journal. Its arguments say what ran since it last did.
func (w *World) checkMarks(kind, name string) {
	if w.marks != nil {
		w.marks.check(kind, name)
	}
}

func (m *markChecker) compare(s *storage.World, writer, name string) {
	if name != "" {
		writer += " " + strconv.Quote(name)
	}
	for _, n := range s.Journal.Notes() {
		if n.Seq >= m.since {
			delete(m.seen, itemKey{n.Type, n.Entity, n.Target})
		}
	}
	var unmarked []itemKey
	seen := make(map[itemKey]unsafe.Pointer, len(m.seen))
	for _, t := range s.Types {
		eachItem(s, t, func(key itemKey, item unsafe.Pointer) {
			old := m.seen[key]
			if old != nil && t.Same(old, item) {
				seen[key] = old
			} else if seen[key] = t.Clone(item); old != nil {
				unmarked = append(unmarked, key)
			}
		})
	}
	m.seen, m.since = seen, s.Journal.Next
	for _, key := range unmarked {
		m.report(fmt.Errorf("ecs: %v is observed, but %s wrote it without telling; use Set, or call MarkModified", key, writer))
	}
}

// eachItem visits the observed values or edges of a type.
func eachItem(s *storage.World, t *storage.Type, visit func(itemKey, unsafe.Pointer)) {
	if !t.Watched || t.Opaque || t.Role > storage.Resource {
		return
	}
	if t.Role == storage.Resource {
		if s.Observed(t, 0) {
			visit(itemKey{t: t}, t.Value)
		}
		return
	}
	for _, table := range s.Tables {
		for _, e := range table.IDs {
			switch item := t.Get(e); {
			case item == nil || !s.Observed(t, e):
			case t.Edges == nil:
				visit(itemKey{t, e, 0}, item)
			default:
				for list, i := t.From(e), 0; i < list.Len; i++ {
					edge := t.Edges.At(list.Data, i)
					visit(itemKey{t, e, storage.TargetOf(edge)}, edge)
				}
			}
		}
	}
}

func (k itemKey) String() string {
	switch {
	case k.target != 0:
		return fmt.Sprintf("%s from entity %v to %v", k.t.Name, Entity{k.entity}, Entity{k.target})
	case k.entity != 0:
		return fmt.Sprintf("%s of entity %v", k.t.Name, Entity{k.entity})
	}
	return k.t.Name
}
