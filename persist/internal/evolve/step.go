package evolve

import (
	"errors"
	"reflect"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A step is the How of a [binding.Step].
type step interface {
	binding.Migration
	// option returns nil if the step leads past the goal.
	option(r *route, goal form) (*option, error)
	// reaches returns the version that the step leads to, or 0 if it does not say.
	reaches() int
}

// A Typed step takes values of one Go type and version to another.
type Typed struct {
	From, To int
	Old, New reflect.Type
	Run      govalue.Function
}

// IsMigration implements [binding.Migration].
func (*Typed) IsMigration() {}

func (s *Typed) reaches() int { return s.To }

func (s *Typed) option(r *route, goal form) (_ *option, err error) {
	if s.To > goal.schema.Version {
		return nil, nil
	}
	o := &option{typed: true}
	if o.from, err = r.formOf(s.Old, s.From); err != nil {
		return nil, err
	}
	if o.to, err = r.formOf(s.New, s.To); err != nil {
		return nil, err
	}
	before, after := reflect.New(s.Old), reflect.New(s.New)
	decoder := govalue.Decoder{Loading: r.Loading}
	o.transform = func(dst, row []byte) ([]byte, error) {
		before.Elem().SetZero()
		decoder.Memory = 0 // each value is garbage before the next is made
		err := decoder.Row(o.from.plan, raw.Target(before), row)
		if err != nil && r.Loading.Salvage && errors.Is(err, govalue.ErrRejected) {
			err = decoder.Salvage(r.locate(err), o.from.plan, raw.Target(before), row)
		}
		if err != nil {
			return nil, err
		}
		if err := s.Run(raw.Target(before), raw.Target(after)); err != nil {
			return nil, fault.New(fault.ErrSchema, "the migration from version %d to %d failed: %w", s.From, s.To, err)
		}
		return r.Encoder.Append(dst, o.to.plan, raw.Target(after))
	}
	return o, nil
}

func (r *route) formOf(t reflect.Type, version int) (form, error) {
	p, err := r.Rules.Compile(t, t.String())
	if err != nil {
		return form{}, err
	}
	return newForm(version, p.Expr(), p)
}

// A Raw step takes rows with one schema hash to another.
type Raw struct {
	From, To uint64
	Run      func([]byte) ([]byte, error)
}

// IsMigration implements [binding.Migration].
func (*Raw) IsMigration() {}

func (*Raw) reaches() int { return 0 }

func (s *Raw) option(r *route, _ form) (*option, error) {
	o := &option{from: form{hash: s.From}, to: form{hash: s.To}}
	o.transform = func(dst, row []byte) ([]byte, error) {
		row, err := s.Run(slices.Clone(row))
		if err != nil {
			return nil, fault.New(fault.ErrSchema, "the raw migration from %s failed: %w", o.from, err)
		}
		if schema := o.to.schema; schema != nil && !r.valid(schema, row) {
			return nil, fault.New(fault.ErrSchema, "the raw migration from %s returned bytes that are not a value of %.200s: %.32x", o.from, schema.Type, row)
		}
		return append(dst, row...), nil
	}
	return o, nil
}

// valid reports whether row is a value of a form's schema.
func (r *route) valid(s *archive.Schema, row []byte) bool {
	t := &archive.Table{Role: s.Role, IDs: []archive.ID{0}, Columns: []archive.Column{{Schema: s}}}
	t.Columns[0].Append(row)
	a := archive.Archive{Schemas: []*archive.Schema{s}, Tables: []*archive.Table{t}}
	if s.Type.Holds(archive.Prefab) {
		a.Prefabs = r.b.PrefabKeys()
	}
	return a.Validate(r.Env) == nil
}
