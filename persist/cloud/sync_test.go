package cloud_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// pair returns two devices that agree with a server on the deed 1.
func pair(t *testing.T) (a, b, server store.Store) {
	a, b, server = mem.New(), mem.New(), newServer()
	play(t, a, 1)
	sync(t, a, server, cloud.Pushed)
	sync(t, b, server, cloud.Pulled)
	return a, b, server
}

func TestOnlyTheDifferenceTravels(t *testing.T) {
	a, b, server := mem.New(), mem.New(), &link{Store: newServer()}
	sync(t, a, server, cloud.Same)
	w := refworld.New(10_000)
	slot := must(persist.Open(t.Context(), w.World, a, name, persist.KeepHistory(0)))
	defer func() { _ = slot.Close(t.Context()) }()
	_ = slot.Flush(t.Context())
	whole := int(sync(t, a, server, cloud.Pushed).Remote.Size)
	sync(t, b, server, cloud.Pulled)

	for range 3 {
		for range 2 { // the local log is folded and pruned in between
			w.Move(100)
			w.Update(0)
			_ = slot.Save(t.Context())
		}
		*server = link{Store: server.Store}
		sync(t, a, server, cloud.Pushed)
		if server.sent > whole/50 || server.received > 200 || server.puts != 2 {
			t.Errorf("a push of 2%% of the positions in %d bytes: %+v", whole, server)
		}
		*server = link{Store: server.Store}
		sync(t, b, server, cloud.Pulled)
		if server.received > whole/50 || server.sent > 400 {
			t.Errorf("a pull of 2%% of the positions in %d bytes: %+v", whole, server)
		}
		*server = link{Store: server.Store}
		sync(t, a, server, cloud.Same)
		if sync(t, b, server, cloud.Same); server.puts > 0 || server.received > 400 {
			t.Errorf("syncs with nothing to do: %+v", server)
		}
	}
	pulled := refworld.New(0)
	must(persist.Load(t.Context(), pulled.World, b, name))
	for e, row := range ecs.NewQuery1(w.Position).All() {
		if *pulled.Position.Get(e) != *row.Get() {
			t.Fatalf("%v is at %v, want %v", e, *pulled.Position.Get(e), *row.Get())
		}
	}
}

func TestADeviceThatWasLongAwayPullsAndTheServerStaysSmall(t *testing.T) {
	a, b, server := pair(t)
	want := []int{1}
	for n := 2; n < 400; n++ {
		play(t, a, n)
		sync(t, a, server, cloud.Pushed, persist.KeepHistory(0))
		want = append(want, n)
	}
	sync(t, b, server, cloud.Pulled)
	holds(t, b, want...)
	if infos := must(server.List(t.Context(), "")); len(infos) > 135 {
		t.Errorf("the server has %d blobs", len(infos))
	}
}

func TestADivergenceChangesNothingAndAChoiceKeepsTheOtherWorld(t *testing.T) {
	for _, chooseLocal := range []bool{true, false} {
		a, b, server := pair(t)
		play(t, a, 2)
		play(t, b, 3)
		play(t, b, 4)
		sync(t, a, server, cloud.Pushed)
		r := sync(t, b, server, cloud.Diverged)
		if r.Local.Tick != 3 || r.Remote.Tick != 2 || r.Local.Name != name || r.Remote.Time.IsZero() {
			t.Errorf("the summaries are %+v and %+v", r.Local, r.Remote)
		}
		holds(t, b, 1, 3, 4)
		holds(t, server, 1, 2)

		choose, winner, loser, keeper, then := r.ChooseRemote, []int{1, 2}, []int{1, 3, 4}, b, cloud.Same
		if chooseLocal {
			choose, winner, loser, keeper, then = r.ChooseLocal, loser, winner, server, cloud.Pulled
		}
		r = must(choose(t.Context()))
		if got := deedsIn(t, keeper, r.Kept); !slices.Equal(got, loser) || !strings.HasPrefix(r.Kept, "saves/world.kept-") {
			t.Errorf("%q holds %v, want %v", r.Kept, got, loser)
		}
		sync(t, a, server, then)
		sync(t, b, server, cloud.Same)
		for _, s := range []store.Store{a, b, server} {
			holds(t, s, winner...)
		}
		if _, err := r.ChooseLocal(t.Context()); err == nil {
			t.Error("a second choice was accepted")
		}
	}
}

func TestAChoiceDoesNotCoverAWorldThatThePlayerWasNotShown(t *testing.T) {
	a, b, server := pair(t)
	play(t, a, 2)
	play(t, b, 3)
	sync(t, a, server, cloud.Pushed)
	r := sync(t, b, server, cloud.Diverged)
	play(t, a, 4)
	sync(t, a, server, cloud.Pushed)
	if r = must(r.ChooseLocal(t.Context())); r.Outcome != cloud.Diverged || r.Remote.Tick != 3 {
		t.Errorf("%+v", r)
	}
	holds(t, server, 1, 2, 4)
}

