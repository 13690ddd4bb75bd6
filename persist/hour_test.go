//go:build hours && !js

// These play for hours on a fake clock, which takes too long under the race detector. Run make test-hours.

package persist_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var longPlay = flag.Duration("play", 6*time.Hour, "how long the game of TestHoursOfLongPlayStayBounded plays")

// An hourGame is one of the games of docs/saving.md. Its build registers its types and returns its first setup.
type hourGame struct {
	name       string
	rate       int // ticks in a second
	mostWrites int64
	build      func(w *ecs.World) (setUp func())
}

func moversGame(count int) func(*ecs.World) func() {
	type (
		Position struct{ X, Y float64 }
		Velocity struct{ X, Y float64 }
	)
	return func(w *ecs.World) func() {
		pos, vel := ecs.Register[Position](w), ecs.Register[Velocity](w)
		movers := ecs.NewQuery2(pos, vel)
		w.AddSystem("move", func(*ecs.World) {
			for _, row := range movers.All() {
				p, v := row.Get()
				p.X += v.X
				p.Y += v.Y
			}
		})
		return func() {
			r := rand.New(rand.NewPCG(1, 1))
			for range count {
				w.Spawn(pos.With(Position{r.Float64(), r.Float64()}), vel.With(Velocity{r.NormFloat64(), r.NormFloat64()}))
			}
		}
	}
}

func walkersGame(w *ecs.World) func() {
	type Walker struct {
		Path []struct{ X, Y float64 }
		Step uint8
	}
	walker := ecs.Register[Walker](w)
	all := ecs.NewQuery1(walker)
	w.AddSystem("walk", func(*ecs.World) {
		for _, row := range all.All() {
			row.Get().Step++
		}
	})
	return func() {
		r := rand.New(rand.NewPCG(1, 2))
		for range 200 {
			v := Walker{Path: make([]struct{ X, Y float64 }, 25)}
			for i := range v.Path {
				v.Path[i].X, v.Path[i].Y = r.Float64(), r.Float64()
			}
			w.Spawn(walker.With(v))
		}
	}
}

func tilesGame(w *ecs.World) func() {
	type Map struct {
		Terrain []uint8
		Height  []float64
	}
	grids := ecs.RegisterResource[Map](w)
	w.AddSystem("dig", func(*ecs.World) {
		if w.Tick()%4 == 0 {
			tile := rand.New(rand.NewPCG(w.Tick(), 3)).IntN(1 << 20)
			grids.Get().Terrain[tile]++
			grids.Get().Height[tile] -= 0.3
		}
	})
	return func() { grids.Set(Map{make([]uint8, 1<<20), make([]float64, 1<<20)}) }
}

func accountsGame(w *ecs.World) func() {
	type Bank struct{ Accounts map[string]int64 }
	bank := ecs.RegisterResource[Bank](w)
	name := func(i uint64) string { return fmt.Sprintf("user-%08x", uint32(i*2654435761)) }
	w.AddSystem("trade", func(*ecs.World) {
		delete(bank.Get().Accounts, name(w.Tick()))
		bank.Get().Accounts[name(w.Tick()+10_000)] = int64(w.Tick())
	})
	return func() {
		bank.Get().Accounts = map[string]int64{}
		for i := range uint64(10_000) {
			bank.Get().Accounts[name(i)] = int64(i)
		}
	}
}

var hourGames = []hourGame{
	{"movers", 60, 120e6, moversGame(1000)},
	{"walkers", 60, 120e6, walkersGame},
	{"tiles", 2, 40e6, tilesGame},
	{"accounts", 2, 10e6, accountsGame},
}

// A session is a game on a slot whose store counts what is written.
type session struct {
	hourGame
	t       *testing.T
	world   *ecs.World
	slot    *persist.Slot
	store   *mem.Store
	written atomic.Int64

	mostBlobs  int
	mostBytes  int64
	checkpoint int64
	mostAtRisk time.Duration
}

func startSession(t *testing.T, g hourGame, opts ...persist.Option) *session {
	s := &session{hourGame: g, t: t, world: ecs.NewWorld(), store: mem.New()}
	setUp := g.build(s.world)
	counting := storehook.Wrap(s.store, true, func(c storehook.Call) error {
		s.written.Add(int64(c.Size))
		return c.Run(c.Ctx)
	})
	var err error
	s.slot, err = persist.Open(t.Context(), s.world, counting, "w", append(opts, persist.OnError(func(err error) { t.Error(err) }))...)
	noError(t, err)
	setUp()
	return s
}

func (s *session) tickTime() time.Duration { return time.Second / time.Duration(s.rate) }

// play measures the play at risk just before each tick, and the slot once a second.
func (s *session) play(d time.Duration) {
	for i := range int(d.Seconds()) * s.rate {
		s.world.Update(s.tickTime())
		time.Sleep(s.tickTime())
		synctest.Wait()
		s.mostAtRisk = max(s.mostAtRisk, time.Duration(s.world.Tick()-s.slot.Status().Tick)*s.tickTime())
		if i%s.rate == 0 {
			s.measure()
		}
	}
}

