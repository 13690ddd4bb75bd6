package persist_test

import (
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

type (
	strictItem       struct{ N int }
	strictBag[T any] struct{ Held []T }
	strictClass      uint8
)

func TestMovedGenericTypeIsNotLeftUnknown(t *testing.T) {
	type bag = strictBag[map[string]*strictItem]
	moved := "old/game.strictBag[map[string]*example.com/old-items.v2/x.strictItem]"
	onEachShelf(t, func(s shelf) {
		load := func(savedAs string, opts ...ecs.Option) error {
			w := newHolder[int](nil).with(1)
			w.Spawn(ecs.Register[bag](w, ecs.Name(savedAs)).With(bag{}))
			s.save(w)
			w = newHolder[int](nil).World
			ecs.Register[bag](w, opts...)
			return s.tryLoad(w)
		}
		s.refused(load(moved), moved+" seems to have moved", "ecs.RenamedFrom")
		noError(s, load(moved, ecs.RenamedFrom(moved)))
		noError(s, load("old/game.strictBag[map[string]*old/game.Other]"))
	})
}

func TestStrictRefusesUnknownTypes(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		w := newHolder[int](nil).with(1)
		w.Spawn(ecs.Register[strictItem](w, ecs.Name("Mod")).With(strictItem{}))
		s.save(w)
		w = newHolder[int](nil).World
		s.refused(s.tryLoad(w, persist.Strict()), "Mod: no registered type loads it", `persist.Drop(w, "Mod")`)
		s.refused(s.tryMerge(w, persist.Strict()), "Mod: no registered type loads it")
		s.equal(w.Len(), 0)
		s.equal(s.load(w).Unknown, []string{"Mod"})
		persist.Drop(w, "Mod")
		s.equal(s.load(w, persist.Strict()).Dropped, []string{"Mod"})
	})
}

func TestStrictRefusesAnEnumThatIsNoLongerDeclared(t *testing.T) {
	type hero struct{ Classes []strictClass }
	classes := func(w *ecs.World) { persist.Enum(w, persist.Member("Mage", strictClass(1))) }
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[hero](nil).with(hero{[]strictClass{1}}))
		s.load(newHolder[hero](classes).World, persist.Strict())
		s.save(newHolder[hero](classes).with(hero{[]strictClass{1}}))
		s.refused(s.tryLoad(newHolder[hero](nil).World, persist.Strict()), "Thing.Classes[]: it is saved as an enum", "persist.Enum")
		s.equal(s.load(newHolder[hero](nil).World).Converted, []string{"Thing.Classes[]"})
	})
}

func TestStrictRefusesToZeroAResourceThatWasSetBeforeLoading(t *testing.T) {
	type oldRules struct{ Lives int }
	type rules struct {
		Lives, Speed, SpeedUp int
		Cache                 *int `cairn:"-"`
	}
	onEachShelf(t, func(s shelf) {
		newGame := func(preset rules) *ecs.World {
			w := newHolder[int](nil).World
			ecs.RegisterResource[rules](w, ecs.Name("Rules")).Set(preset)
			return w
		}
		s.save(newHolder[int](nil).with(1))
		s.refused(s.tryLoad(newGame(rules{Lives: 3}), persist.Strict()), "Rules: it was set before loading", "persist.Default")
		s.load(newGame(rules{Cache: new(int)}), persist.Strict())
		w := newGame(rules{Lives: 3})
		persist.Default(w, rules{Lives: 3})
		s.load(w, persist.Strict())

		w = ecs.NewWorld()
		ecs.RegisterResource[oldRules](w, ecs.Name("Rules"))
		s.save(w, persist.Replace())
		s.load(newGame(rules{Lives: 3}), persist.Strict())
		err := s.tryLoad(newGame(rules{SpeedUp: 2}), persist.Strict())
		s.refused(err, "Rules.SpeedUp: it was set before loading")
		s.equal(strings.Count(err.Error(), "Rules."), 1)
	})
}

func TestAllOfASavesSchemaErrorsAreReportedAtOnce(t *testing.T) {
	type oldItem struct{ Weight, Colour int }
	type oldHero struct {
		Hat, Cape string
		HP        int
		Name      int
		Items     []oldItem
	}
	type hero struct {
		HP    int8
		Name  string
		Items []struct{ Weight int }
	}
	onEachShelf(t, func(s shelf) {
		w := newHolder[oldHero](nil).with(oldHero{}, oldHero{HP: 300}, oldHero{HP: 400, Items: []oldItem{{}}})
		ecs.RegisterResource[int](w, ecs.Name("Clock"))
		ecs.RegisterResource[bool](w, ecs.Name("Mod"))
		s.save(w)
		w = newHolder[hero](nil).World
		ecs.RegisterResource[int](w, ecs.Name("Clock"), ecs.Version(1))
		s.refused(s.tryLoad(w, persist.Strict()), "7 problems:\n",
			"\tClock: no migration leads on",
			"\tMod: no registered type",
			"\tThing of entity 1: saved field Hat has no place",
			"\tThing of entity 1: saved field Cape has no place",
			"\tThing.Name of entity 1: it is saved as int64, and is now string",
			"\tThing.HP of entity 2: the saved value 300 does not fit",
			"\tThing.Items[] of entity 3: saved field Colour has no place")

		w = newHolder[struct{ A, B func() }](nil).World
		ecs.RegisterResource[chan int](w, ecs.Name("Wake"))
		s.refused(s.trySave(w), "3 problems", "Thing.A: a func", "Thing.B: a func", "Wake: a chan")
	})
}
