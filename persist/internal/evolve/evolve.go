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

// An evolver fits archives to one world: the game's, or that of a whole-world step.
type evolver struct {
	b, game *binding.Binding
	env     archive.Env
	convert.Defaults
	*Journal
}

func newEvolver(b, game *binding.Binding, env archive.Env, j *Journal) *evolver {
	return &evolver{b, game, env, convert.Defaults{Rules: b.Rules, Encoder: &govalue.Encoder{Limits: env.Limits.WithDefaults()}}, j}
}

// Apply returns an archive that [binding.Binding.Stage] accepts, with every resource that the game has.
// It shares all that it can with saved, which does not change.
func Apply(b *binding.Binding, saved *archive.Archive, env archive.Env) (*archive.Archive, *Journal, error) {
	e := newEvolver(b, b, env, &Journal{})
	a, err := e.worldSteps(saved)
	if err == nil {
		a, err = e.whole(a)
	}
	if err == nil {
		err = e.checkMoved(saved)
	}
	return a, e.Journal, err
}

// ApplyToPart is [Apply] for the tables with some roles only. It adds no resource.
func ApplyToPart(b *binding.Binding, saved *archive.Archive, env archive.Env, wanted func(archive.Role) bool) (*archive.Archive, *Journal, error) {
	e := newEvolver(b, b, env, &Journal{})
	a, err := e.worldSteps(saved)
	if err == nil {
		a = new(*a)
		a.Tables = slices.DeleteFunc(slices.Clone(a.Tables), func(t *archive.Table) bool { return !wanted(t.Role) })
		a, err = e.fit(a)
	}
	if err == nil {
		err = e.checkMoved(saved)
	}
	return a, e.Journal, err
}

func (e *evolver) whole(a *archive.Archive) (*archive.Archive, error) {
	a, err := e.fit(a)
	if err != nil {
		return nil, err
	}
	return e.complete(a)
}

func (e *evolver) fit(a *archive.Archive) (*archive.Archive, error) {
	heirs, err := e.heirs(a.Schemas)
	if err != nil {
		return nil, err
	}
	routes := map[string]*route{} // by saved name; nil drops it
	var kept []*archive.Schema
	for _, s := range inUse(a) {
		switch heir := heirs[s.Name]; {
		case heir == nil && e.b.Dropped[s.Name]:
			routes[s.Name], e.Notes = nil, append(e.Notes, convert.Note{Action: convert.Dropped, Path: s.Name})
		case heir == nil:
			kept, e.Unknown = append(kept, s), append(e.Unknown, s.Name)
		case heir.Schema.Equal(s):
			kept = append(kept, s)
		default:
			if routes[s.Name], err = e.route(s, heir); err != nil {
				return nil, err
			}
			kept = append(kept, heir.Schema)
		}
	}
	if len(routes) == 0 {
		return a, nil
	}
	a = e.b.InWorldPrefabs(a) // migrations and defaults are the game's code, and use its numbers
	if err := e.rewrite(a, routes); err != nil {
		return nil, err
	}
	a.Schemas, a.Prefabs, e.Changed = kept, e.b.PrefabKeys(), true
	return a, regroup(a, e.env)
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

// rewrite replaces each table of a with one whose columns have followed their routes.
func (e *evolver) rewrite(a *archive.Archive, routes map[string]*route) (err error) {
	for i, t := range a.Tables {
		u := &archive.Table{Role: t.Role, IDs: t.IDs}
		for _, c := range t.Columns {
			r, changes := routes[c.Schema.Name]
			if changes && r == nil {
				continue
			}
			if changes {
				if c, err = r.follow(c, t.IDs); err != nil {
					return err
				}
			}
			u.Columns = append(u.Columns, c)
		}
		a.Tables[i] = u
	}
	for _, r := range routes {
		if r != nil {
			r.record(e.Journal)
		}
	}
	return nil
}

// complete adds the default of each resource that a lacks. The result is in no order.
func (e *evolver) complete(a *archive.Archive) (*archive.Archive, error) {
	for _, bound := range e.b.Types() {
		s := bound.Schema
		holds := func(t *archive.Table) bool { return t.Role == archive.Resource && t.Columns[0].Schema.Name == s.Name }
		if s.Role != archive.Resource || bound.Type.Idle != nil || slices.ContainsFunc(a.Tables, holds) {
			continue
		}
		row, err := e.Row(bound.Plan)
		if err != nil {
			return nil, govalue.Locate(fault.New(fault.ErrSchema, "its default cannot be saved: %w", err), s.Name, s.Role, 0)
		}
		if s.Type.Holds(archive.Prefab) {
			a = e.b.InWorldPrefabs(a)
		}
		t := &archive.Table{Role: s.Role, IDs: []archive.ID{0}, Columns: []archive.Column{{Schema: s}}}
		t.Columns[0].Append(row)
		a = new(*a)
		a.Tables = append(slices.Clip(a.Tables), t)
		e.Notes = append(e.Notes, convert.Note{Action: convert.Defaulted, Path: s.Name})
	}
	return a, nil
}
