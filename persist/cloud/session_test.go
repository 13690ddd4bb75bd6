package cloud_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A player is a game with a session. The label of its save names the game.
type player struct {
	*cloud.Session
	t    *testing.T
	game *ecs.Resource[string]
}

func sessionTest(t *testing.T, f func(t *testing.T, server store.Store)) {
	fakeclock.Test(t, func(t *testing.T) { f(t, mem.New()) })
}

// begin resumes what the local store holds, or starts a game with the given name.
func begin(t *testing.T, local store.Store, name string) *player {
	w := ecs.NewWorld()
	p := &player{t: t, game: ecs.RegisterResource[string](w)}
	*p.game.Get() = name
	p.Session = &cloud.Session{
		World: w, Local: local, Name: "w.cairn",
		Options:  []persist.Option{persist.Label(func() string { return *p.game.Get() }), persist.OnError(func(error) {})},
		SameGame: func(local, remote persist.Summary) bool { return local.Label == remote.Label },
	}
	_ = p.Open(t.Context())
	t.Cleanup(func() {
		p.Connect(nil)
		_ = p.Close(context.Background())
	})
	return p
}

// frames runs a game's loop at ten frames a second, and ticks at most so often.
func (p *player) frames(d time.Duration, ticks int) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		p.Update(p.t.Context())
		if status := p.Status(); ticks > 0 && !status.Wait && !status.Choose {
			p.World.Update(time.Second)
			ticks--
		}
	}
}

func (p *player) play(ticks int) {
	p.frames(time.Duration(ticks+5)*100*time.Millisecond, ticks)
	p.Hurry()
	p.frames(1200*time.Millisecond, 0)
}

func (p *player) want(state string) {
	p.t.Helper()
	status := p.Status()
	if got := fmt.Sprintf("%s at %d, choose %v", *p.game.Get(), p.World.Tick(), status.Choose); got != state || status.SyncErr != nil {
		p.t.Fatalf("got %q, want %q; the status is %+v", got, state, status)
	}
}

func (p *player) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *player) earlier() (games []cloud.Earlier, described string) {
	p.t.Helper()
	games, err := p.Earlier(p.t.Context())
	p.check(err)
	for _, g := range games {
		described += fmt.Sprintf("%s at %d, kept %v, remote %v; ", g.Label, g.Tick, g.Name != "", g.Remote)
	}
	return games, described
}

// twoDevices returns two players of the game "a", which both have at tick 10.
func twoDevices(t *testing.T, server, phoneStore store.Store) (laptop, phone *player) {
	laptop = begin(t, mem.New(), "a")
	laptop.Connect(server)
	laptop.play(10)
	_, err := cloud.Sync(t.Context(), phoneStore, server, "w.cairn")
	laptop.check(err)
	phone = begin(t, phoneStore, "unused")
	phone.Connect(server)
	phone.frames(time.Second, 0)
	return laptop, phone
}

// unlocked is a store without locks, as IndexedDB is over plain HTTP.
type unlocked struct{ store.Store }

func TestASessionPushesByItselfAndAnotherFollows(t *testing.T) {
	for name, local := range map[string]store.Store{"with locks": mem.New(), "without": unlocked{mem.New()}} {
		t.Run(name, func(t *testing.T) {
			sessionTest(t, func(t *testing.T, server store.Store) {
				laptop, phone := twoDevices(t, server, local)
				laptop.frames(7*time.Second, 70)
				if behind := laptop.World.Tick() - laptop.Status().Last.Remote.Tick; behind > 62 {
					t.Errorf("the cloud is %d ticks behind", behind)
				}
				laptop.play(0)
				phone.frames(6*time.Second, 0)
				phone.want("a at 80, choose false")
				phone.play(5)
				phone.check(phone.Slot().Status().Err)
				laptop.frames(6*time.Second, 0)
				laptop.want("a at 85, choose false")
			})
		})
	}
}

// A slow store takes its time over each read, or with no time set, never answers.
type slow struct {
	store.Store
	delay atomic.Int64
}

func (s *slow) wait(ctx context.Context) error {
	var answer <-chan time.Time
	if delay := s.delay.Load(); delay > 0 {
		answer = time.After(time.Duration(delay))
	}
	select {
	case <-answer:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *slow) Stat(ctx context.Context, name string) (store.Info, error) {
	if err := s.wait(ctx); err != nil {
		return store.Info{}, err
	}
	return s.Store.Stat(ctx, name)
}

func (s *slow) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	if err := s.wait(ctx); err != nil {
		return nil, "", err
	}
	return s.Store.Get(ctx, name)
}

