package frozen

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func eachSlot(t *testing.T, test func(t *testing.T, s store.Store, opts []persist.Option)) {
	eachFormat(t, func(t *testing.T, format fs.FS) {
		for _, folder := range []string{"slot", "slot-gzip", "slot-zstd"} {
			t.Run(folder, func(t *testing.T) { test(t, filled(t, format, folder), reading()) })
		}
		t.Run("slot-split", func(t *testing.T) {
			test(t, filled(t, format, "slot-split"), reading(persist.WithLog(filled(t, format, "slot-split-log"))))
		})
	})
}

func checkTicks(t *testing.T, s store.Store, opts ...persist.Option) {
	t.Helper()
	for tick := range uint64(LastTick + 1) {
		g := New()
		load(t, g.World, s, "world", append(opts, persist.AtTick(tick))...)
		if err := g.Check(tick); err != nil {
			t.Errorf("tick %d: %v", tick, err)
		}
	}
}

func TestSlotHoldsEveryTick(t *testing.T) {
	eachSlot(t, func(t *testing.T, s store.Store, opts []persist.Option) { checkTicks(t, s, opts...) })
}

func TestSlotResumesAndGoesOnSaving(t *testing.T) {
	eachSlot(t, func(t *testing.T, s store.Store, opts []persist.Option) {
		g := New()
		slot, err := persist.Open(t.Context(), g.World, s, "world", opts...)
		noError(t, err)
		g.Record()
		noError(t, slot.Close(t.Context()))
		again := New()
		load(t, again.World, s, "world", opts...)
		again.handled = g.handled
		noError(t, again.CheckReplayed())
	})
}

func TestSlotKeepsItsDescriptionAndItsEarlierGeneration(t *testing.T) {
	eachSlot(t, func(t *testing.T, s store.Store, opts []persist.Option) {
		list, err := persist.List(t.Context(), s, "", opts...)
		if noError(t, err); len(list) != 1 {
			t.Fatalf("the slots are %+v", list)
		}
		if got := list[0]; got.Err != nil || got.Game != "frozen" || got.Version != 3 || got.Tick != LastTick || got.Label != "Tick 6" || got.Time.Year() < 2026 {
			t.Errorf("the summary is %+v", got)
		}
		moments, err := persist.History(t.Context(), s, "world", opts...)
		noError(t, err)
		var got []string
		for _, m := range moments {
			got = append(got, fmt.Sprintf("%d:%d", m.Generation, m.Tick))
		}
		if want := "[1:0 1:1 0:0 0:1 0:2 0:3 0:4 0:5 0:6]"; fmt.Sprint(slices.Compact(got)) != want {
			t.Fatalf("the generations and ticks are %v, and not %s", got, want)
		}
		g := New()
		g.Begin()
		load(t, g.World, s, "world", append(opts, persist.At(moments[1]))...)
		if g.Len() != 0 || g.Tick() != 1 {
			t.Errorf("the earlier game has %d entities at tick %d", g.Len(), g.Tick())
		}
	})
}

// Loading cannot tell which kinds of chunk it met, so this makes sure that the rare ones are there.
func TestLogHasAClaimAWholePatchAndAChunkOfSeveralCommits(t *testing.T) {
	var claim, whole, several bool
	for _, path := range must(fs.Glob(Format1(), "slot/world.wal.*")) {
		c, err := chunk.Decode(must(fs.ReadFile(Format1(), path)), nil)
		noError(t, err)
		claim = claim || c.Count == 0
		several = several || c.Count > 1
		commits := c.Commits()
		for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
			whole = whole || patch.IsWhole(commit.Patch)
		}
	}
	if !claim || !whole || !several {
		t.Errorf("claim %v, whole %v, several %v", claim, whole, several)
	}
}

func TestExportsImportWithTheirHistory(t *testing.T) {
	eachFormat(t, func(t *testing.T, format fs.FS) {
		for _, name := range []string{"world.export", "world.txt", "split.export"} {
			s := mem.New()
			noError(t, persist.Import(t.Context(), New().World, s, "world", must(fs.ReadFile(format, "exports/"+name)), Release))
			checkTicks(t, s)
		}
	})
}

func TestSyncRemembersThatTheRemoteSideIsOnlyBehind(t *testing.T) {
	eachFormat(t, func(t *testing.T, format fs.FS) {
		local, remote := filled(t, format, "slot"), filled(t, format, "remote")
		for _, step := range []struct {
			remote  uint64
			outcome cloud.Outcome
		}{{3, cloud.Pushed}, {LastTick, cloud.Same}} {
			g := New()
			load(t, g.World, remote, "world")
			noError(t, g.Check(step.remote))
			if r, err := cloud.Sync(t.Context(), local, remote, "world", Release); err != nil || r.Outcome != step.outcome {
				t.Fatalf("%s, %v; expected %s", r.Outcome, err, step.outcome)
			}
		}

		local = filled(t, format, "slot")
		noError(t, local.Delete(t.Context(), "world.sync"))
		if r, err := cloud.Sync(t.Context(), local, filled(t, format, "remote"), "world", Release); err != nil || r.Outcome != cloud.Diverged {
			t.Errorf("without its record: %s, %v", r.Outcome, err)
		}
	})
}

func TestHalfDeletedSlotStaysDeleted(t *testing.T) {
	eachFormat(t, func(t *testing.T, format fs.FS) {
		if _, err := persist.Load(t.Context(), New().World, filled(t, format, "slot-deleted"), "world", Release); !errors.Is(err, persist.ErrNotFound) {
			t.Error(err)
		}
	})
}
