package inspect

import (
	"context"

	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A search puts one query to many moments. Components, fields, enum members and prefab keys come and go
// over a log, so a name is a fault only if no moment knows it. Until then it matches nothing.
type search struct {
	// faults has an entry for each test in the query. It is nil once some moment has understood the test.
	faults map[*syntax.Expr]error
}

// note records whether a moment understood a test.
func (s *search) note(test *syntax.Expr, fault error) {
	if _, seen := s.faults[test]; !seen || fault == nil {
		s.faults[test] = fault
	}
}

// fault returns the error of the leftmost test in e that no moment has understood so far.
func (s *search) fault(e *syntax.Expr) error {
	if e == nil {
		return nil
	}
	for _, part := range e.Parts {
		if err := s.fault(part); err != nil {
			return err
		}
	}
	return s.faults[e]
}

// unknown returns the filter of a test that names something which this world lacks.
func (c *compiler) unknown(test *syntax.Expr) filter {
	if p, err := c.path(test.Left); err == nil && test.Op == syntax.Unequal {
		p = p.settled(true)
		if t := p.Type; t.Kind == archive.Prefab || t.Kind == archive.Union || len(t.Members) > 0 {
			// Every value differs from a key, variant or member that does not exist.
			return c.where(p, func([]byte) bool { return true })
		}
	}
	return c.none
}

// First returns the position of the first commit at which a query matches, and its matches. The position
// is -1 if there is none.
func (h *History) First(ctx context.Context, query string) (commit int, ids []archive.ID, err error) {
	e, err := syntax.Parse(query)
	if err != nil {
		return -1, nil, err
	}
	s := &search{faults: map[*syntax.Expr]error{}}
	quiet := WithProgress(ctx, nil)
	// The newest moment goes first: it usually knows every name, and its errors suggest today's names.
	newest, err := h.At(ctx, len(h.Commits)-1)
	if err != nil {
		return -1, nil, err
	}
	if _, err := newest.run(quiet, e, s); err != nil {
		return -1, nil, err
	}
	commit = -1
	err = h.walk(ctx, 0, func(i int, w *World) (more bool, err error) {
		found, err := w.run(quiet, e, s)
		if commit < 0 && len(found) > 0 {
			commit, ids = i, found
		}
		// A match counts only once every name is known: !Helth would match at once.
		return commit < 0 || s.fault(e) != nil, err
	})
	if err == nil {
		err = s.fault(e)
	}
	if err != nil {
		return -1, nil, err
	}
	return commit, ids, nil
}
