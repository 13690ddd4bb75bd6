package inspect

import (
	"context"
	"slices"

	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A SyntaxError is a fault in a query or a path, with the bytes of the text that are to blame.
type SyntaxError = syntax.Error

// A filter finds the entities of which a part of a query is true. Each test reads its columns through
// once and sets bits, so a query costs the same whichever tables its components lie in. The bits of
// dead indices mean nothing.
type filter func(j *job) set

type compiler struct {
	w         *World
	search    *search // nil unless the query is put to many moments
	resources bool    // the query looks at one
	entities  bool
	rows      int // that it will read, about
}

// Query returns the entities that match a query, by rising index; a blank query matches all. One that
// looks at resources alone returns the one ID 0 if it holds. docs/cli.md describes the language.
// A fault in the query is a [*SyntaxError].
func (w *World) Query(ctx context.Context, query string) ([]archive.ID, error) {
	e, err := syntax.Parse(query)
	if err != nil {
		return nil, err
	}
	return w.run(ctx, e, nil)
}

// run finds the matches of a parsed query, which is nil if it is blank. s may be nil.
func (w *World) run(ctx context.Context, e *syntax.Expr, s *search) (ids []archive.ID, err error) {
	c := &compiler{w: w, search: s}
	find := negated(c.none)
	if e != nil {
		if find, err = c.expr(e); err != nil {
			return nil, err
		}
	}
	err = work(ctx, "searching", c.rows, func(j *job) error {
		if found := find(j); c.entities || !c.resources {
			ids = w.living(found)
		} else if found.has(0) {
			ids = []archive.ID{0}
		}
		return nil
	})
	return ids, err
}

// Mentions returns the schemas that a query names, in its order.
func (w *World) Mentions(query string) []*archive.Schema {
	var schemas []*archive.Schema
	if e, _ := syntax.Parse(query); e != nil {
		e.Operands(func(o syntax.Operand) {
			if p, err := w.resolve(o); err == nil && !o.IsWord("id") && !slices.Contains(schemas, p.Schema) {
				schemas = append(schemas, p.Schema)
			}
		})
	}
	return schemas
}

func (c *compiler) expr(e *syntax.Expr) (filter, error) {
	filters := make([]filter, len(e.Parts))
	for i, part := range e.Parts {
		var err error
		if filters[i], err = c.expr(part); err != nil {
			return nil, err
		}
	}
	switch e.Op {
	case syntax.Not:
		return negated(filters[0]), nil
	case syntax.And, syntax.Or:
		return combined(e.Op, filters), nil
	default:
	}
	f, err := c.test(e)
	if c.search == nil {
		return f, err
	}
	c.search.note(e, err)
	if err != nil {
		return c.unknown(e), nil
	}
	return f, nil
}

// test compiles an operand that stands alone, or a comparison.
func (c *compiler) test(e *syntax.Expr) (filter, error) {
	if e.Op == syntax.Alone {
		return c.alone(e.Left)
	}
	return c.comparison(*e)
}

// none is the filter that finds nothing.
func (c *compiler) none(*job) set { return newSet(c.w.indices()) }

func negated(f filter) filter {
	return func(j *job) set {
		s := f(j)
		s.invert()
		return s
	}
}

func combined(op syntax.Op, filters []filter) filter {
	return func(j *job) set {
		s := filters[0](j)
		for _, f := range filters[1:] {
			if op == syntax.And {
				for i, word := range f(j) {
					s[i] &= word
				}
			} else {
				for i, word := range f(j) {
					s[i] |= word
				}
			}
		}
		return s
	}
}

// path resolves an operand that must lead into entities or resources.
func (c *compiler) path(o syntax.Operand) (*Path, error) {
	p, err := c.w.resolve(o)
	switch {
	case err != nil:
		return nil, err
	case p.Schema.Role == archive.Resource:
		c.resources = true
	case p.Schema.Role.OnEntities():
		c.entities = true
	default:
		return nil, o.Errorf("%s is a %s; a query looks at entities and resources", c.w.Name(p.Schema), p.Schema.Role)
	}
	return p, nil
}

func (c *compiler) alone(o syntax.Operand) (filter, error) {
	if o.Is(syntax.Text) {
		return c.anywhere(o.Tokens[0].Text), nil
	}
	if o.Is(syntax.Number) || o.IsWord("id") {
		return nil, o.Errorf("this is no test by itself; find an entity with id == 12, or text with \"quotes\"")
	}
	p, err := c.path(o)
	if err != nil {
		return nil, err
	}
	test := func([]byte) bool { return true }
	switch t := p.Type; {
	case p.counted == nil && len(p.steps) == 0:
		return c.scan(p.Schema, nil), nil
	case t.Kind == archive.Bool || nilable(t):
		test = func(data []byte) bool { return data[0] != 0 }
	case t.Kind == archive.Entity || t.Kind == archive.Prefab || p.counted != nil:
		test = func(data []byte) bool { return bitsOf(t, data) != 0 }
	}
	return c.where(p, test), nil
}

// anywhere finds text in any component.
func (c *compiler) anywhere(text string) filter {
	c.entities = true
	filters := []filter{c.none}
	s := c.w.textSeeker(text)
	for _, schema := range c.w.Archive.Schemas {
		if schema.Role.OnEntities() && s.within(schema.Type) {
			filters = append(filters, c.where(c.w.whole(schema), func(data []byte) bool { return s.finds(schema.Type, data) }))
		}
	}
	return combined(syntax.Or, filters)
}

// where finds the entities that have a value at the path of which test holds.
func (c *compiler) where(p *Path, test func(data []byte) bool) filter {
	read := p.reader(test)
	return c.scan(p.Schema, func(_ archive.ID, row []byte) bool { return read(row) })
}

func (c *compiler) expect(s *archive.Schema) {
	for t := range c.w.columns(s) {
		c.rows += len(t.IDs)
	}
}

// scan finds the entities that have a row of which test holds, or any row if test is nil. What is
// true of a resource is true of every entity.
func (c *compiler) scan(s *archive.Schema, test func(id archive.ID, row []byte) bool) filter {
	c.expect(s)
	return func(j *job) set {
		found := newSet(c.w.indices())
		for t, column := range c.w.columns(s) {
			for row, id := range t.IDs {
				if test == nil || test(id, column.Row(row)) {
					found.add(id)
				}
				j.rows(1)
			}
		}
		if s.Role == archive.Resource && found.has(0) {
			clear(found)
			found.invert()
		}
		return found
	}
}