func (s *session) measure() {
	infos, err := s.store.List(s.t.Context(), "")
	noError(s.t, err)
	var size int64
	for _, info := range infos {
		size += info.Size
	}
	s.mostBlobs = max(s.mostBlobs, len(infos))
	s.mostBytes = max(s.mostBytes, size)
	s.checkpoint = infos[0].Size
}

// ages returns the ages of the slot's moments, newest first.
func (s *session) ages() ([]persist.Moment, []time.Duration) {
	moments, err := persist.History(s.t.Context(), s.store, "w")
	noError(s.t, err)
	newest := moments[len(moments)-1].Tick
	ages := make([]time.Duration, len(moments))
	for i, m := range moments {
		ages[len(ages)-1-i] = time.Duration(newest-m.Tick) * s.tickTime()
	}
	return moments, ages
}

// wantMomentsAsPlayed loads some of the moments, and compares them with a game that was never saved.
func (s *session) wantMomentsAsPlayed(moments []persist.Moment, from store.Store, count int) {
	twin := ecs.NewWorld()
	s.build(twin)()
	for i := 0; i < len(moments); i += max(len(moments)/count, 1) {
		for twin.Tick() < moments[i].Tick {
			twin.Update(s.tickTime())
		}
		loaded := ecs.NewWorld()
		s.build(loaded)
		_, err := persist.Load(s.t.Context(), loaded, from, "w", persist.At(moments[i]))
		noError(s.t, err)
		if digest(s.t, loaded) != digest(s.t, twin) {
			s.t.Fatalf("the moment at tick %d is not the world that was played", moments[i].Tick)
		}
	}
}

func TestHoursOfPlayAreKeptWithinTheirBudgets(t *testing.T) {
	for _, g := range hourGames {
		t.Run(g.name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := startSession(t, g)
				s.play(time.Hour)
				status := s.slot.Status()
				if status.Written != s.written.Load() || status.Reach < time.Hour-2*time.Second {
					t.Errorf("%d bytes were written, and the status is %+v", s.written.Load(), status)
				}
				moments, ages := s.ages()
				for i := 1; i < len(ages); i++ {
					if gap := ages[i] - ages[i-1]; gap > max(ages[i-1]/10, time.Second+time.Millisecond) {
						t.Errorf("no moment is between the ages of %v and %v", ages[i-1], ages[i])
					}
				}
				text, err := persist.ExportText(t.Context(), s.store, "w")
				noError(t, err)
				noError(t, s.slot.Close(t.Context()))
				t.Logf("wrote %.1f MB; at most %d blobs and %.1f MB; %d moments; %v at risk; a checkpoint has %d bytes, and the text %d",
					float64(s.written.Load())/1e6, s.mostBlobs, float64(s.mostBytes)/1e6, len(moments), s.mostAtRisk, s.checkpoint, len(text))
				if s.written.Load() > g.mostWrites || s.mostBlobs > 200 || s.mostBytes > max(32<<20, 5*s.checkpoint) ||
					s.mostAtRisk > 1250*time.Millisecond || ages[len(ages)-1] < time.Hour-2*time.Second || int64(len(text)) > (s.checkpoint+66<<10)*4/3 {
					t.Error("that is over a budget")
				}
				moments, _ = s.ages()
				s.wantMomentsAsPlayed(moments, s.store, 8)
			})
		})
	}
}

func TestHoursInTooLittleRoomMakeHistoryCoarserBeforeShorter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const room = 500_000
		s := startSession(t, hourGame{rate: 4, build: moversGame(1000)}, persist.HistoryBytes(room))
		s.play(time.Hour)
		moments, ages := s.ages()
		t.Logf("wrote %.1f MB; at most %d bytes; the ages are %v", float64(s.written.Load())/1e6, s.mostBytes, ages)
		if s.mostBytes > room || ages[len(ages)-1] < time.Hour-2*time.Second || len(ages) < 12 || ages[1] > time.Second || s.written.Load() > 250e6 {
			t.Error("the slot is too large, or its history too short")
		}
		s.wantMomentsAsPlayed(moments, s.store, len(moments))
		noError(t, s.slot.Close(t.Context()))
	})
}

func TestHoursWithNoRoomForHistoryKeepTheNewestState(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startSession(t, hourGame{rate: 4, build: moversGame(1000)}, persist.HistoryBytes(0))
		s.play(time.Minute)
		noError(t, s.slot.Close(t.Context()))
		moments, _ := s.ages()
		if names := storeNames(t, s.store, ".ckpt."); s.mostBytes > 3*s.checkpoint || len(moments) != 1 || len(names) > 0 {
			t.Errorf("%d bytes at most, %d moments, and %q", s.mostBytes, len(moments), names)
		}
		s.wantMomentsAsPlayed(moments, s.store, 1)
	})
}

