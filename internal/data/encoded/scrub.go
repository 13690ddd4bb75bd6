package encoded

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Scrubber takes some references to entities out of valid rows. Each becomes none, except that an entry of a map is left
// out if its key has one, since two keys could not both be none.
type Scrubber struct {
	finder   Remapper
	unwanted func(ref uint64) bool
	found    bool
}

// Column scrubs the n rows of c. If any changes, c gets new memory, so the old may be read-only.
func (s *Scrubber) Column(c *archive.Column, n int, unwanted func(ref uint64) bool) {
	t := c.Schema.Type
	if !t.Holds(archive.Entity) {
		return
	}
	s.unwanted = unwanted
	first := 0
	for first < n && !s.has(t, c.Row(first)) {
		first++
	}
	if first == n {
		return
	}
	scrubbed := archive.Column{Schema: c.Schema, Data: make([]byte, 0, len(c.Data))}
	for i := range n {
		scrubbed.Data = s.appendValue(scrubbed.Data, t, c.Row(i))
		scrubbed.EndRow()
	}
	*c = scrubbed
}

func (s *Scrubber) has(t *archive.Type, value []byte) bool {
	if s.finder.To == nil {
		s.finder = Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 {
			s.found = s.found || s.unwanted(ref)
			return ref
		}}
	}
	s.found = false
	s.finder.Row(t, value)
	return s.found
}

func (s *Scrubber) appendValue(dst []byte, t *archive.Type, value []byte) []byte {
	switch {
	case !s.has(t, value):
		return append(dst, value...)
	case t.Kind == archive.Entity:
		return append(dst, make([]byte, len(value))...)
	case t.Kind == archive.Map:
		return s.appendEntries(dst, t, value)
	}
	r := wire.Reader{Data: value}
	copied := 0
	for p := Enter(&r, t); p.Next(); {
		dst = append(dst, value[copied:len(value)-len(r.Data)]...) // a length or a tag
		dst = s.appendValue(dst, p.Type, Skip(&r, p.Type))
		copied = len(value) - len(r.Data)
	}
	return append(dst, value[copied:]...)
}

func (s *Scrubber) appendEntries(dst []byte, t *archive.Type, value []byte) []byte {
	var entries []byte
	count := 0
	r := wire.Reader{Data: value}
	for range Len(&r, t) {
		key, elem := Skip(&r, t.Key), Skip(&r, t.Elem)
		if !s.has(t.Key, key) {
			entries = s.appendValue(append(entries, key...), t.Elem, elem)
			count++
		}
	}
	return append(wire.AppendLen(dst, count, t.EntrySize()), entries...)
}
