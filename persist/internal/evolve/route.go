package evolve

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A route takes the values of a saved type to a registered one. For a relation they are the payloads.
type route struct {
	*evolver
	saved      *archive.Schema
	successor  *binding.Bound
	transforms []transform
	converters []*convert.Converter
	migrates   bool

	holder  archive.ID // of the row under way
	refused bool       // a row has failed
	stopped bool       // a row has failed in such a way that no more are tried
}

// A transform appends what becomes of a row.
type transform func(dst, row []byte) ([]byte, error)

// A form is what values are at one point of a route.
type form struct {
	hash   uint64
	schema *archive.Schema // nil between two raw steps, unless the game has a type with that hash
	plan   *govalue.Plan   // nil unless the game has a type for it
}

// An option is a declared step, with the forms on either side.
type option struct {
	from, to  form
	typed     bool
	transform transform
}

func newForm(version int, expr string, p *govalue.Plan) (form, error) {
	s, err := archive.NewSchema("value", archive.Resource, version, expr)
	if err != nil {
		return form{}, fault.New(fault.ErrSchema, "%s", err.Error())
	}
	return form{s.Hash(), s, p}, nil
}

// Hash returns the hash by which raw steps know a schema: for a relation, that of its payload.
func Hash(s *archive.Schema) uint64 {
	f, _ := newForm(s.Version, valueExpr(s), nil) // a part of a valid type is valid
	return f.hash
}

func (e *evolver) route(saved *archive.Schema, successor *binding.Bound) (*route, error) {
	r := &route{evolver: e, saved: saved, successor: successor}
	now := successor.Schema
	if saved.Version > now.Version {
		return nil, tooNew(saved, successor)
	}
	if saved.Role != now.Role && (!isComponent(saved.Role) || !isComponent(now.Role)) {
		return nil, fault.New(fault.ErrSchema, "%s: it is saved with the role %s, and now has the role %s; give the new type another name, and move the data in a persist.MigrateWorld step", saved.Name, saved.Role, now.Role)
	}
	if err := r.find(); err != nil {
		return nil, fmt.Errorf("%s: %w", now.Name, err)
	}
	return r, nil
}

func isComponent(role archive.Role) bool { return role == archive.Component || role == archive.Sparse }

// find chains steps from the saved form to the present one.
func (r *route) find() error {
	at, err := newForm(r.saved.Version, valueExpr(r.saved), nil)
	if err != nil {
		return err
	}
	goal, err := newForm(r.successor.Schema.Version, valueExpr(r.successor.Schema), valuePlan(r.successor))
	if err != nil {
		return err
	}
	options, err := r.options(goal)
	if err != nil {
		return err
	}
	var passed []uint64
	for at.hash != goal.hash {
		if slices.Contains(passed, at.hash) {
			return fault.New(fault.ErrSchema, "its migrations loop: they lead from %s back to it; remove the step that goes backwards", at)
		}
		passed = append(passed, at.hash)
		next := r.choose(options, at, goal)
		if next == nil && (at.schema == nil || at.schema.Version != goal.schema.Version) {
			return gap(r.successor, at, goal)
		}
		if next == nil {
			r.convert(at, goal)
			break
		}
		if next.from.hash != at.hash {
			r.convert(at, next.from)
		}
		r.migrates = true
		r.transforms = append(r.transforms, next.transform)
		at = next.to
	}
	return nil
}

// options returns the steps that do not lead past the goal.
func (r *route) options(goal form) (options []*option, err error) {
	forms := []form{goal}
	for _, s := range r.steps() {
		o, err := s.How.(step).option(r, goal)
		if err != nil {
			return nil, err
		}
		if o == nil {
			continue
		}
		if o.typed {
			forms = append(forms, o.from, o.to)
		}
		if slices.ContainsFunc(options, func(other *option) bool { return other.from.hash == o.from.hash }) {
			return nil, fault.New(fault.ErrSchema, "two of its migrations start from %s; remove one", o.from)
		}
		options = append(options, o)
	}
	for _, o := range options {
		if i := slices.IndexFunc(forms, func(f form) bool { return f.hash == o.to.hash }); i >= 0 && !o.typed {
			o.to = forms[i]
		}
	}
	return options, nil
}

func (r *route) steps() (steps []binding.Step) {
	add := func(b *binding.Binding, bound *binding.Bound) {
		for _, s := range b.Steps {
			if bound != nil && s.For == bound.Type.Declared {
				steps = append(steps, s)
			}
		}
	}
	add(r.b, r.successor)
	if r.b != r.game {
		add(r.game, r.inGame(r.successor))
	}
	return steps
}

// choose prefers the step from this very hash. A version may have shipped in several shapes, which
// automatic evolution joins, so failing that it takes a step out of this version.
func (r *route) choose(options []*option, at, goal form) (best *option) {
	if i := slices.IndexFunc(options, func(o *option) bool { return o.from.hash == at.hash }); i >= 0 {
		return options[i]
	}
	if at.schema == nil {
		return nil
	}
	risks := func(to form) int { return len(convert.New(at.schema.Type, to.plan, &r.Defaults).Risks()) }
	least := -1
	if at.schema.Version == goal.schema.Version {
		least = risks(goal)
	}
	for _, o := range options {
		if o.typed && o.from.schema.Version == at.schema.Version {
			if n := risks(o.from); least < 0 || n < least {
				best, least = o, n
			}
		}
	}
	return best
}

func (r *route) convert(from, to form) {
	c := convert.New(from.schema.Type, to.plan, &r.Defaults)
	r.converters = append(r.converters, c)
	r.transforms = append(r.transforms, c.Append)
}

func (f form) String() string {
	if f.schema == nil {
		return fmt.Sprintf("hash %#016x", f.hash)
	}
	return fmt.Sprintf("version %d (hash %#016x)", f.schema.Version, f.hash)
}

func gap(successor *binding.Bound, at, goal form) error {
	remedy := fmt.Sprintf("add a persist.MigrateRaw[%v] step from that hash, or correct the one that leads to it", successor.Type.Declared)
	if at.schema != nil {
		remedy = fmt.Sprintf("add a persist.Migrate[%v] step from version %d, which is %.200s", successor.Type.Declared, at.schema.Version, at.schema.Type)
	}
	return fault.New(fault.ErrSchema, "no migration leads on from %s towards %s; %s", at, goal, remedy)
}

// record notes what the route has done.
func (r *route) record(j *Journal) {
	now := r.successor.Schema
	if now.Name != r.saved.Name {
		j.Notes = append(j.Notes, convert.Note{Action: convert.Renamed, Path: now.Name, Old: r.saved.Name})
	}
	if now.Role != r.saved.Role || now.Role == archive.Relation && now.Type.Kind != r.saved.Type.Kind {
		j.Notes = append(j.Notes, convert.Note{Action: convert.Converted, Path: now.Name})
	}
	if r.migrates {
		j.Migrated = append(j.Migrated, Migration{now.Name, r.saved.Version, now.Version})
	}
	for _, c := range r.converters {
		for _, note := range c.Notes() {
			note.Path = now.Name + note.Path
			j.Notes = append(j.Notes, note)
		}
	}
}