func TestAGameWaitsForASlowCloudButNotForOneThatHangs(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		laptop, phone := twoDevices(t, server, mem.New())
		phone.Connect(nil)
		laptop.play(20)
		remote := &slow{Store: server}
		remote.delay.Store(int64(time.Second))
		phone.Connect(remote)
		phone.frames(time.Minute, 1)
		phone.want("a at 31, choose false")

		remote.delay.Store(0)
		phone.Connect(remote)
		phone.frames(3*time.Second, 30)
		phone.want("a at 41, choose false")
		start := time.Now()
		data, err := phone.Export(t.Context())
		phone.check(errors.Join(err, phone.Import(t.Context(), data)))
		if waited := time.Since(start); waited > time.Second {
			t.Errorf("an import waited %v for the cloud", waited)
		}
	})
}

func TestAChoiceCountsOnceAndTheLoserCanBeRestored(t *testing.T) {
	for _, local := range []bool{true, false} {
		sessionTest(t, func(t *testing.T, server store.Store) {
			laptop, phone := twoDevices(t, server, mem.New())
			phone.Connect(nil)
			phone.play(1)
			laptop.play(2)
			phone.Connect(server)
			phone.frames(time.Second, 0)
			phone.want("a at 11, choose true")
			laptop.play(1)
			phone.frames(6*time.Second, 0)
			if tick := phone.Status().Last.Remote.Tick; tick != 13 {
				t.Errorf("the choice offers tick %d", tick)
			}
			choose, winner, loser := phone.ChooseRemote, 13, 11
			if local {
				choose = phone.ChooseLocal
				winner, loser = loser, winner
			}
			phone.check(errors.Join(choose(t.Context()), choose(t.Context())))
			phone.want(fmt.Sprintf("a at %d, choose false", winner))
			games, described := phone.earlier()
			if want := fmt.Sprintf("a at %d, kept true, remote %v; ", loser, local); described != want {
				t.Fatalf("the earlier games are %q, want %q", described, want)
			}
			phone.check(phone.Restore(t.Context(), games[0]))
			phone.want(fmt.Sprintf("a at %d, choose false", loser))
		})
	}
}

func TestANewGameOnAnotherDeviceIsAChoiceAndTheOldOneStaysInTheHistory(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		laptop, phone := twoDevices(t, server, mem.New())
		laptop.World.Reset()
		*laptop.game.Get() = "b"
		laptop.play(3)
		phone.frames(6*time.Second, 0)
		phone.want("a at 10, choose true")

		games, described := laptop.earlier()
		if described != "a at 10, kept false, remote false; " {
			t.Fatalf("the earlier games are %q", described)
		}
		laptop.check(laptop.Restore(t.Context(), games[0]))
		laptop.want("a at 10, choose false")
		laptop.frames(2*time.Second, 0)
		phone.frames(6*time.Second, 0)
		phone.want("a at 10, choose false")
	})
}

func TestCloseLeavesTheCloudUpToDate(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		laptop, phone := twoDevices(t, server, mem.New())
		laptop.World.Update(1)
		laptop.check(laptop.Close(t.Context()))
		phone.frames(6*time.Second, 0)
		phone.want("a at 11, choose false")
	})
}

type blocked struct{ store.Store }

func (blocked) Lock(context.Context, string) (func(), error) {
	return nil, store.ErrUnavailable
}

func TestWithoutStorageAGameIsStillImportedAndExported(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		source, p := begin(t, mem.New(), "a"), begin(t, blocked{mem.New()}, "b")
		source.play(4)
		p.Connect(server)
		if status := p.Status(); !errors.Is(status.OpenErr, persist.ErrUnavailable) || status.Connected || status.Wait {
			t.Fatalf("the status is %+v", status)
		}
		if p.Import(t.Context(), []byte("no save")) == nil {
			t.Error("anything is imported")
		}
		data, err := source.Export(t.Context())
		p.check(errors.Join(err, p.Import(t.Context(), data)))
		p.play(2)
		data, err = p.Export(t.Context())
		p.check(errors.Join(err, source.Import(t.Context(), data)))
		source.want("a at 6, choose false")
	})
}
