package persist_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
)

type (
	lengthV0 struct{ Metres int }
	lengthV1 struct{ Centimetres int }
	lengthV2 struct{ Text string }
)

func declareLengths(w *ecs.World) {
	persist.Migrate[lengthV2](w, 1, 2, func(old lengthV1) (lengthV2, error) { return lengthV2{strconv.Itoa(old.Centimetres) + "cm"}, nil })
	persist.Migrate[lengthV2](w, 0, 1, func(old lengthV0) (lengthV1, error) { return lengthV1{100 * old.Metres}, nil })
}

func schemaHash(t testing.TB, version int, expr string) uint64 {
	s, err := archive.NewSchema("any", archive.Component, version, expr)
	noError(t, err)
	return s.Hash()
}

func TestStepsChainThroughRenamesForEveryRole(t *testing.T) {
	type earliest struct{ Metres int8 }
	want := []lengthV2{{"100cm"}, {"200cm"}, {"300cm"}, {"400cm"}, {"500cm"}, {"600cm"}}
	onEachShelf(t, func(s shelf) {
		for _, old := range []struct {
			version int
			w       *ecs.World
		}{
			{0, newRoster[earliest](0, "a.").fill(func(n int) earliest { return earliest{int8(n)} })},
			{0, newRoster[lengthV0](0, "a.").fill(func(n int) lengthV0 { return lengthV0{n} })},
			{1, newRoster[lengthV1](1, "b.").fill(func(n int) lengthV1 { return lengthV1{100 * n} })},
		} {
			s = s.empty()
			s.save(old.w)
			r := newRoster[lengthV2](2, "c.", "b.", "a.")
			declareLengths(r.World)
			report := s.load(r.World)
			s.equal(r.values(), want)
			s.equal([]any{len(report.Migrated), report.Migrated[0]}, []any{5, persist.Migration{Type: "c.Likes", From: old.version, To: 2}})
		}
	})
}

func TestStepsAreToldApartByHash(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		declare := func(w *ecs.World) {
			persist.Migrate[lengthV1](w, 0, 0, func(old lengthV0) (lengthV1, error) { return lengthV1{100 * old.Metres}, nil })
			persist.Migrate[lengthV1](w, 0, 0, func(old string) (lengthV0, error) { return lengthV0{len(old)}, nil })
		}
		got, err := evolved[lengthV1](s, declare, "abc")
		noError(s, err)
		s.equal(got, []lengthV1{{300}})
		got, err = evolved[lengthV1](s, declare, struct{ Centimetres int8 }{4})
		noError(s, err)
		s.equal(got, []lengthV1{{4}})

		s.save(newHolder[lengthV0](nil).with(lengthV0{2}))
		h := newHolder[lengthV0](func(w *ecs.World) {
			persist.Migrate[lengthV0](w, 0, 1, func(old lengthV0) (lengthV0, error) { return lengthV0{-old.Metres}, nil })
		}, ecs.Version(1))
		for range 2 {
			s.load(h.World)
			s.equal(h.values(), []lengthV0{{-2}})
			s.save(h.World)
		}
	})
}

func TestRawStepsJoinTheChainAndAreChecked(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[[2]uint8](nil).with([2]uint8{2, 3}))
		load := func(second func([]byte) ([]byte, error)) ([]lengthV2, error) {
			h := newHolder[lengthV2](declareLengths, ecs.Version(2))
			persist.MigrateRaw[lengthV2](h.World, s.archive().Schema("Thing").Hash(), 7, func(old []byte) ([]byte, error) { return []byte{old[0] * old[1]}, nil })
			persist.MigrateRaw[lengthV2](h.World, 7, schemaHash(s, 1, "{Centimetres int64}"), second)
			err := s.tryLoad(h.World)
			return h.values(), err
		}
		got, err := load(func(old []byte) ([]byte, error) { return binary.LittleEndian.AppendUint64(nil, uint64(old[0])), nil })
		noError(s, err)
		s.equal(got, []lengthV2{{"6cm"}})
		_, err = load(func(old []byte) ([]byte, error) { return old, nil })
		s.refused(err, "Thing of entity 1", "not a value of {Centimetres int64}")
		_, err = load(func(old []byte) ([]byte, error) { return old[1:1][:old[0]*40], nil })
		s.refused(err, "Thing of entity 1", "panicked")
	})
}

func TestGapOrLoopOrFailureInTheChainIsAnError(t *testing.T) {
	same := func(old lengthV0) (lengthV0, error) { return old, nil }
	cause := errors.New("too long")
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[lengthV0](nil).with(lengthV0{1}, lengthV0{2}))
		load := func(declare func(*ecs.World)) error {
			return s.tryLoad(newHolder[lengthV0](declare, ecs.Version(3)).World)
		}
		s.refused(load(nil), "no migration leads on from version 0", fmt.Sprintf("%#016x", schemaHash(s, 0, "{Metres int64}")), fmt.Sprintf("%#016x", schemaHash(s, 3, "{Metres int64}")))
		s.refused(load(func(w *ecs.World) {
			persist.Migrate[lengthV0](w, 0, 1, same)
			persist.Migrate[lengthV0](w, 2, 3, same)
		}), "persist.Migrate[persist_test.lengthV0] step from version 1")
		s.refused(load(func(w *ecs.World) {
			persist.Migrate[lengthV0](w, 0, 1, same)
			persist.Migrate[lengthV0](w, 1, 0, same)
		}), "loop")
		s.refused(load(func(w *ecs.World) {
			persist.Migrate[lengthV0](w, 0, 1, same)
			persist.Migrate[lengthV0](w, 0, 3, same)
		}), "two of its migrations")
		s.failed(load(func(w *ecs.World) {
			persist.Migrate[lengthV0](w, 0, 3, func(old lengthV0) (lengthV0, error) { return old, map[int]error{2: cause}[old.Metres] })
		}), cause, "Thing of entity 2: the migration from version 0 to 3 failed: too long")
	})
}

