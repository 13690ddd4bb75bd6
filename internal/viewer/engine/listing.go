package engine

import (
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/persist/archive"
)

// A listing is the result of a query in its order.
type listing struct {
	total   int
	ids     []archive.ID      // as many of the first as have been needed
	schemas []*archive.Schema // of its columns
}

// listing returns the request's listing, with at least its first n entities, or else all.
func (c *call) listing(v *view, n int) (*listing, error) {
	ids, err := c.matching(v)
	if err != nil {
		return nil, err
	}
	l, _ := v.listings.get(key(c.Query, c.Sort, strconv.FormatBool(c.Descending)), func() (*listing, error) {
		schemas, err := v.layouts.get(c.Query, func() ([]*archive.Schema, error) { return v.layout(c.Query, ids), nil })
		return &listing{total: len(ids), schemas: schemas}, err
	})
	n = min(n, len(ids))
	if len(l.ids) >= n {
		return l, nil
	}
	// A field to sort by may not exist at every moment, and that is no reason to show nothing.
	p, unknown := v.Path(c.Sort)
	if unknown != nil {
		l.ids = ids
		if c.Descending {
			l.ids = slices.Clone(ids)
			slices.Reverse(l.ids)
		}
		return l, nil
	}
	if l.ids == nil && n <= leaders && len(ids) > 10*leaders {
		l.ids, err = c.leading(v, p, ids)
		if err != nil || len(l.ids) >= n {
			return l, err
		}
	}
	sorted := slices.Clone(ids)
	if err := p.Sort(c.ctx, sorted, c.Descending); err != nil {
		return nil, err
	}
	l.ids = sorted
	return l, nil
}

// layout orders the components of some entities: their names, those in the query, those of the first
// entities, so that the top of the table is not blank, and then the rest from the commonest down.
func (v *view) layout(query string, ids []archive.ID) []*archive.Schema {
	schemas := v.Present(ids)
	first := v.Mentions(query)
	if len(v.names) > 0 {
		first = slices.Insert(first, 0, v.names[0].Schema)
	}
	rank := func(s *archive.Schema) int {
		if i := slices.Index(first, s); i >= 0 {
			return i
		}
		for _, id := range ids[:min(len(ids), 20)] {
			if _, has := v.Cell(id, s); has {
				return len(first)
			}
		}
		return len(first) + 1
	}
	slices.SortStableFunc(schemas, func(a, b *archive.Schema) int { return rank(a) - rank(b) })
	return schemas
}
