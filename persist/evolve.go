package persist

import (
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
	"github.com/cairn-ecs/cairn/persist/internal/refs"
)

// evolving holds the options that concern how saved data meets the game's types.
type evolving struct {
	mapping        map[archive.ID]archive.ID
	mergeResources bool
	strict         evolve.Strictness
}

// Strict makes loading refuse three things that it otherwise accepts, and that are usually mistakes: a saved
// type that the game does not register, a saved enum that the game no longer declares with [Enum], and a
// resource or field of one that was set before the first load and would become zero since the save lacks it.
func Strict() Option { return option(func(c *config) { c.strict = evolve.Strict }) }

// loading returns the options for one load or merge.
func (c *config) loading() evolve.Options {
	loading := &govalue.Loading{Limits: c.slot.Env.Limits, Salvage: c.salvage != nil}
	return evolve.Options{Env: c.slot.Env, Loading: loading, Strict: c.strict}
}

// A prepared is a save that is ready to replace the contents of a world.
type prepared struct {
	staged *binding.Staged
	report Report
	// evolved means that the world will not hold exactly the save's rows, so that a slot must start a
	// new lineage and keep the original.
	evolved bool
}

// checkRelease refuses a typed step that would never run, and options under which a whole-world step would
// run twice on one save.
func (c *config) checkRelease(b *binding.Binding) error {
	if err := evolve.CheckSteps(b); err != nil || len(b.WorldSteps) == 0 {
		return err
	}
	if c.game == "" {
		return errors.New("the world has a persist.MigrateWorld step, which goes by the game's version; pass persist.Game")
	}
	if last := b.WorldSteps[len(b.WorldSteps)-1].Version; last > c.version {
		return fmt.Errorf("the world has a persist.MigrateWorld step to version %d, and persist.Game gives version %d; raise it", last, c.version)
	}
	return nil
}

// checkGame refuses a save that is another game's, or a later release's.
func (c *config) checkGame(b *binding.Binding, a *archive.Archive) error {
	named := c.game != "" && a.Game != ""
	switch {
	case named && a.Game != c.game:
		return fault.New(ErrWrongGame, "wrong game: the save is of %q, and this is %q", a.Game, c.game)
	case named && a.GameVersion > c.version:
		return fault.New(ErrTooNew, "too new: the save is of %s version %d, and this is version %d; update the game", a.Game, a.GameVersion, c.version)
	}
	return evolve.Recognize(b, a)
}

// outdated reports whether a save is one that loading would evolve, so that it is to be kept for good
// when it is replaced.
func outdated(b *binding.Binding, a *archive.Archive) bool { return evolve.Outdated(b, a) }

// prepare does all of loading that can fail. It changes neither a nor the world.
func (c *config) prepare(b *binding.Binding, a *archive.Archive) (*prepared, error) {
	if err := c.checkGame(b, a); err != nil {
		return nil, err
	}
	options := c.loading()
	a, journal, err := evolve.Apply(b, a, options)
	if err != nil {
		return nil, err
	}
	mended, cut := refs.Mend(b, a)
	p := &prepared{report: newReport(b, a, journal, refs.Dangling(a), cut)}
	p.staged, err = b.Stage(mended, options.Loading)
	if err != nil {
		return nil, err
	}
	p.report.Rejected = options.Loading.Rejected
	p.evolved = journal.Changed || p.report.Cut != nil || p.report.Rejected != nil
	return p, nil
}

// install replaces the contents of the world. It cannot fail.
func (p *prepared) install(recovery Recovery) Report {
	p.staged.Replace()
	p.report.Recovery = recovery
	return p.report
}
