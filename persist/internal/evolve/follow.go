package evolve

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/value"
	"github.com/cairn-ecs/cairn/internal/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/plan"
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
func valuePlan(bound *binding.Bound) *plan.Plan {
	p := bound.Plan
	if bound.Schema.Role != archive.Relation {
		return p
	}
	if p.Kind == archive.Slice {
		p = p.Elem
	}
	if len(p.Fields) == 1 {
		return &plan.Plan{Go: bound.Type.Declared, Kind: archive.Struct}
	}
	return p.Fields[1].Plan
}

// follow returns a column of the saved type as one of its heir. It does not change c.
func (r *route) follow(c archive.Column, ids []archive.ID) (archive.Column, error) {
	now := r.heir.Schema
	if len(r.legs) == 0 && now.Type.Kind == r.saved.Type.Kind && now.Type.Size() == r.saved.Type.Size() {
		c.Schema = now
		return c, nil
	}
	out, each := archive.Column{Schema: now}, r.chain()
	if now.Role == archive.Relation {
		each = r.edges(each)
	}
	for row, id := range ids {
		err := guarded(func() (err error) {
			out.Data, err = each(out.Data, c.Row(row))
			return err
		})
		if limit := min(r.Encoder.Limits.Bytes, math.MaxInt32); err == nil && len(out.Data) > limit {
			err = archive.Exceeded("Bytes", limit)
		}
		if err != nil {
			return out, plan.Locate(err, now.Name, now.Role, id)
		}
		if out.EndRow(); row%256 == 255 {
			r.env.Yield()
		}
	}
	return out, nil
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

// chain returns all the legs as one.
func (r *route) chain() leg {
	between := make([][]byte, len(r.legs))
	return func(dst, row []byte) (_ []byte, err error) {
		for i, leg := range r.legs {
			if between[i], err = leg(between[i][:0], row); err != nil {
				return nil, err
			}
			row = between[i]
		}
		return append(dst, row...), nil
	}
}

// edges returns a leg for the rows of a relation, given one for its payloads.
func (r *route) edges(payload leg) leg {
	from, to, edge := r.saved.Type, r.heir.Schema.Type, r.saved.Edge()
	return func(dst, row []byte) (_ []byte, err error) {
		reader, n := wire.Reader{Data: row}, 1
		if from.Kind == archive.Slice {
			n = value.Len(&reader, from)
		}
		if to.Kind == archive.Slice {
			dst = wire.AppendLen(dst, n, to.EntrySize())
		} else if n != 1 {
			return nil, fault.New(fault.ErrSchema, "it is saved with %d targets, and now has one; choose among them in a persist.MigrateWorld step", max(n, 0))
		}
		for ; n > 0 && err == nil; n-- {
			saved := value.Skip(&reader, edge)
			dst, err = payload(append(dst, saved[:8]...), saved[8:])
		}
		return dst, err
	}
}

func (r *route) leg(o *option) leg {
	if o.Raw != nil {
		return r.rawLeg(o)
	}
	before, after := reflect.New(o.Old), reflect.New(o.New)
	var decoder plan.Decoder
	return func(dst, row []byte) ([]byte, error) {
		before.Elem().SetZero()
		if err := decoder.Row(o.from.plan, before.UnsafePointer(), row); err != nil {
			return nil, err
		}
		if err := o.Typed(before.UnsafePointer(), after.UnsafePointer()); err != nil {
			return nil, fault.New(fault.ErrSchema, "the migration from version %d to %d failed: %w", o.From, o.To, err)
		}
		return r.Encoder.Append(dst, o.to.plan, after.UnsafePointer())
	}
}

func (r *route) rawLeg(o *option) leg {
	name := fmt.Sprintf("the raw migration from hash %#016x", o.FromHash)
	return func(dst, row []byte) ([]byte, error) {
		row, err := o.Raw(slices.Clone(row))
		if err != nil {
			return nil, fault.New(fault.ErrSchema, "%s failed: %w", name, err)
		}
		if s := o.to.schema; s != nil && !r.valid(s, row) {
			return nil, fault.New(fault.ErrSchema, "%s returned %d bytes that are not a value of %.200s", name, len(row), s.Type)
		}
		return append(dst, row...), nil
	}
}

// valid reports whether row is a value of a form's schema.
func (r *route) valid(s *archive.Schema, row []byte) bool {
	t := &archive.Table{Role: s.Role, IDs: []archive.ID{0}, Columns: []archive.Column{{Schema: s}}}
	t.Columns[0].Append(row)
	a := archive.Archive{Schemas: []*archive.Schema{s}, Tables: []*archive.Table{t}}
	if s.Type.Holds(archive.Prefab) {
		a.Prefabs = r.b.PrefabKeys()
	}
	return a.Validate(r.env) == nil
}
