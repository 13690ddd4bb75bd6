package evolve

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/refs"
)

// A Setup is the How of a [binding.WorldStep]. It registers types with an empty world, and returns what
// to run once the save is in it.
type Setup func(*ecs.World) func() error

// IsMigration implements [binding.Migration].
func (Setup) IsMigration() {}

// A worldStep is a Setup, seen so that games with none do not link its code.
type worldStep interface {
	migrate(e *evolver, a *archive.Archive) (*archive.Archive, error)
}

// pending returns the whole-world steps that a save of the given game version needs.
func pending(b *binding.Binding, version int) []binding.WorldStep {
	if i := slices.IndexFunc(b.WorldSteps, func(s binding.WorldStep) bool { return s.Version > version }); i >= 0 {
		return b.WorldSteps[i:]
	}
	return nil
}

func (e *evolver) worldSteps(a *archive.Archive) (_ *archive.Archive, err error) {
	for _, step := range pending(e.b, a.GameVersion) {
		from := a.GameVersion
		err = guarded(func() (err error) {
			a, err = step.How.(worldStep).migrate(e, a)
			return err
		})
		if err != nil {
			return nil, inStep(step, err)
		}
		a.GameVersion = step.Version
		e.Changed = true
		e.Unknown = nil
		e.Migrated = append(e.Migrated, Migration{"", from, step.Version})
	}
	return a, nil
}

func inStep(step binding.WorldStep, err error) error {
	return fmt.Errorf("migrating the world to version %d: %w", step.Version, err)
}

// begin returns an evolver for the step's own world, and what to run in it.
func (setup Setup) begin(e *evolver) (*evolver, func() error, error) {
	w := ecs.NewWorld()
	b := binding.Declarations(w)
	b.Rules = e.Rules.Clone()
	b.World.PrefabOwner = e.b.World // so that the game's prefabs mean the same here
	b.PrefabKeys()
	run := setup(w)
	b, err := binding.Of(w)
	if err != nil {
		return nil, nil, err
	}
	return newEvolver(b, e.b, e.Options, e.Journal), run, nil
}

// migrate loads a into a world of its own, where the types that the step does not register are
// unknown data, runs the step, and returns that world.
func (setup Setup) migrate(e *evolver, a *archive.Archive) (*archive.Archive, error) {
	inner, run, err := setup.begin(e)
	if err != nil {
		return nil, err
	}
	if a, err = inner.fit(a, true); err != nil {
		return nil, err
	}
	a, _ = refs.Mend(inner.b, a)
	staged, err := inner.b.Stage(a, e.Loading)
	if err != nil {
		return nil, err
	}
	staged.Replace()
	if err := run(); err != nil {
		return nil, fault.New(fault.ErrSchema, "%w", err)
	}
	inner.b.World.AbandonLoops()
	result, _, err := inner.b.Start(e.Env.Limits)
	if err != nil {
		return nil, err
	}
	result.Game = a.Game
	result.Scene = a.Scene
	result.Tables = slices.DeleteFunc(result.Tables, func(t *archive.Table) bool { return a.Scene && t.Role == archive.Resource })
	return result, nil
}
