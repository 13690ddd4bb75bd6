package evolve

import (
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Translation evolves rows of one type as they come, for a peer that sends them bit by bit.
type Translation struct {
	Successor *binding.Bound // nil if the game does not know the type
	route     *route         // nil if the rows need no change
}

// Translate returns a translation for each of the schemas, which are sorted by name. Steps for the whole
// world do not run, since they need all of it at once.
func Translate(b *binding.Binding, schemas []*archive.Schema, env archive.Env) ([]Translation, error) {
	e := newEvolver(b, b, Options{Env: env}, &Journal{})
	successors, err := e.successors(schemas)
	if err != nil {
		return nil, err
	}
	translations := make([]Translation, len(schemas))
	for i, s := range schemas {
		t := &translations[i]
		t.Successor = successors[s.Name]
		if t.Successor == nil || t.Successor.Schema.Equal(s) {
			continue
		}
		if t.route, err = e.route(s, t.Successor); err != nil {
			return nil, err
		}
	}
	return translations, e.problems.Err()
}

// Follow returns a valid column, whose prefabs have the world's numbers, as one of the successor.
func (t Translation) Follow(c archive.Column, ids []archive.ID) (archive.Column, error) {
	if t.route == nil {
		c.Schema = t.Successor.Schema
		return c, nil
	}
	// Each column stands alone: neither the faults nor the size of earlier ones count.
	r := t.route
	r.problems = govalue.Problems{}
	r.rewritten = 0
	r.stopped = false
	r.refused = false
	out, err := r.follow(c, ids)
	if err != nil || !r.refused {
		return out, err
	}
	if err := r.problems.Err(); err != nil {
		return out, err
	}
	// A converter gives each reason only the first time.
	return out, r.locate(fault.New(fault.ErrSchema, "the value does not fit this release's type"))
}
