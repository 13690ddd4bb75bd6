package persist_test

import (
	"bytes"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type (
	mistakeBank  struct{ Gold int }
	mistakePlace struct{ X int }
)

func TestATypeThatMovedToAnotherPackageIsNotLeftBehind(t *testing.T) {
	const old = "example.com/old.mistakeBank"
	game := func(opts ...ecs.Option) (*ecs.World, *ecs.Resource[mistakeBank]) {
		w := ecs.NewWorld()
		w.Spawn(ecs.Register[mistakePlace](w).With(mistakePlace{}))
		return w, ecs.RegisterResource[mistakeBank](w, opts...)
	}
	onEachShelf(t, func(s shelf) {
		w, bank := game(ecs.Name(old))
		bank.Get().Gold = 9
		s.save(w)

		w, _ = game()
		s.refused(s.tryLoad(w), old+" seems to have moved to", `ecs.RenamedFrom("`+old+`")`)
		s.refused(s.tryMerge(w, persist.MergeResources()), "seems to have moved")
		persist.Drop(w, old)
		s.equal(s.load(w).Dropped, []string{old})

		w, bank = game(ecs.RenamedFrom(old))
		s.load(w)
		s.equal(bank.Get().Gold, 9)

		w, _ = game(ecs.Name("new.mistakeBank"))
		s.equal(s.load(w).Unknown, []string{old})
	})
}

func TestAModsTypeMayShareItsGoNameWithTheGames(t *testing.T) {
	const modded = "example.com/mod.mistakeBank"
	game := func(banked bool) *ecs.World {
		w := ecs.NewWorld()
		ecs.Register[mistakePlace](w)
		if banked {
			ecs.Register[mistakeBank](w)
		}
		return w
	}
	onEachShelf(t, func(s shelf) {
		type sameShape mistakeBank
		w := game(true)
		w.Spawn(ecs.Register[sameShape](w, ecs.Name(modded)).With(sameShape{}))
		s.save(w)
		s.equal(s.load(game(true)).Unknown, []string{modded})

		w = game(false)
		w.Spawn(ecs.Register[string](w, ecs.Name(modded)).With("another shape"))
		s.save(w)
		s.equal(s.load(game(true)).Unknown, []string{modded})
	})
}

func TestAMigrationThatCouldNeverRunIsRefused(t *testing.T) {
	type before mistakeBank
	cents := func(old before) (mistakeBank, error) { return mistakeBank{old.Gold * 100}, nil }
	onEachShelf(t, func(s shelf) {
		s.save(newHolder[before](nil).with(before{1}))
		h := newHolder[mistakeBank](func(w *ecs.World) { persist.Migrate[mistakeBank](w, 0, 1, cents) })
		s.failed(s.tryLoad(h.World), nil, "step to version 1, and that type has version 0; register it with ecs.Version(1)")
		s.failed(s.trySave(h.World), nil, "ecs.Version(1)")

		h = newHolder[mistakeBank](func(w *ecs.World) { persist.Migrate[before](w, 0, 1, cents) }, ecs.Version(1))
		s.failed(s.tryLoad(h.World), nil, "a migration for persist_test.before, which is not a saved type")

		h = newHolder[mistakeBank](func(w *ecs.World) { persist.Migrate[mistakeBank](w, 0, 1, cents) }, ecs.Version(1))
		s.load(h.World)
		s.equal(h.values(), []mistakeBank{{100}})
		s.empty().save(ecs.NewRecording(h.World).World())
	})
}

func TestAnEditedJSONSaveThatFailsSaysWhatToDo(t *testing.T) {
	s := shelf{t, mem.New(), jsoncodec.Codec}
	h := newHolder[mistakeBank](nil)
	s.save(h.with(mistakeBank{1}))
	_, err := persist.Load(t.Context(), h.World, s.store, "save")
	s.failed(err, persist.ErrCodec, "pass jsoncodec.Codec")

	data, _, err := s.store.Get(t.Context(), "save")
	noError(s, err)
	_, err = s.store.Put(t.Context(), "save", bytes.Replace(data, []byte(`"Gold"`), []byte(`"Gld"`), 1), store.Always())
	noError(s, err)
	s.failed(s.tryLoad(h.World), persist.ErrCorrupt, `the nearest is "Gold"; correct the file if it was edited`)
}
