package patch

import (
	"slices"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// Work is counted in bytes copied.
const (
	step     = 128 << 10 // the work between two pauses; a multiple of 8
	itemCost = 32        // the work of handling one row or run, beside its bytes
)

// A meter counts work, and pauses after each step of it. Its methods do long work in steps.
type meter struct {
	pause func() // may be nil
	work  int
}

func (m *meter) spend(work int) {
	m.work += work
	if m.work >= step {
		m.endStep()
	}
}

func (m *meter) endStep() {
	m.work = 0
	if m.pause != nil {
		m.pause()
	}
}

// copy copies src to the start of dst, which it does not overlap.
func (m *meter) copy(dst, src []byte) {
	for len(src) > step {
		copy(dst, src[:step])
		dst, src = dst[step:], src[step:]
		m.endStep()
	}
	m.spend(copy(dst, src))
}

func (m *meter) append(dst, src []byte) []byte {
	dst = reserve(m, dst, len(dst)+len(src))
	m.copy(dst[len(dst):len(dst)+len(src)], src)
	return dst[:len(dst)+len(src)]
}

// itemsPerStep is a step for slices whose elements may be as large as a slice header.
const itemsPerStep = step / 8

// reserve returns s with room for n elements in all.
func reserve[E any](m *meter, s []E, n int) []E {
	if n <= cap(s) {
		return s
	}
	grown := make([]E, len(s), max(n, cap(s)+cap(s)/4+16))
	for i := 0; i < len(s); i += itemsPerStep {
		m.spend(8 * copy(grown[i:], s[i:min(i+itemsPerStep, len(s))]))
	}
	return grown
}

// resize cuts s to n elements, or pads it with zeros.
func resize[E any](m *meter, s []E, n int) []E {
	if n > cap(s) {
		return reserve(m, s, n)[:n] // new memory holds zeros
	}
	for len(s) < n {
		added := s[len(s):min(len(s)+itemsPerStep, n)]
		clear(added)
		s = s[:len(s)+len(added)]
		m.spend(8 * len(added))
	}
	return s[:n]
}

func clone[E any](m *meter, s []E) []E {
	if len(s) == 0 {
		return nil
	}
	c := make([]E, len(s))
	for i := 0; i < len(s); i += itemsPerStep {
		m.spend(8 * copy(c[i:], s[i:min(i+itemsPerStep, len(s))]))
	}
	return c
}

// Clone is [archive.Archive.Clone] with calls of pause, which may be nil.
func Clone(a *archive.Archive, pause func()) *archive.Archive {
	m := &meter{pause: pause}
	empty := *a
	empty.Tables = nil
	b := empty.Clone()
	for _, t := range a.Tables {
		u := &archive.Table{Role: t.Role, IDs: clone(m, t.IDs), Columns: slices.Clone(t.Columns)}
		for i, c := range t.Columns {
			u.Columns[i].Data = clone(m, c.Data)
			u.Columns[i].Ends = clone(m, c.Ends)
		}
		b.Tables = append(b.Tables, u)
		m.spend(itemCost * (1 + len(t.Columns)))
	}
	return b
}
