package evolve

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/persist/internal/convert"
)

// successors returns, by saved name, the registered type that loads it.
func (e *evolver) successors(schemas []*archive.Schema) (map[string]*binding.Bound, error) {
	types := e.b.Types()
	saved, wanted := make([]string, len(schemas)), make([]convert.Names, len(types))
	for i, s := range schemas {
		saved[i] = s.Name
	}
	for i, bound := range types {
		wanted[i] = convert.Names{Now: bound.Schema.Name, Was: bound.Type.RenamedFrom}
		if own := e.inGame(bound); own != nil && own != bound {
			inherited := append([]string{own.Schema.Name}, own.Type.RenamedFrom...)
			wanted[i].Was = slices.Concat(wanted[i].Was, slices.DeleteFunc(inherited, func(name string) bool { return e.b.Known(name) != nil }))
		}
	}
	origins, err := convert.Match(saved, wanted)
	successors := make(map[string]*binding.Bound, len(origins))
	for i, at := range origins {
		if at >= 0 {
			successors[saved[at]] = types[i]
		}
	}
	return successors, err
}

// inGame returns the game's type that has or had the name of one in a whole-world step, or nil. The
// step's type shares its earlier names and its migrations.
func (e *evolver) inGame(bound *binding.Bound) *binding.Bound {
	name := bound.Schema.Name
	if own := e.game.Known(name); own != nil {
		return own
	}
	for _, own := range e.game.Types() {
		if slices.Contains(own.Type.RenamedFrom, name) {
			return own
		}
	}
	return nil
}

// Recognize refuses an archive that has a later version of a type, or none of the game's types.
func Recognize(b *binding.Binding, a *archive.Archive) error {
	successors, err := newEvolver(b, b, Options{}, nil).successors(a.Schemas)
	if err != nil {
		return err
	}
	// In a save that bears the game's name, a whole-world step may take over every type.
	shared := a.Game != "" && len(pending(b, a.GameVersion)) > 0
	foreign := ""
	for _, s := range a.Schemas {
		successor := successors[s.Name]
		if successor != nil && s.Version > successor.Schema.Version {
			return tooNew(s, successor)
		}
		if !binding.BuiltIn(s.Name) {
			shared = shared || successor != nil || b.Dropped[s.Name]
			foreign = s.Name
		}
	}
	if !shared && foreign != "" {
		return fault.New(fault.ErrWrongGame, "wrong game: this game knows none of the saved types, such as %s; register types before loading, with ecs.RenamedFrom if they have moved", foreign)
	}
	return nil
}

func tooNew(s *archive.Schema, successor *binding.Bound) error {
	return fault.New(fault.ErrTooNew, "too new: %s is saved at version %d, and this game has version %d; update the game", s.Name, s.Version, successor.Schema.Version)
}

// Outdated reports whether loading an archive would migrate it, or rewrite, rename or drop any of its rows.
func Outdated(b *binding.Binding, a *archive.Archive) bool {
	successors, err := newEvolver(b, b, Options{}, nil).successors(a.Schemas)
	if err != nil || len(pending(b, a.GameVersion)) > 0 {
		return true
	}
	return slices.ContainsFunc(inUse(a), func(s *archive.Schema) bool {
		if successor := successors[s.Name]; successor != nil {
			return !successor.Schema.Equal(s)
		}
		return b.Dropped[s.Name]
	})
}
