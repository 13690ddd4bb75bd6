package evolve

import (
	"errors"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// valueExpr returns the type that migrations see: a relation's payload, and otherwise all of it.
func valueExpr(s *archive.Schema) string {
	switch edge := s.Edge(); {
	case edge == nil:
		return s.Type.String()
	case len(edge.Fields) == 1:
		return "{}"
	default:
		return edge.Fields[1].Type.String()
	}
}

// valuePlan returns the plan of what valueExpr describes.
func valuePlan(bound *binding.Bound) *govalue.Plan {
	p := bound.Plan
	if bound.Schema.Role != archive.Relation {
		return p
	}
	if p.Kind == archive.Slice {
		p = p.Elem
	}
	if len(p.Fields) == 1 {
		return &govalue.Plan{Go: bound.Type.Declared, Kind: archive.Struct}
	}
	return p.Fields[1].Plan
}

// follow returns a column of the saved type as one of its successor. It does not change c. What it refuses goes
// to the evolver's problems, and an error means that a limit was passed.
func (r *route) follow(c archive.Column, ids []archive.ID) (archive.Column, error) {
	now := r.successor.Schema
	if len(r.transforms) == 0 && now.Type.Kind == r.saved.Type.Kind && now.Type.Size() == r.saved.Type.Size() {
		c.Schema = now
		return c, nil
	}
	out := archive.Column{Schema: now}
	each := r.chain()
	if now.Role == archive.Relation {
		each = r.edges(each)
	}
	limit := r.Encoder.Limits.Bytes
	for row := 0; row < len(ids) && !r.stopped; row++ {
		r.holder = ids[row]
		err := guarded(func() (err error) {
			out.Data, err = each(out.Data, c.Row(row))
			return err
		})
		if err == nil && len(out.Data) > min(limit-r.rewritten, math.MaxInt32) {
			err = archive.Exceeded("Bytes", min(limit, math.MaxInt32))
		}
		if errors.Is(err, fault.ErrLimit) {
			return out, r.locate(err)
		}
		if err != nil {
			r.refuse(err)
		}
		out.EndRow()
		if row%256 == 255 {
			r.Env.Yield()
		}
	}
	r.rewritten += len(out.Data)
	return out, nil
}

// locate says in which type and entity the present row is.
func (r *route) locate(err error) error {
	return govalue.Locate(err, r.successor.Schema.Name, r.successor.Schema.Role, r.holder)
}

// refuse notes why the present row failed. Automatic evolution goes on, since other rows may fail in
// other places, but the game's own steps run no more.
func (r *route) refuse(err error) {
	r.refused = true
	if !errors.Is(err, convert.ErrRefused) {
		r.stopped = true
		r.problems.Add(r.locate(err))
		return
	}
	for _, c := range r.converters {
		for _, reason := range c.Refusals() {
			r.problems.Add(r.locate(reason))
		}
	}
}

// guarded runs the game's code on saved data, which it may never have met.
func guarded(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.New(fault.ErrSchema, "a migration panicked: %v", cause)
		}
	}()
	return f()
}

// chain returns all the transforms as one.
func (r *route) chain() transform {
	between := make([][]byte, len(r.transforms))
	return func(dst, row []byte) (_ []byte, err error) {
		for i, transform := range r.transforms {
			between[i], err = transform(between[i][:0], row)
			if err != nil {
				return nil, err
			}
			row = between[i]
		}
		return append(dst, row...), nil
	}
}

// edges returns a transform for the rows of a relation, given one for its payloads.
func (r *route) edges(payload transform) transform {
	from := r.saved.Type
	to := r.successor.Schema.Type
	edge := r.saved.Edge()
	return func(dst, row []byte) (_ []byte, err error) {
		reader, n := wire.Reader{Data: row}, 1
		if from.Kind == archive.Slice {
			n = encoded.Len(&reader, from)
		}
		if to.Kind == archive.Slice {
			dst = wire.AppendLen(dst, n, to.EntrySize())
		} else if n != 1 {
			return nil, fault.New(fault.ErrSchema, "it is saved with %d targets, and now has one; choose among them in a persist.MigrateWorld step", max(n, 0))
		}
		for ; n > 0 && err == nil; n-- {
			saved := encoded.Skip(&reader, edge)
			dst, err = payload(append(dst, saved[:8]...), saved[8:])
			if limit := r.Encoder.Limits.Bytes; len(dst) > limit {
				return nil, archive.Exceeded("Bytes", limit)
			}
		}
		return dst, err
	}
}
