package wire

import (
	"bytes"
	"slices"
)

// A Sorter puts the entries of encoded maps in their canonical order, which is that of their bytes.
// Call Mark before appending each entry, then Sort. Maps may nest. It reuses its memory.
type Sorter struct {
	spans   []span
	scratch []byte
}

type span struct{ from, to int }

// Open starts a map, and returns the handle that Sort takes.
func (s *Sorter) Open() int { return len(s.spans) }

// Grow makes room for n more entries.
func (s *Sorter) Grow(n int) { s.spans = slices.Grow(s.spans, n) }

// Mark notes that an entry starts at the end of buf.
func (s *Sorter) Mark(buf []byte) { s.spans = append(s.spans, span{from: len(buf)}) }

// Sort reorders, in place, the entries marked since Open. The last one ends where buf does.
func (s *Sorter) Sort(buf []byte, handle int) {
	spans := s.spans[handle:]
	s.spans = s.spans[:handle]
	if len(spans) < 2 {
		return
	}
	start, end := spans[0].from, len(buf)
	for i := len(spans) - 1; i >= 0; i-- {
		spans[i].to = end
		end = spans[i].from
	}
	slices.SortFunc(spans, func(a, b span) int { return bytes.Compare(buf[a.from:a.to], buf[b.from:b.to]) })
	s.scratch = s.scratch[:0]
	for _, e := range spans {
		s.scratch = append(s.scratch, buf[e.from:e.to]...)
	}
	copy(buf[start:], s.scratch)
}

// Drop forgets the entries marked since Open, and leaves them as they are.
func (s *Sorter) Drop(handle int) { s.spans = s.spans[:handle] }