func TestAnOpenSlotIsPushedButNeverPulledInto(t *testing.T) {
	a, b, server := pair(t)
	g := newGame()
	slot := must(persist.Open(t.Context(), g.World, b, name))
	play(t, a, 2)
	sync(t, a, server, cloud.Pushed)
	sync(t, b, server, cloud.Behind)
	g.play(3)
	_ = slot.Flush(t.Context())
	r := sync(t, b, server, cloud.Diverged)
	if _, err := r.ChooseRemote(t.Context()); !errors.Is(err, persist.ErrLocked) || !strings.Contains(err.Error(), "close it first") {
		t.Errorf("choosing the remote world: %v", err)
	}
	must(r.ChooseLocal(t.Context()))

	// Pushes run beside a game that commits and folds.
	done := make(chan error)
	go func() {
		var err error
		for i := 0; i < 30 && err == nil; i++ {
			_, err = cloud.Sync(t.Context(), b, server, name)
		}
		done <- err
	}()
	want := []int{1, 3}
	for n := 4; n < 60; n++ {
		g.play(n)
		want = append(want, n)
		_ = slot.Save(t.Context())
	}
	if err := errors.Join(<-done, slot.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
	must(cloud.Sync(t.Context(), b, server, name))
	holds(t, server, want...)
}

func TestAWorldThatDidNotComeFromTheOtherSideIsNeverTakenForLaterPlay(t *testing.T) {
	t.Run("a server restored from a backup", func(t *testing.T) {
		a, _, server := pair(t)
		restored := backup(t, server)
		play(t, a, 2)
		sync(t, a, server, cloud.Pushed)
		sync(t, a, restored, cloud.Diverged)
	})
	t.Run("another account", func(t *testing.T) {
		a, _, server := pair(t)
		other, theirs := mem.New(), newServer()
		play(t, other, 9)
		sync(t, other, theirs, cloud.Pushed)
		if r := sync(t, a, theirs, cloud.Diverged); r.Remote.Tick != 1 {
			t.Errorf("%+v", r)
		}
		sync(t, a, server, cloud.Same)
	})
	t.Run("a new game after a deletion", func(t *testing.T) {
		a, b, server := pair(t)
		_ = persist.Delete(t.Context(), a, name)
		_ = b.Delete(t.Context(), name) // by hand, which leaves the record
		for _, device := range []store.Store{a, b} {
			play(t, device, 9)
			sync(t, device, server, cloud.Diverged)
		}
	})
}

func TestAGameMayPlayOnTheServerItself(t *testing.T) {
	a, _, server := pair(t)
	play(t, server, 2)
	sync(t, a, server, cloud.Pulled)
	play(t, a, 3)
	sync(t, a, server, cloud.Pushed)
	holds(t, server, 1, 2, 3)
}

func TestReleasesAndOtherGames(t *testing.T) {
	a, b, server := pair(t)
	g := newGame()
	ecs.RegisterResource[refworld.Health](g.World).Get().HP = 7
	slot := must(persist.Open(t.Context(), g.World, a, name, persist.Game("deeds", 2)))
	g.play(2)
	_ = slot.Close(t.Context())
	sync(t, a, server, cloud.Pushed, persist.Game("deeds", 2))
	for want, opt := range map[error]persist.Option{persist.ErrTooNew: persist.Game("deeds", 1), persist.ErrWrongGame: persist.Game("chess", 2)} {
		if _, err := cloud.Sync(t.Context(), b, server, name, opt); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	holds(t, b, 1)
	if r := sync(t, b, server, cloud.Pulled, persist.Game("deeds", 2)); r.Local.Version != 2 {
		t.Errorf("%+v", r)
	}
	sync(t, a, b, cloud.Same)
}

func TestALocalLogMayBeInASecondStore(t *testing.T) {
	a, b, server := pair(t)
	log, g := persist.WithLog(mem.New()), newGame()
	slot := must(persist.Open(t.Context(), g.World, a, name, log))
	for n := 2; n < 4; n++ {
		g.play(n)
		_ = slot.Flush(t.Context())
		sync(t, a, server, cloud.Pushed, log)
	}
	_ = slot.Close(t.Context())
	sync(t, b, server, cloud.Pulled)
	play(t, b, 4)
	sync(t, b, server, cloud.Pushed)
	sync(t, a, server, cloud.Pulled, log)
	holds(t, a, 1, 2, 3, 4)
}
