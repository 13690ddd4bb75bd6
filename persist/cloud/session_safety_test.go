package cloud_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// withAndWithoutLocks runs a test on two devices of the game "a" at tick 10, once for each kind of store on the phone.
func withAndWithoutLocks(t *testing.T, f func(t *testing.T, laptop, phone *player)) {
	for name, local := range map[string]store.Store{"with locks": mem.New(), "without": unlocked{mem.New()}} {
		t.Run(name, func(t *testing.T) {
			sessionTest(t, func(t *testing.T, server store.Store) {
				laptop, phone := twoDevices(t, server, local)
				f(t, laptop, phone)
			})
		})
	}
}

func (p *player) startOver(name string) {
	p.World.Reset()
	*p.game.Get() = name
	p.play(3)
}

func TestNeitherPlayingNorClosingPullsAnotherGame(t *testing.T) {
	withAndWithoutLocks(t, func(t *testing.T, laptop, phone *player) {
		laptop.startOver("b")
		phone.frames(7*time.Second, 0)
		phone.want("a at 10, choose true")

		phone.check(phone.Close(t.Context()))
		phone.check(phone.Open(t.Context()))
		phone.frames(time.Second, 0)
		phone.want("a at 10, choose true")
	})
}

func TestAGameThatBeginsJustBeforeAPullIsAChoice(t *testing.T) {
	withAndWithoutLocks(t, func(_ *testing.T, laptop, phone *player) {
		laptop.play(1)
		time.Sleep(7 * time.Second) // The phone learns of that, but is hidden and has no frames.
		laptop.startOver("b")
		phone.frames(100*time.Millisecond, 0)
		phone.want("a at 10, choose true")
	})
}

func TestAPullNeverReplacesAChangeThatIsNotCommittedYet(t *testing.T) {
	withAndWithoutLocks(t, func(t *testing.T, laptop, phone *player) {
		phone.World.Spawn()
		laptop.play(1)
		phone.frames(7*time.Second, 0)
		phone.want("a at 10, choose true")
		if phone.World.Len() != 1 {
			t.Error("the change is gone")
		}
	})
}

func TestAFencedGameStaysInMemoryToBeExported(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		shared := unlocked{mem.New()}
		laptop, firstTab := twoDevices(t, server, shared)
		begin(t, shared, "unused")
		firstTab.play(5)
		laptop.play(1)
		firstTab.frames(7*time.Second, 0)
		if tick := firstTab.World.Tick(); tick != 15 || !errors.Is(firstTab.Status().SyncErr, persist.ErrFenced) {
			t.Errorf("the world is at tick %d, and the status is %+v", tick, firstTab.Status())
		}
	})
}

func TestASessionThatIsOpenedAgainWaitsForNews(t *testing.T) {
	withAndWithoutLocks(t, func(t *testing.T, laptop, phone *player) {
		phone.check(phone.Close(t.Context()))
		laptop.play(5)
		phone.check(phone.Open(t.Context()))
		phone.frames(7*time.Second, 1)
		phone.want("a at 16, choose false")
	})
}

func TestAWrongFileLeavesTheSlotOpenAndTheWorldUntouched(t *testing.T) {
	withAndWithoutLocks(t, func(t *testing.T, _, phone *player) {
		slot := phone.Slot()
		particle := phone.World.SpawnTransient()
		if phone.Import(t.Context(), []byte("no save")) == nil {
			t.Fatal("anything is imported")
		}
		if phone.Slot() != slot || !phone.World.Alive(particle) {
			t.Error("the world was loaded again")
		}
	})
}

func TestAGameIsNotSavedBeforeItIsSetUp(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		local := mem.New()
		session := &cloud.Session{World: ecs.NewWorld(), Local: local, Name: "w.cairn"}
		session.Connect(server)
		if err := session.Open(t.Context()); err != nil {
			t.Fatal(err)
		}
		session.World.Spawn()
		time.Sleep(time.Second)
		// A page that is killed now must start again as fresh, or with all that the game set up.
		afterKill := ecs.NewWorld()
		if _, err := persist.Load(t.Context(), afterKill, local, "w.cairn"); err == nil && afterKill.Len() == 0 {
			t.Error("an empty world was saved")
		}
		if err := session.Close(t.Context()); err != nil {
			t.Fatal(err)
		}
	})
}

func TestASalvagedGameDoesNotReplaceTheWholeOneInTheCloud(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		local := mem.New()
		p := begin(t, local, "a")
		p.Connect(server)
		for range 3 {
			p.play(5)
		}
		damaged := backup(t, local)
		var chunks []string
		for _, blob := range must(damaged.List(t.Context(), "w.cairn.wal.")) {
			if !strings.HasSuffix(blob.Name, ".000000000000") {
				chunks = append(chunks, blob.Name)
			}
		}
		must(damaged.Put(t.Context(), chunks[len(chunks)/2], []byte("damaged"), store.Always()))

		salvaged := begin(t, damaged, "unused")
		salvaged.Connect(server)
		salvaged.check(salvaged.Open(t.Context(), persist.Salvage()))
		salvaged.frames(7*time.Second, 0)
		if status := salvaged.Status(); !status.Choose || status.Last.Remote.Tick != 15 || salvaged.World.Tick() >= 15 {
			t.Errorf("at tick %d, the status is %+v", salvaged.World.Tick(), status)
		}
	})
}

func TestTheLastTicksBeforeAPauseReachTheCloud(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		laptop := begin(t, mem.New(), "a")
		laptop.Options = append(laptop.Options, persist.CommitEvery(time.Minute))
		laptop.check(laptop.Close(t.Context()))
		laptop.check(laptop.Open(t.Context()))
		laptop.Connect(server)
		laptop.frames(10*time.Second, 7)
		saves, err := persist.List(t.Context(), server, "w.cairn")
		laptop.check(err)
		if len(saves) != 1 || saves[0].Tick != 7 {
			t.Errorf("the cloud holds %+v, want tick 7", saves)
		}
	})
}

func TestAWorldThatWaitsToBeSetUpIsNotPushed(t *testing.T) {
	sessionTest(t, func(t *testing.T, server store.Store) {
		laptop := begin(t, mem.New(), "a")
		laptop.Connect(server)
		laptop.play(10)
		laptop.World.Reset()
		laptop.frames(20*time.Second, 0)
		saves, err := persist.List(t.Context(), server, "w.cairn")
		laptop.check(err)
		if len(saves) != 1 || saves[0].Tick != 10 {
			t.Errorf("the cloud holds %+v, want tick 10", saves)
		}
	})
}
