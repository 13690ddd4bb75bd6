package evolve

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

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
			a, err = e.worldStep(a, step)
			return err
		})
		if err != nil {
			return nil, inStep(step, err)
		}
		e.Changed, e.Unknown, e.Migrated = true, nil, append(e.Migrated, Migration{"", from, step.Version})
	}
	return a, nil
}

func inStep(step binding.WorldStep, err error) error {
	return fmt.Errorf("migrating the world to version %d: %w", step.Version, err)
}

// setUp returns an evolver for the step's own world, and what to run in it.
func (e *evolver) setUp(step binding.WorldStep) (*evolver, func() error, error) {
	w := ecs.NewWorld()
	b := binding.Declarations(w)
	b.Rules = e.Rules.Clone()
	b.World.PrefabOwner = e.b.World // so that the game's prefabs mean the same here
	b.PrefabKeys()
	b.World.BeforeSave = slices.Insert(b.World.BeforeSave, 0, func() { b.PrefabKeys() })
	run := step.Setup(w)
	b, err := binding.Of(w)
	if err != nil {
		return nil, nil, err
	}
	return newEvolver(b, e.b, e.env, e.Journal), run, nil
}

// worldStep loads a into a world of its own, where the types that the step does not register are
// unknown data, runs the step, and returns that world.
func (e *evolver) worldStep(a *archive.Archive, step binding.WorldStep) (*archive.Archive, error) {
	inner, run, err := e.setUp(step)
	if err != nil {
		return nil, err
	}
	if a, err = inner.whole(a); err != nil {
		return nil, err
	}
	staged, err := inner.b.Stage(a)
	if err != nil {
		return nil, err
	}
	staged.Replace()
	if err := run(); err != nil {
		return nil, fault.New(fault.ErrSchema, "%w", err)
	}
	inner.b.World.AbandonLoops()
	result, _, err := inner.b.Start(e.env.Limits)
	if err != nil {
		return nil, err
	}
	result.Game, result.GameVersion, result.Scene = a.Game, step.Version, a.Scene
	result.Tables = slices.DeleteFunc(result.Tables, func(t *archive.Table) bool { return a.Scene && t.Role == archive.Resource })
	return result, nil
}
