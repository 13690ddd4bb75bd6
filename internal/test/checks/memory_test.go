//go:build !js

package checks

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// liveBytes collects twice, which also empties the pools of buffers.
func liveBytes() float64 {
	runtime.GC()
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

// A weighing store notes the most memory that is live when a checkpoint is put: a fold then holds its
// inputs, or its output.
type weighing struct {
	*file.Store
	peak, logged atomic.Int64
}

func (s *weighing) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	if len(data) > 4<<20 {
		s.peak.Store(max(s.peak.Load(), int64(liveBytes())))
	} else {
		s.logged.Add(int64(len(data)))
	}
	return s.Store.Put(ctx, name, data, cond)
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestOpenSlotAddsLittleMoreThanOneCopyOfTheWorld(t *testing.T) {
	w, s := refworld.New(100_000), &weighing{Store: file.New(t.TempDir())}
	alone := liveBytes()
	for _, how := range []string{"fresh", "resumed"} {
		slot, err := persist.Open(t.Context(), w.World, s, "w")
		noError(t, err)
		noError(t, slot.Flush(t.Context()))
		info, err := s.Stat(t.Context(), "w")
		noError(t, err)
		columns := float64(info.Size)
		idle := (liveBytes() - alone) / columns
		for range 20 { // A slot that was just opened makes a pass over its history, and is idle only after that.
			time.Sleep(10 * time.Millisecond)
			idle = min(idle, (liveBytes()-alone)/columns)
		}
		s.peak.Store(0)
		for s.logged.Store(0); s.logged.Load() < info.Size*9/10; { // a long log, that is not yet folded
			w.Move(10)
			w.Update(0)
			noError(t, slot.Flush(t.Context()))
		}
		noError(t, slot.Save(t.Context()))
		folding := (float64(s.peak.Load()) - alone) / columns
		if t.Logf("%s: %.2f times the columns, and %.2f in a fold", how, idle, folding); idle > 1.5 || folding > 4 || folding < 1 {
			t.Error("the most is 1.5, and 4 in a fold")
		}
		noError(t, slot.Close(t.Context()))
	}
}

// History is counted in checkpoints here. The tests of make test-hours hold the default, which goes by the clock.
func TestMemoryAndStoreStayFlatOverAMillionTicks(t *testing.T) {
	w, s := refworld.New(20), file.New(t.TempDir())
	slot, err := persist.Open(t.Context(), w.World, s, "w", persist.EveryTick(), persist.KeepHistory(3))
	noError(t, err)
	var first float64
	for round := range 10 {
		for range 10 {
			for range 10_000 {
				w.Move(20)
				w.Update(0)
			}
			noError(t, slot.Save(t.Context()))
		}
		infos, err := s.List(t.Context(), "")
		noError(t, err)
		var stored int64
		for _, info := range infos {
			stored += info.Size
		}
		live := liveBytes()
		if round == 0 {
			first = live
		}
		// The log of all the ticks is 40 MB.
		if live > first+256<<10 || stored > 2<<20 {
			t.Fatalf("tick %d: %.0f bytes are live, against %.0f at first, and %d are stored", w.Tick(), live, first, stored)
		}
	}
	noError(t, slot.Close(t.Context()))
}
