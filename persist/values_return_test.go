package persist_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

// A valueTicket marshals any text, and unmarshals only that of four letters.
type valueTicket struct{ text string }

func (v valueTicket) MarshalText() ([]byte, error) { return []byte(v.text), nil }

func (v *valueTicket) UnmarshalText(text []byte) error {
	v.text = "half-written"
	if len(text) != 4 {
		return fmt.Errorf("a ticket has 4 letters, not %d", len(text))
	}
	v.text = string(text)
	return nil
}

type valueBooth struct {
	Tickets []valueTicket
	Seats   int
}

// A valueLooseBooth is saved as a valueBooth is, with no check.
type valueLooseBooth struct {
	Tickets []string
	Seats   int
}

func TestZeroValueLoadsEvenIfItsUnmarshalerRefusesIt(t *testing.T) {
	type before struct{ Seats int }
	type after struct {
		Seats int
		Added valueTicket
	}
	onEachShelf(t, func(s shelf) {
		want := valueBooth{[]valueTicket{{}, {"abcd"}}, 2}
		s.equal(reloaded(s, nil, want), want)
		got, err := evolved[after](s, nil, before{3})
		noError(s, err)
		s.equal(got, []after{{Seats: 3}})
	})
}

func TestValueThatWouldNotLoadIsRefusedWhenSaved(t *testing.T) {
	type asset struct{ name string }
	catalogue := func(w *ecs.World) {
		persist.Encoding(w,
			func(a *asset) (string, error) { return a.name, nil },
			func(name string) (*asset, error) { return nil, errors.New("there is no asset " + name) })
	}
	onEachShelf(t, func(s shelf) {
		refusedAtSave(s, nil, valueBooth{Tickets: []valueTicket{{"abcd"}, {"x"}}}, "Thing.Tickets[1] of entity 1: it would not load again", "not 1")
		refusedAtSave(s, nil, map[valueTicket]int{{"x"}: 1}, "Thing[key] of entity 1: it would not load again")
		refusedAtSave(s, nil, []valueCode{{}}, "Thing[0] of entity 1: it would not load again", "panicked")
		refusedAtSave(s, catalogue, struct{ Skin *asset }{&asset{"moss"}}, "Thing.Skin of entity 1", "there is no asset moss")
		refusedAtSave(s, catalogue, struct{ Skin *asset }{}, "Thing.Skin of entity 1", "panicked", "nil pointer")
	})
}

func TestSlotKeepsTheLastLoadableStateUntilAValueIsCorrected(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		h := newHolder[valueBooth](nil)
		slot := s.open(h.World, persist.OnError(func(error) {}))
		e := h.Spawn(h.thing.With(valueBooth{Tickets: []valueTicket{{"abcd"}}}))
		saved := func() string {
			reader := newHolder[valueBooth](nil)
			s.load(reader.World)
			return reader.values()[0].Tickets[0].text
		}
		noError(s, slot.Flush(s.Context()))
		h.thing.Get(e).Tickets[0].text = "abc"
		s.refused(slot.Flush(s.Context()), "Thing.Tickets[0] of entity 1")
		s.refused(slot.Flush(s.Context()), "Thing.Tickets[0] of entity 1")
		s.equal(saved(), "abcd")
		h.thing.Get(e).Tickets[0].text = "wxyz"
		noError(s, slot.Close(s.Context()))
		s.equal(saved(), "wxyz")
	})
}

func TestSalvageLoadsRefusedValuesAsZeroAndKeepsTheOriginal(t *testing.T) {
	want := []valueBooth{{[]valueTicket{{}, {"abcd"}, {}}, 1}, {[]valueTicket{{"wxyz"}}, 2}, {[]valueTicket{{}}, 3}}
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[valueLooseBooth](nil).with(
			valueLooseBooth{[]string{"x", "abcd", "y"}, 1}, valueLooseBooth{[]string{"wxyz"}, 2}, valueLooseBooth{[]string{"z"}, 3}))
		h := newHolder[valueBooth](nil)
		s.refused(s.tryLoad(h.World), "Thing.Tickets[0] of entity 1", "persist.Salvage()")

		s.equal(len(s.merge(h.World, persist.Salvage()).Rejected), 2)
		s.equal(h.values(), want)

		migrating := newHolder[int](func(w *ecs.World) {
			persist.Migrate[int](w, 0, 1, func(old valueBooth) (int, error) { return old.Seats, nil })
		}, ecs.Version(1))
		s.equal(len(s.load(migrating.World, persist.Salvage()).Rejected), 2)
		s.equal(migrating.values(), []int{1, 2, 3})

		h = newHolder[valueBooth](nil)
		slot := s.open(h.World, persist.Salvage())
		s.equal(h.values(), want)
		s.refused(slot.Report().Rejected[1], "Thing.Tickets[0] of entity 3", "not 1")
		s.equal(strings.Contains(slot.Report().String(), "loaded as zero: Thing.Tickets[0] of entity 1"), true)
		noError(s, slot.Close(s.Context()))
		s.equal(len(s.load(newHolder[valueBooth](nil).World).Rejected), 0)

		moments, err := persist.History(s.Context(), s.store, "save", s.with(nil)...)
		noError(s, err)
		original := newHolder[valueLooseBooth](nil)
		s.load(original.World, persist.At(moments[0]))
		s.equal(original.values()[2].Tickets, []string{"z"})
	})
}

func TestLockThatWasSavedHeldLoadsFree(t *testing.T) {
	type guarded struct {
		Lock sync.Mutex
		Best int
	}
	type state struct {
		state int32
		sema  uint32
	}
	type held struct {
		Lock struct{ mu state }
		Best int
	}
	type otherGo struct {
		Lock state
		Best int
	}
	onEachShelf(t, func(s shelf) {
		check := func(w *ecs.World) {
			s.save(w)
			h := newHolder[*guarded](nil)
			s.load(h.World)
			s.equal(h.values(), []*guarded{{Best: 7}})
		}
		check(newHolder[*held](nil).with(&held{struct{ mu state }{state{1, 2}}, 7}))
		check(newHolder[*otherGo](nil).with(&otherGo{state{1, 2}, 7}))
	})
}

func TestPrefabStateThatPointsToAnotherAssetIsSaved(t *testing.T) {
	type asset struct{ Size int }
	type look struct{ Skin *asset }
	assets := []*asset{{1}, {1}}
	newGame := func() (*ecs.World, func() *look) {
		w := ecs.NewWorld()
		persist.Encoding(w,
			func(a *asset) (bool, error) { return a == assets[1], nil },
			func(second bool) (*asset, error) { return assets[map[bool]int{true: 1}[second]], nil })
		looks := ecs.RegisterPrefabState[look](w)
		house := w.Prefabs().Define("house", looks.With(look{assets[0]}))
		return w, func() *look { return looks.Get(house) }
	}
	onEachShelf(t, func(s shelf) {
		w, state := newGame()
		s.equal(state().Skin == assets[0], true)
		state().Skin = assets[1]
		s.save(w)
		w, state = newGame()
		s.load(w)
		s.equal(state().Skin == assets[1], true)
	})
}
