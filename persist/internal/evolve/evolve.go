// Package evolve turns an archive from any earlier release into one with the game's own schemas. It
// runs the whole-world steps, matches names, and takes each column along its route of migrations.
package evolve

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A Journal is what was done to an archive. Entries may repeat.
type Journal struct {
	// Changed means that saved rows were rewritten, renamed or dropped.
	Changed bool
	// The paths of Notes start with the name of the type.
	Notes    []convert.Note
	Migrated []Migration
	Unknown  []string
}

// A Migration is the steps that one type went through, or with no name, a whole-world step.
type Migration struct {
	Name     string
	From, To int
}

// Options are how one save is loaded.
type Options struct {
	Env     archive.Env
	Loading *govalue.Loading // made from the limits of Env, if it is nil
	Strict  Strictness       // or nil
}

// An evolver fits archives to one world: the game's, or that of a whole-world step.
type evolver struct {
	b, game *binding.Binding
	Options
	convert.Defaults
	*Journal
	// problems has the reasons so far why the archive does not fit. Work goes on, to find them all.
	problems govalue.Problems
	// rewritten counts the bytes of the columns that were made anew, which defaults can multiply.
	rewritten int
}

func newEvolver(b, game *binding.Binding, o Options, j *Journal) *evolver {
	if o.Loading == nil {
		o.Loading = &govalue.Loading{Limits: o.Env.Limits}
	}
	encoder := &govalue.Encoder{Limits: o.Env.Limits.WithDefaults()}
	return &evolver{b: b, game: game, Options: o, Defaults: convert.Defaults{Rules: b.Rules, Encoder: encoder}, Journal: j}
}

// Apply returns an archive that [binding.Binding.Stage] accepts, with every resource that the game has.
// It shares all that it can with saved, which does not change.
func Apply(b *binding.Binding, saved *archive.Archive, o Options) (*archive.Archive, *Journal, error) {
	e := newEvolver(b, b, o, &Journal{})
	a, err := e.worldSteps(saved)
	if err != nil {
		return nil, nil, err
	}
	a, err = e.fit(a, true)
	return a, e.Journal, err
}

// ApplyToPart is [Apply] for the tables with some roles only. It adds no resource.
func ApplyToPart(b *binding.Binding, saved *archive.Archive, o Options, wanted func(archive.Role) bool) (*archive.Archive, *Journal, error) {
	e := newEvolver(b, b, o, &Journal{})
	a, err := e.worldSteps(saved)
	if err != nil {
		return nil, nil, err
	}
	part := *a
	part.Tables = slices.DeleteFunc(slices.Clone(a.Tables), func(t *archive.Table) bool { return !wanted(t.Role) })
	a, err = e.fit(&part, false)
	return a, e.Journal, err
}

// fit gives an archive the world's schemas, and if it is to be whole, the resources that it lacks.
func (e *evolver) fit(a *archive.Archive, whole bool) (*archive.Archive, error) {
	successors, err := e.successors(a.Schemas)
	if err != nil {
		return nil, err
	}
	routes, kept := e.plan(a, successors)
	if len(routes) > 0 {
		a = e.b.InWorldPrefabs(a) // migrations and defaults are the game's code, and use its numbers
		if err := e.rewrite(a, routes); err != nil {
			return nil, err
		}
		a.Schemas = kept
		a.Prefabs = e.b.PrefabKeys()
		e.Changed = true
	}
	if len(routes) > 0 && e.problems.Err() == nil {
		if err := regroup(a, e.Env); err != nil {
			return nil, err
		}
	}
	if whole {
		a = e.complete(a, kept)
	}
	if e.Strict != nil && e.b == e.game {
		e.Strict(e, a)
	}
	return a, e.problems.Err()
}

// plan returns the route for the name of each saved type that changes, which is nil for one that goes
// no further, and the schemas that the result has.
func (e *evolver) plan(a *archive.Archive, successors map[string]*binding.Bound) (routes map[string]*route, kept []*archive.Schema) {
	routes = map[string]*route{}
	var unknown []*archive.Schema
	for _, s := range inUse(a) {
		switch successor := successors[s.Name]; {
		case successor == nil && e.b.Dropped[s.Name]:
			routes[s.Name] = nil
			e.Notes = append(e.Notes, convert.Note{Action: convert.Dropped, Path: s.Name})
		case successor == nil:
			kept = append(kept, s)
			unknown = append(unknown, s)
			e.Unknown = append(e.Unknown, s.Name)
		case successor.Schema.Equal(s):
			kept = append(kept, s)
		default:
			r, err := e.route(s, successor)
			e.problems.Add(err)
			routes[s.Name] = r
			kept = append(kept, successor.Schema)
		}
	}
	e.checkUnknown(unknown, successors)
	return routes, kept
}

// inUse returns the schemas that have rows.
func inUse(a *archive.Archive) []*archive.Schema {
	used := make(map[*archive.Schema]bool, len(a.Schemas))
	for _, t := range a.Tables {
		for _, c := range t.Columns {
			used[c.Schema] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(a.Schemas), func(s *archive.Schema) bool { return !used[s] })
}

// rewrite replaces each table of a with one whose columns have followed their routes. A column that is
// refused is left out, and the reason is among the problems. An error means that work cannot go on.
func (e *evolver) rewrite(a *archive.Archive, routes map[string]*route) error {
	for i, t := range a.Tables {
		u := &archive.Table{Role: t.Role, IDs: t.IDs}
		for _, c := range t.Columns {
			r, changes := routes[c.Schema.Name]
			if !changes {
				u.Columns = append(u.Columns, c)
			}
			if r == nil {
				continue
			}
			followed, err := r.follow(c, t.IDs)
			if err != nil {
				return err
			}
			if !r.refused {
				u.Columns = append(u.Columns, followed)
			}
		}
		a.Tables[i] = u
	}
	for _, s := range a.Schemas {
		if r := routes[s.Name]; r != nil {
			r.record(e.Journal)
		}
	}
	return nil
}

// complete adds the default of each resource that is not among the schemas that a has rows of. The result
// is in no order.
func (e *evolver) complete(a *archive.Archive, present []*archive.Schema) *archive.Archive {
	has := make(map[string]bool, len(present))
	for _, s := range present {
		has[s.Name] = true
	}
	var added []*archive.Table
	prefabs := false
	for _, bound := range e.b.Types() {
		s := bound.Schema
		if s.Role != archive.Resource || bound.Type.Idle != nil || has[s.Name] {
			continue
		}
		row, err := e.Row(bound.Plan)
		if err != nil {
			e.problems.Add(govalue.Locate(fault.New(fault.ErrSchema, "its default cannot be saved: %w", err), s.Name, s.Role, 0))
			continue
		}
		t := &archive.Table{Role: s.Role, IDs: []archive.ID{0}, Columns: []archive.Column{{Schema: s}}}
		t.Columns[0].Append(row)
		added = append(added, t)
		prefabs = prefabs || s.Type.Holds(archive.Prefab)
		e.Notes = append(e.Notes, convert.Note{Action: convert.Defaulted, Path: s.Name})
	}
	if added == nil {
		return a
	}
	if prefabs {
		a = e.b.InWorldPrefabs(a)
	}
	completed := *a
	completed.Tables = append(slices.Clip(a.Tables), added...)
	return &completed
}
