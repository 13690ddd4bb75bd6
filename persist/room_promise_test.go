//go:build !js

package persist_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var crampedGames = flag.Int("cramped", 40, "how many games to play in the least room that the manual allows")

// A crampedGame has the least room that the manual allows for its world at the largest. Sizes are in KiB.
type crampedGame struct {
	first, largest int
	growth         int           // in a tick, once the game has saved
	changing       int           // in a tick, if the world is that large
	savesAt        int           // the tick of its one call of Save, which leaves a previous checkpoint
	flushEvery     int           // ticks
	reopensAt      int           // the tick at which its process is killed
	checkpointTime time.Duration // of a put; a chunk takes none
}

func randomCrampedGame(r *rand.Rand) crampedGame {
	largest := 32 << r.IntN(6)
	largest += r.IntN(largest)
	return crampedGame{
		first:          max(largest*[]int{10, 50, 90, 100}[r.IntN(4)]/100, 1),
		largest:        largest,
		growth:         1 + r.IntN(largest/4),
		changing:       largest * (10 + r.IntN(91)) / 100,
		savesAt:        r.IntN(8),
		flushEvery:     []int{1, 1, 5}[r.IntN(3)],
		reopensAt:      r.IntN(80),
		checkpointTime: []time.Duration{0, 300 * time.Millisecond}[r.IntN(2)],
	}
}

func (g crampedGame) newWorld() *ecs.World {
	type Field struct{ Cells []uint64 }
	const cellsInKiB = 128
	w := ecs.NewWorld()
	field := ecs.RegisterResource[Field](w)
	field.Set(Field{make([]uint64, g.first*cellsInKiB)})
	w.AddSystem("fill", func(*ecs.World) {
		f := field.Get()
		if int(w.Tick()) > g.savesAt {
			f.Cells = append(f.Cells, make([]uint64, min(g.growth*cellsInKiB, g.largest*cellsInKiB-len(f.Cells)))...)
		}
		fillRandomly(f.Cells[:min(g.changing*cellsInKiB, len(f.Cells))], w.Tick())
	})
	return w
}

func (g crampedGame) newStore() store.Store {
	const envelopes = 8 << 10
	room := int64(max(g.largest, 256)<<10)*4 + envelopes
	return withSlowCheckpoints(withQuota(mem.New(), roomOf(room)), g.checkpointTime)
}

func withSlowCheckpoints(s store.Store, delay time.Duration) store.Store {
	return storehook.Wrap(s, true, func(c storehook.Call) error {
		if c.Op == "put" && c.Name == "w" {
			time.Sleep(delay)
		}
		return c.Run(c.Ctx)
	})
}

func (g crampedGame) play(t *testing.T) {
	ctx, s, w := t.Context(), g.newStore(), g.newWorld()
	quiet := persist.OnError(func(error) {})
	open, err := persist.Open(ctx, w, s, "w", quiet)
	noError(t, err)
	defer func() { persist.Abandon(open) }()
	for tick := 0; tick < 30 || tick*g.changing < 4<<10 && tick < 400; tick++ {
		w.Update(0)
		if tick == g.savesAt {
			noError(t, open.Save(ctx))
		}
		if tick%g.flushEvery == 0 {
			noError(t, open.Flush(ctx))
		}
		if tick == g.reopensAt {
			persist.Abandon(open)
			w = g.newWorld()
			open, err = persist.Open(ctx, w, s, "w", quiet)
			noError(t, err)
		}
		time.Sleep(50 * time.Millisecond)
	}
	noError(t, open.Close(ctx))
	wantLoadsAs(t, s, w, g.newWorld())
}

func TestFourCheckpointsAreRoomEnough(t *testing.T) {
	games := map[string]crampedGame{
		"each chunk is nearly a checkpoint": {first: 1024, largest: 1024, changing: 1000, flushEvery: 1, reopensAt: -1},
		"the world outgrows its past":       {first: 16, largest: 300, growth: 8, changing: 16, savesAt: 1, flushEvery: 1, reopensAt: -1},
		"chunks outrun a slow fold":         {first: 200, largest: 512, growth: 128, changing: 200, flushEvery: 1, reopensAt: -1, checkpointTime: time.Second},
	}
	for seed := range scaled(*crampedGames) {
		games[fmt.Sprint("seed ", seed)] = randomCrampedGame(rand.New(rand.NewPCG(uint64(seed), 7)))
	}
	for name, g := range games {
		t.Run(name, func(t *testing.T) {
			t.Logf("%+v", g)
			synctest.Test(t, g.play)
		})
	}
}

// On a store with room to spare, the care for a small one must not make commits wait for folds that keep up.
func TestCommitsDoNotWaitForAFoldThatEndsBeforeTheNext(t *testing.T) {
	for name, c := range map[string]struct {
		changing int
		foldTime time.Duration
		opts     []persist.Option
	}{
		"large chunks":             {450 << 10, 800 * time.Millisecond, nil},
		"large chunks, no history": {450 << 10, 800 * time.Millisecond, []persist.Option{persist.KeepFor(0)}},
		"a log in a second store":  {200 << 10, 8 * time.Second, []persist.Option{persist.WithLog(mem.New())}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newField(512<<10, c.changing)
				open, err := persist.Open(t.Context(), w, withSlowCheckpoints(mem.New(), c.foldTime), "w", c.opts...)
				noError(t, err)
				defer persist.Abandon(open)
				noError(t, open.Flush(t.Context()))
				for range 20 {
					w.Update(0)
					start := time.Now()
					noError(t, open.Flush(t.Context()))
					if waited := time.Since(start); waited > 0 {
						t.Fatalf("tick %d waited %v", w.Tick(), waited)
					}
					time.Sleep(time.Second)
				}
			})
		})
	}
}

func countingCheckpoints(s store.Store, count *atomic.Int64) store.Store {
	return storehook.Wrap(s, true, func(c storehook.Call) error {
		if c.Op == "put" && c.Name == "w" {
			count.Add(1)
		}
		return c.Run(c.Ctx)
	})
}

func TestCompressedLogIsFoldedByItsLengthAndNotForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type Page struct{ Text []byte }
		const size, sessions, ticks = 300 << 10, 10, 4
		var checkpoints atomic.Int64
		s := countingCheckpoints(mem.New(), &checkpoints)
		for range sessions {
			w := ecs.NewWorld()
			page := ecs.RegisterResource[Page](w)
			w.AddSystem("write", func(*ecs.World) { page.Set(Page{bytes.Repeat([]byte{byte(w.Tick())}, size)}) })
			open, err := persist.Open(t.Context(), w, s, "w", persist.WithCompression(gzipcompress.Compression))
			noError(t, err)
			for range ticks {
				w.Update(0)
				noError(t, open.Flush(t.Context()))
				time.Sleep(time.Second)
			}
			persist.Abandon(open)
		}
		// A log is folded at 2 MiB. There is also the first checkpoint.
		if got, most := checkpoints.Load(), int64(sessions*ticks*size/(2<<20)+1); got > most {
			t.Errorf("%d checkpoints were written, where %d would do", got, most)
		}
	})
}

func TestWorldThatChangesEntirelyIsNotFoldedAtEveryChunk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size, ticks = 7 << 20, 8 // At this size the default history holds one checkpoint and one chunk.
		var checkpoints atomic.Int64
		playField(t, newField(size, size), countingCheckpoints(mem.New(), &checkpoints), ticks)
		if got, most := checkpoints.Load(), int64(ticks/2+2); got > most {
			t.Errorf("%d checkpoints were written, where %d would do", got, most)
		}
	})
}