func TestMigrationReplaysTheLogFirstAndKeepsTheOriginal(t *testing.T) {
	check := func(s shelf, opening bool) {
		old := newHolder[lengthV0](nil)
		slot := s.open(old.with(lengthV0{1}))
		noError(s, slot.Flush(s.Context()))
		old.with(lengthV0{2}).Update(0)
		s.kill(slot)
		s.equal(s.archive().Len(), 1)

		want := []lengthV2{{"100cm"}, {"200cm"}}
		for i := range 4 {
			h := newHolder[lengthV2](declareLengths, ecs.Version(2))
			s.equal(s.load(h.World).Migrated != nil, i == 0)
			if opening {
				noError(s, s.open(h.World, persist.KeepHistory(1)).Close(s.Context()))
			}
			s.equal(h.values(), want)
			h.Update(0)
			s.save(h.World, persist.KeepHistory(1))
		}
		history, err := persist.History(s.Context(), s.store, "save", s.with(nil)...)
		noError(s, err)
		var original []lengthV0
		for _, moment := range history {
			if h := newHolder[lengthV0](nil); moment.Tick == 1 && s.tryLoad(h.World, persist.At(moment)) == nil {
				original = h.values()
			}
		}
		s.equal(original, []lengthV0{{1}, {2}})
	}
	onEachShelf(t, func(s shelf) {
		check(s, true)
		check(s.empty(), false)
	})
}

// declareLeash is a release in which a length has become an entity of its own, under its owner.
func declareLeash(w *ecs.World, failure error) {
	persist.MigrateWorld(w, 3, func(old *ecs.World) func() error {
		total := ecs.RegisterResource[int](old, ecs.Name("Total"))
		return func() error {
			*total.Get() *= 10
			return failure
		}
	})
	persist.MigrateWorld(w, 2, func(old *ecs.World) func() error {
		length, total := ecs.Register[lengthV1](old, ecs.Name("Thing"), ecs.Version(1)), ecs.RegisterResource[int](old, ecs.Name("Total"))
		kind := ecs.Register[ecs.Prefab](old, ecs.Name("Kind"))
		return func() error {
			for owner, row := range ecs.NewQuery1(length).All() {
				*total.Get() += row.Get().Centimetres
				old.Spawn(length.With(*row.Get()), kind.With(w.Prefabs().Ref("leash")), old.ChildOf(owner))
				length.Remove(owner)
			}
			return nil
		}
	})
}

func TestWorldStepsRunOnceInOrderAndSpanTypes(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newHolder[lengthV0](nil)
		name := ecs.Register[string](old.World)
		slot := s.open(old.World, persist.Game("dogs", 1))
		noError(s, slot.Flush(s.Context()))
		rex := old.Spawn(old.thing.With(lengthV0{2}), name.With("Rex"))
		old.Update(0)
		s.kill(slot)

		broken, cause := newHolder[lengthV2](declareLengths, ecs.Version(2)), errors.New("no")
		declareLeash(broken.with(lengthV2{"live"}), cause)
		s.failed(s.tryLoad(broken.World, persist.Game("dogs", 3)), cause, "migrating the world to version 3: no")
		s.failed(s.empty().trySave(broken.World), nil, "pass persist.Game")
		s.failed(s.tryLoad(broken.World, persist.Game("dogs", 2)), nil, "raise it")
		s.equal(broken.values(), []lengthV2{{"live"}})

		for _, migrated := range [][]persist.Migration{{{From: 1, To: 2}, {From: 2, To: 3}, {Type: "Thing", From: 0, To: 1}, {Type: "Thing", From: 1, To: 2}}, nil} {
			h := newHolder[lengthV2](declareLengths, ecs.Version(2))
			name, total := ecs.Register[string](h.World), ecs.RegisterResource[int](h.World, ecs.Name("Total"))
			kind := ecs.Register[ecs.Prefab](h.World, ecs.Name("Kind"))
			h.Prefabs().Define("bowl")
			declareLeash(h.World, nil)
			slot := s.open(h.World, persist.Game("dogs", 4))
			s.equal([]any{slot.Report().Migrated, slot.Report().Unknown}, []any{migrated, []string(nil)})
			s.equal([]any{h.Tick(), *name.Get(rex), h.thing.Has(rex), h.CountChildren(rex), *total.Get()}, []any{uint64(1), "Rex", false, 1, 2000})
			for leash := range h.Children(rex) {
				s.equal([]any{*h.thing.Get(leash), h.Prefabs().Key(*kind.Get(leash))}, []any{lengthV2{"200cm"}, "leash"})
			}
			s.kill(slot)
		}
	})
}

func TestRecordingFollowsTheDeclarationsOfItsGame(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		old := newRoster[lengthV0](0, "a.")
		tape := ecs.NewRecording(old.World)
		tape.Start()
		old.order.Handle(func(lengthV0) {})
		old.order.Send(lengthV0{3})
		old.Update(0)
		s.save(tape.World())

		r := newRoster[lengthV2](2, "a.")
		tape = ecs.NewRecording(r.World)
		declareLengths(r.World)
		s.equal(s.load(tape.World()).Migrated, []persist.Migration{{Type: "a.Order", From: 0, To: 2}})
	})
}
