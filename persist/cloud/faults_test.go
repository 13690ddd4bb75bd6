package cloud_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// cutAt makes both stores fail from the given call on. That call itself takes effect if lands.
func cutAt(step int, lands bool, local, remote store.Store) (a, b store.Store, cut *bool) {
	cut = new(bool)
	around := func(_, _ string, call func() error) error {
		if step--; step >= 0 {
			return call()
		}
		if lands && !*cut {
			_ = call()
		}
		*cut = true
		return store.ErrUnavailable
	}
	return &link{Store: local, around: around}, &link{Store: remote, around: around}, cut
}

func TestASyncThatIsCutAtAnyStepIsFinishedByTheNext(t *testing.T) {
	for what, c := range map[string]struct {
		prepare func(a, b, server store.Store) store.Store // returns the server to use
		playsOn bool
		want    []int
	}{
		"first push": {func(_, _, _ store.Store) store.Store { return newServer() }, true, []int{1, 9}},
		"push":       {func(a, _, s store.Store) store.Store { play(t, a, 2); return s }, true, []int{1, 2, 9}},
		"whole push": {func(a, _, s store.Store) store.Store {
			g := newGame()
			slot := must(persist.Open(t.Context(), g.World, a, name, persist.Game("deeds", 1)))
			g.play(2)
			_ = slot.Close(t.Context())
			return s
		}, true, []int{1, 2, 9}},
		"pull": {func(_, b, s store.Store) store.Store { play(t, b, 2); sync(t, b, s, cloud.Pushed); return s }, false, []int{1, 2}},
	} {
		for step, more := 0, true; more; step++ {
			a, b, server := pair(t)
			server = c.prepare(a, b, server)
			local, remote, cut := cutAt(step/2, step%2 == 1, a, server)
			_, _ = cloud.Sync(t.Context(), local, remote, name)
			if more = *cut; c.playsOn {
				play(t, a, 9)
			}
			if r := must(cloud.Sync(t.Context(), a, server, name)); r.Outcome == cloud.Diverged {
				t.Fatalf("%s, cut at %d: diverged", what, step)
			}
			holds(t, a, c.want...)
			holds(t, server, c.want...)
		}
	}
}

func TestOfTwoDevicesThatPushAtOnceOneWins(t *testing.T) {
	for mode := range 4 {
		for step, more := 0, true; more; step++ {
			a, b, server := pair(t)
			for i, device := range []store.Store{a, b} {
				g := newGame()
				var opts []persist.Option
				if mode>>i&1 == 1 { // a new release cannot be sent as a chunk
					opts = append(opts, persist.Game("deeds", 1))
				}
				slot := must(persist.Open(t.Context(), g.World, device, name, opts...))
				g.play(2 + i)
				_ = slot.Close(t.Context())
			}
			var second cloud.Result
			calls := 0
			first := must(cloud.Sync(t.Context(), a, &link{Store: server, around: func(_, _ string, call func() error) error {
				if calls++; calls == step+1 {
					second = must(cloud.Sync(t.Context(), b, server, name))
				}
				return call()
			}}, name))
			switch more = calls > step; {
			case first.Outcome == cloud.Pushed && (second.Outcome == cloud.Diverged || !more):
				holds(t, server, 1, 2)
			case first.Outcome == cloud.Diverged && second.Outcome == cloud.Pushed:
				holds(t, server, 1, 3)
			default:
				t.Fatalf("mode %d, step %d: %q and %q", mode, step, first.Outcome, second.Outcome)
			}
		}
	}
}