func TestHoursOfHistoryFollowPlayAndNotTheCalendar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startSession(t, hourGame{rate: 10, build: moversGame(100)}, persist.KeepFor(time.Minute))
		s.play(10 * time.Minute)
		time.Sleep(30 * 24 * time.Hour)
		s.play(20 * time.Second)
		_, ages := s.ages()
		reach, told := ages[len(ages)-1], s.slot.Status().Reach
		if reach < time.Minute-time.Second || reach > 2*time.Minute || (told-reach).Abs() > 2*time.Second {
			t.Errorf("the history reaches back %v, and the status says %v", reach, told)
		}
		noError(t, s.slot.Close(t.Context()))
	})
}

func TestHoursKeepEveryCommitOfTheLastTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const rate = 20
		s := startSession(t, hourGame{rate: rate, build: moversGame(100)}, persist.EveryTick())
		for range 40 {
			s.play(3 * time.Second)
			_, ages := s.ages()
			for i := range min(10*rate+1, len(ages)) {
				if ages[i] != time.Duration(i)*s.tickTime() {
					t.Fatalf("at tick %d, moment %d has the age %v", s.world.Tick(), i, ages[i])
				}
			}
		}
		if moments, _ := s.ages(); len(moments) > int(s.world.Tick())/2 {
			t.Errorf("%d moments are kept, so little was thinned", len(moments))
		}
		noError(t, s.slot.Close(t.Context()))
	})
}

func TestHoursWithCommitEveryWriteLess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startSession(t, hourGames[0], persist.CommitEvery(10*time.Second))
		s.play(2 * time.Minute)
		_, ages := s.ages()
		for i := 1; i < len(ages); i++ {
			if gap := ages[i] - ages[i-1]; math.Abs(gap.Seconds()-10) > 0.02 {
				t.Errorf("two commits are %v apart", gap)
			}
		}
		noError(t, s.slot.Flush(t.Context()))
		if len(ages) != 12 || s.mostAtRisk > 10250*time.Millisecond || s.slot.Status().Tick != s.world.Tick() {
			t.Errorf("%d commits, %v at risk, and %+v after a flush", len(ages), s.mostAtRisk, s.slot.Status())
		}
		noError(t, s.slot.Close(t.Context()))
	})
}

func TestHoursAreExportedAsFarAsTold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startSession(t, hourGame{rate: 4, build: moversGame(300)})
		s.play(10 * time.Minute)
		noError(t, s.slot.Flush(t.Context()))
		noError(t, persist.Attach(t.Context(), s.store, "w", "thumbnail", []byte("png")))
		for name, c := range map[string]struct {
			opts        []persist.Option
			least, most time.Duration
			bytes       int
		}{
			"all":      {nil, 599 * time.Second, 600 * time.Second, 32 << 20},
			"a minute": {[]persist.Option{persist.KeepFor(time.Minute)}, time.Minute, 80 * time.Second, 1 << 20},
			"none":     {[]persist.Option{persist.KeepFor(0)}, 0, 0, 14_000},
			"100 KB":   {[]persist.Option{persist.HistoryBytes(100_000)}, 3 * time.Second, 30 * time.Second, 101_000},
		} {
			file, err := persist.Export(t.Context(), s.store, "w", c.opts...)
			noError(t, err)
			imported := &session{hourGame: s.hourGame, t: t, store: mem.New()}
			noError(t, persist.Import(t.Context(), s.world, imported.store, "w", file))
			moments, ages := imported.ages()
			list, err := persist.List(t.Context(), imported.store, "")
			noError(t, err)
			if reach := ages[len(ages)-1]; reach < c.least || reach > c.most || len(file) > c.bytes ||
				list[0].Tick != s.world.Tick() || string(list[0].Attachment("thumbnail")) != "png" {
				t.Errorf("%s: %d bytes reach back %v, and are listed as %+v", name, len(file), reach, list[0])
			}
			s.wantMomentsAsPlayed(moments, imported.store, 5)
		}
		noError(t, s.slot.Close(t.Context()))
	})
}

func TestHoursOfLongPlayStayBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startSession(t, hourGame{rate: 2, build: moversGame(100)})
		s.play(3 * time.Hour)
		settled, perHour := liveHeap(), s.written.Load()/3
		s.play(*longPlay - 3*time.Hour)
		_, ages := s.ages()
		grown := liveHeap() - settled
		t.Logf("the heap grew by %d bytes; at most %d blobs and %d bytes; the history reaches back %v", grown, s.mostBlobs, s.mostBytes, ages[len(ages)-1])
		if reach := ages[len(ages)-1]; grown > 2<<20 || s.mostBlobs > 200 || s.mostBytes > 4<<20 || reach < time.Hour || reach > 2*time.Hour ||
			s.written.Load() > perHour*int64(longPlay.Hours())*5/4 {
			t.Errorf("the slot or its writer grows; it wrote %d bytes", s.written.Load())
		}
		noError(t, s.slot.Close(t.Context()))
	})
}
