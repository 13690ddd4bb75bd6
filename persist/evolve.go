package persist

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// evolving holds the options that concern how saved data meets the game's types.
type evolving struct{}

// A prepared is a save that is ready to replace the contents of a world.
type prepared struct {
	staged *binding.Staged
	report Report
	// evolved means that the world will not hold exactly the save's rows, so that a slot must start a
	// new lineage and keep the original.
	evolved bool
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
	shared, foreign := false, ""
	for _, s := range a.Schemas {
		bound := b.Known(s.Name)
		if !binding.BuiltIn(s.Name) {
			shared, foreign = shared || bound != nil, s.Name
		}
		if bound != nil && s.Version > bound.Schema.Version {
			return fault.New(ErrTooNew, "too new: %s is saved at version %d, and this game has version %d; update the game", s.Name, s.Version, bound.Schema.Version)
		}
	}
	if !shared && foreign != "" {
		return fault.New(ErrWrongGame, "wrong game: this game knows none of the saved types, such as %s; register types before loading, with ecs.RenamedFrom if they have moved", foreign)
	}
	return nil
}

// prepare does all of loading that can fail. It changes neither a nor the world.
func (c *config) prepare(b *binding.Binding, a *archive.Archive) (p *prepared, err error) {
	if err := c.checkGame(b, a); err != nil {
		return nil, err
	}
	p = &prepared{}
	for _, t := range a.Tables {
		for _, column := range t.Columns {
			s := column.Schema
			if bound := b.Known(s.Name); bound == nil {
				p.report.Unknown = append(p.report.Unknown, s.Name)
			} else if !bound.Schema.Equal(s) {
				return nil, fault.New(ErrSchema, "%s: it is saved as the %s %s, and is now the %s %s", s.Name, s.Role, s.Type, bound.Schema.Role, bound.Schema.Type)
			}
		}
	}
	slices.Sort(p.report.Unknown)
	p.report.Unknown = slices.Compact(p.report.Unknown)
	p.staged, err = b.Stage(a)
	return p, err
}

// install replaces the contents of the world. It cannot fail.
func (p *prepared) install(recovery Recovery) Report {
	p.staged.Replace()
	p.report.Recovery = recovery
	return p.report
}