func TestNoPlayIsEverLost(t *testing.T) {
	for seed := range uint64(25) {
		r := rand.New(rand.NewPCG(seed, 0))
		stores := []store.Store{mem.New(), mem.New(), mem.New(), newServer(), newServer()}
		played, choices := 0, 0
		for range 60 {
			device, server := stores[r.IntN(3)], stores[3+r.IntN(5)/4]
			if r.IntN(3) == 0 {
				played++
				play(t, device, played)
				continue
			}
			before := [2][]int{deedsIn(t, device, name), deedsIn(t, server, name)}
			local, remote, _ := cutAt(r.IntN(150), r.IntN(2) == 0, device, server)
			result, err := cloud.Sync(t.Context(), local, remote, name)
			if err == nil && result.Outcome == cloud.Diverged && r.IntN(2) == 0 {
				choices++
				_, _ = [2]func(cloud.Result) (cloud.Result, error){
					func(r cloud.Result) (cloud.Result, error) { return r.ChooseLocal(t.Context()) },
					func(r cloud.Result) (cloud.Result, error) { return r.ChooseRemote(t.Context()) },
				}[r.IntN(2)](result)
			}
			after := [2][]int{deedsIn(t, device, name), deedsIn(t, server, name)}
			for i := range 2 {
				if !slices.Equal(after[i], before[0]) && !slices.Equal(after[i], before[1]) {
					t.Fatalf("seed %d: %v became %v", seed, before, after)
				}
				if choices == 0 && !slices.Equal(before[i], after[i][:min(len(before[i]), len(after[i]))]) {
					t.Fatalf("seed %d: with no choice made, %v became %v", seed, before, after)
				}
			}
		}
		found := map[int]bool{}
		for _, s := range stores {
			for _, slot := range must(persist.List(t.Context(), s, "")) {
				for _, n := range deedsIn(t, s, slot.Name) {
					found[n] = true
				}
			}
		}
		if len(found) != played {
			t.Fatalf("seed %d: of %d deeds, %d remain", seed, played, len(found))
		}
	}
}

func TestDamage(t *testing.T) {
	spoil := func(s store.Store, blob string, at int) (more bool) {
		data, _, _ := s.Get(t.Context(), blob)
		data[min(at, len(data)-1)] ^= 0x10
		must(s.Put(t.Context(), blob, data, store.Always()))
		return at < len(data)
	}
	chunk := func(s store.Store) string { return must(s.List(t.Context(), name+".wal."))[0].Name }
	pushed := func() (a, server store.Store) {
		a, _, server = pair(t)
		play(t, a, 2)
		sync(t, a, server, cloud.Pushed)
		play(t, a, 3)
		return a, server
	}
	t.Run("to the cache costs nothing", func(t *testing.T) {
		for at, more := 0, true; more; at += 3 {
			a, server := pushed()
			more = spoil(a, name+".sync.copy", at)
			sync(t, a, server, cloud.Pushed)
			holds(t, server, 1, 2, 3)
		}
	})
	t.Run("to a record costs a choice", func(t *testing.T) {
		for at, more := 0, true; more; at++ {
			a, server := pushed()
			more = spoil(a, name+".sync", at)
			if r := must(cloud.Sync(t.Context(), a, server, name)); r.Outcome == cloud.Diverged {
				must(r.ChooseLocal(t.Context()))
			}
			holds(t, server, 1, 2, 3)
		}
	})
	t.Run("to the remote save is reported", func(t *testing.T) {
		a, server := pushed()
		spoil(server, chunk(server), 40)
		if _, err := cloud.Sync(t.Context(), a, server, name); !errors.Is(err, persist.ErrCorrupt) || !strings.Contains(err.Error(), "the remote side") {
			t.Error(err)
		}
		_ = persist.Delete(t.Context(), server, name)
		sync(t, a, server, cloud.Pushed)
	})
	t.Run("that cuts the remote log back is noticed", func(t *testing.T) {
		a, server := pushed()
		_ = server.Delete(t.Context(), chunk(server))
		must(sync(t, a, server, cloud.Diverged).ChooseLocal(t.Context()))
		holds(t, server, 1, 2, 3)
	})
}

func TestAFullServerRefusesAPushAndStillServesAPull(t *testing.T) {
	a, _, server := pair(t)
	full := &link{Store: server, around: func(op, _ string, call func() error) error {
		if op == "put" {
			return store.ErrFull
		}
		return call()
	}}
	play(t, a, 2)
	if _, err := cloud.Sync(t.Context(), a, full, name); !errors.Is(err, persist.ErrFull) {
		t.Error(err)
	}
	fresh := mem.New()
	sync(t, fresh, full, cloud.Pulled)
	holds(t, fresh, 1)
	sync(t, a, server, cloud.Pushed)
}
