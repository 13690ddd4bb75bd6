package evolve

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// Check returns every reason why a save with these schemas and this game version might not load, or
// would leave data of the game's own unknown. It runs no migration, only the setup of whole-world steps.
func Check(b *binding.Binding, schemas []*archive.Schema, version int) (problems []error) {
	e := newEvolver(b, b, Options{}, nil)
	for _, step := range pending(b, version) {
		inner, _, err := step.How.(Setup).begin(e)
		if err != nil {
			return append(problems, inStep(step, err))
		}
		unknown, found := inner.check(schemas)
		for _, err := range found {
			problems = append(problems, inStep(step, err))
		}
		schemas = slices.Concat(unknown, inner.b.Schemas())
	}
	unknown, found := e.check(schemas)
	for _, s := range unknown {
		if !binding.BuiltIn(s.Name) {
			found = append(found, errNoSuccessor(s))
		}
	}
	return append(problems, found...)
}

func (e *evolver) check(schemas []*archive.Schema) (unknown []*archive.Schema, problems []error) {
	successors, err := e.successors(schemas)
	if err != nil {
		return nil, []error{err}
	}
	for _, s := range schemas {
		if successor := successors[s.Name]; successor != nil {
			problems = append(problems, e.risks(s, successor)...)
		} else if !e.b.Dropped[s.Name] {
			unknown = append(unknown, s)
		}
	}
	return unknown, problems
}

func (e *evolver) risks(saved *archive.Schema, successor *binding.Bound) (risks []error) {
	r, err := e.route(saved, successor)
	if err != nil {
		return []error{err}
	}
	now := successor.Schema
	if now.Role == archive.Relation && saved.Type.Kind == archive.Slice && now.Type.Kind != archive.Slice {
		risks = append(risks, fault.New(fault.ErrSchema, "%s: it is saved with many targets, and now has one; choose among them in a persist.MigrateWorld step", now.Name))
	}
	for _, c := range r.converters {
		for _, err := range c.Risks() {
			risks = append(risks, govalue.Locate(err, now.Name, now.Role, 0))
		}
	}
	return risks
}
