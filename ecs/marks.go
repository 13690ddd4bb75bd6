package ecs

import (
	"fmt"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A markChecker finds writes that observers were not told of, by comparing values with copies.
type markChecker struct {
	check  func(kind, name string) // a value, so that only DebugMarks links it
	report func(error)
	seen   map[itemKey]raw.Pointer
	since  uint64 // the first note after the copies were made
}

type itemKey = storage.ItemKey

// DebugMarks calls report for each observed component, resource or payload that is written through a pointer
// with neither Set nor MarkModified. The error names the type, the entity and the writer. It copies and
// compares all observed values after each system and handler, so it is slow. nil switches it off.
func (w *World) DebugMarks(report func(error)) {
	w.marks = nil
	if report != nil {
		m := &markChecker{report: report}
		m.check = func(kind, name string) { m.compare(&w.s, kind, name) }
		w.marks = m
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
			delete(m.seen, itemKey{Type: n.Type, Entity: n.Entity, Target: n.Target})
		}
	}
	var unmarked []itemKey
	seen := make(map[itemKey]raw.Pointer, len(m.seen))
	for _, t := range s.Types {
		s.EachObserved(t, func(key itemKey, item raw.Pointer) {
			old := m.seen[key]
			if old != nil && t.Same(old, item) {
				seen[key] = old
				return
			}
			seen[key] = t.Clone(item)
			if old != nil {
				unmarked = append(unmarked, key)
			}
		})
	}
	m.seen = seen
	m.since = s.Journal.Next
	for _, key := range unmarked {
		m.report(fmt.Errorf("ecs: %s is observed, but %s wrote it without telling; use Set, or call MarkModified", describeItem(key), writer))
	}
}

func describeItem(k itemKey) string {
	switch {
	case k.Target != 0:
		return fmt.Sprintf("%s from entity %v to %v", k.Type.Name, Entity{k.Entity}, Entity{k.Target})
	case k.Entity != 0:
		return fmt.Sprintf("%s of entity %v", k.Type.Name, Entity{k.Entity})
	}
	return k.Type.Name
}
