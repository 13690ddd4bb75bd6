//go:build !js

package persist_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var writerRaces = flag.Int("races", 150, "how many races between writers to run")

// A diary is a world to which each writer adds its own letter, so a state tells its whole past.
type diary struct{ Text string }

func newDiary() (*ecs.World, *diary) {
	w := ecs.NewWorld()
	return w, ecs.RegisterResource[diary](w).Get()
}

// compacting makes a slot pack its chunks at every chance, and never fold them unless it must.
var compacting = persist.Tune(slot.Tuning{MaxBlobs: 3, Timeout: 100 * time.Hour})

// writeDiary opens the slot and flushes a letter at a time. It returns the last text that was acknowledged.
func writeDiary(t *testing.T, s store.Store, letter string, count int, manual bool, opts ...persist.Option) (acknowledged string, err error) {
	w, d := newDiary()
	opts = append([]persist.Option{
		persist.KeepHistory(0), persist.OnError(func(error) {}), persist.Tune(slot.Tuning{FoldChunks: 2, Timeout: 100 * time.Hour}),
	}, opts...)
	flush := (*persist.Slot).Flush
	if manual {
		opts, flush = append(opts, persist.Manual()), (*persist.Slot).Save
	}
	slot, err := persist.Open(t.Context(), w, s, "w", opts...)
	if err != nil {
		return "", err
	}
	for range count {
		d.Text += letter
		if err = flush(slot, t.Context()); err != nil {
			break
		}
		acknowledged = d.Text
	}
	return acknowledged, errors.Join(err, slot.Close(t.Context()))
}

func readDiary(t *testing.T, s store.Store, opts ...persist.Option) (string, error) {
	w, d := newDiary()
	_, err := persist.Load(t.Context(), w, s, "w", opts...)
	return d.Text, err
}

// stalling returns a store whose calls all wait an hour from the given one on, which may land first.
func stalling(base store.Store, step int, lands bool, stalled *atomic.Bool) store.Store {
	var calls atomic.Int64
	end := time.Now().Add(time.Hour)
	return storehook.Wrap(base, false, func(c storehook.Call) error {
		n := int(calls.Add(1)) - 1
		if n == step && lands {
			stalled.Store(true)
			defer time.Sleep(time.Until(end))
		} else if n >= step {
			stalled.Store(true)
			time.Sleep(time.Until(end))
		}
		return c.Run(c.Ctx)
	})
}

// A takeover is how a second writer meets a first that has stalled.
type takeover struct {
	format1 bool  // the slot has a log of format 1, so that the first writer upgrades it
	goBack  bool  // the second writer opens it at an earlier moment
	room    int64 // of the store, if history must give way
}

func TestWriterThatStallsAcrossFoldsIsFencedAndLosesNothing(t *testing.T) {
	for _, how := range []takeover{{}, {format1: true}, {goBack: true}, {room: 2000}} {
		t.Run(fmt.Sprintf("%+v", how), func(t *testing.T) {
			var game hearing
			fenced := 0
			for step, reached := 0, true; reached && !t.Failed(); step++ {
				for _, lands := range []bool{false, true} {
					synctest.Test(t, func(t *testing.T) {
						var wasFenced bool
						reached, wasFenced = raceTakeover(t, how, step, lands, &game)
						if wasFenced {
							fenced++
						}
					})
				}
			}
			if fenced < 20 {
				t.Errorf("the stalled writer was fenced only %d times", fenced)
			}
			if _, heard := game.heard(); how.room > 0 {
				wantSlotError(t, heard, persist.ErrFull, "history was deleted")
			}
		})
	}
}

// raceTakeover stalls a writer at one of its calls. It reports whether there was such a call, and whether that writer was fenced.
func raceTakeover(t *testing.T, how takeover, step int, lands bool, game *hearing) (reached, fenced bool) {
	var s store.Store = mem.New()
	opts := []persist.Option{game.option()}
	if how.room > 0 {
		s = withQuota(s, roomOf(how.room))
		opts = append(opts, persist.KeepHistory(9))
	}
	if how.format1 {
		old, _ := keepDiary(t, s, "oo", persist.WithCodec(ownCodec{archive.Binary}))
		persist.Abandon(old)
	}
	if how.goBack {
		_, err := writeDiary(t, s, "o", 2, false)
		noError(t, err)
	}
	var stalled atomic.Bool
	var first string
	var firstErr error
	var group sync.WaitGroup
	group.Go(func() { first, firstErr = writeDiary(t, stalling(s, step, lands, &stalled), "a", 5, false, opts...) })
	time.Sleep(time.Minute)
	secondOpts := slices.Clip(opts)
	if how.goBack {
		secondOpts = append(secondOpts, persist.AtTick(0))
	}
	second, err := writeDiary(t, unlocked{s}, "b", 7, false, secondOpts...)
	noError(t, err)
	group.Wait()
	fenced = errors.Is(firstErr, persist.ErrFenced)
	if !fenced {
		noError(t, firstErr)
	}
	got, err := readDiary(t, s)
	if err != nil || !strings.HasPrefix(got, first) || !strings.HasPrefix(got, second) || strings.Contains(got, "ba") && fenced {
		t.Fatalf("step %d: %q and %q were acknowledged, and the slot holds %q, %v", step, first, second, got, err)
	}
	return stalled.Load(), fenced
}

func TestStalledWriterDoesNotHauntADeletedSlot(t *testing.T) {
	for step, reached := 0, true; reached && !t.Failed(); step++ {
		synctest.Test(t, func(t *testing.T) {
			var stalled atomic.Bool
			var group sync.WaitGroup
			s := mem.New()
			group.Go(func() { _, _ = writeDiary(t, stalling(s, step, false, &stalled), "a", 5, false) })
			time.Sleep(time.Minute)
			noError(t, persist.Delete(t.Context(), unlocked{s}, "w"))
			group.Wait()
			if got, err := readDiary(t, s); !errors.Is(err, persist.ErrNotFound) && got != "aaaaa" {
				t.Fatalf("step %d: the slot holds %q, %v", step, got, err)
			}
			reached = stalled.Load()
		})
	}
}

// leaky has locks that keep nobody out, as when a browser has taken a page's lock away.
type leaky struct{ store.Store }

func (leaky) Lock(context.Context, string) (func(), error) { return func() {}, nil }

// raceCompaction stalls a writer at one of its calls, while another opens the slot and compacts the log without
// folding it. It reports whether there was such a call, and whether the first writer was fenced.
func raceCompaction(t *testing.T, step int, lands bool, wrap func(store.Store) store.Store) (reached, fenced bool, err error) {
	var stalled atomic.Bool
	var first string
	var firstErr error
	var group sync.WaitGroup
	s := mem.New()
	group.Go(func() {
		first, firstErr = writeDiary(t, leaky{stalling(s, step, lands, &stalled)}, "a", 9, false, compacting)
	})
	time.Sleep(time.Minute)

	w, d := newDiary()
	second, err := persist.Open(t.Context(), w, wrap(leaky{s}), "w", compacting, persist.OnError(func(error) {}))
	noError(t, err)
	defer persist.Abandon(second)
	for range 12 {
		d.Text += "b"
		noError(t, second.Flush(t.Context()))
		synctest.Wait()
	}
	group.Wait()
	got, err := readDiary(t, s)
	if err == nil && (!strings.HasPrefix(got, d.Text) || !strings.HasPrefix(got, first)) {
		err = fmt.Errorf("%q and %q were acknowledged, and the slot holds %q", first, d.Text, got)
	}
	return stalled.Load(), errors.Is(firstErr, persist.ErrFenced), err
}

func TestWriterThatStallsAcrossACompactionIsFenced(t *testing.T) {
	fenced := 0
	for step, reached := 0, true; reached && !t.Failed(); step++ {
		for _, lands := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				var wasFenced bool
				var err error
				if reached, wasFenced, err = raceCompaction(t, step, lands, func(s store.Store) store.Store { return s }); err != nil {
					t.Fatalf("step %d: %v", step, err)
				}
				if wasFenced {
					fenced++
				}
			})
		}
	}
	if fenced < 60 {
		t.Errorf("the stalled writer was fenced only %d times", fenced)
	}
}

func putsCopy(c storehook.Call) bool { return c.Op == "put" && strings.Contains(c.Name, ".ckpt.") }

func putsHead(c storehook.Call) bool { return c.Op == "put" && c.Name == "w" }

func putsFloor(c storehook.Call) bool {
	b, ok := slot.ParseBlob(c.Name)
	return ok && b.IsFloor() && c.Op == "put"
}

// refusing returns a store that fails the chosen calls.
func refusing(s store.Store, chosen func(storehook.Call) bool, err error) store.Store {
	return storehook.Wrap(s, false, func(c storehook.Call) error {
		if chosen != nil && chosen(c) {
			return err
		}
		return c.Run(c.Ctx)
	})
}

// keepDiary opens a slot whose lock keeps nobody out, and flushes each letter. It leaves the slot open.
func keepDiary(t *testing.T, s store.Store, letters string, opts ...persist.Option) (open *persist.Slot, add func(letters string)) {
	w, d := newDiary()
	open, err := persist.Open(t.Context(), w, leaky{s}, "w", append(opts, persist.OnError(func(error) {}))...)
	noError(t, err)
	t.Cleanup(func() { persist.Abandon(open) })
	add = func(letters string) {
		for _, letter := range letters {
			d.Text += string(letter)
			noError(t, open.Flush(t.Context()))
			time.Sleep(5 * time.Second)
		}
	}
	add(letters)
	return open, add
}

var errTooLarge = fault.New(fault.ErrBlobSize, "%w", store.ErrFull)

func TestFoldThatStallsAcrossACompactionLeavesNoGap(t *testing.T) {
	for name, c := range map[string]struct {
		stalls      func(storehook.Call) bool
		oldIsFull   func(storehook.Call) bool
		newCantFold bool
	}{
		"at its copy":                  {stalls: putsCopy},
		"at the floor":                 {stalls: putsFloor},
		"at the checkpoint":            {stalls: putsHead},
		"with no room for its copy":    {stalls: putsHead, oldIsFull: putsCopy},
		"while the new writer's fails": {stalls: putsHead, newCantFold: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var folding atomic.Bool
				s := mem.New()
				slow := storehook.Wrap(refusing(s, c.oldIsFull, store.ErrFull), false, func(call storehook.Call) error {
					if folding.Load() && c.stalls(call) {
						time.Sleep(time.Hour)
					}
					return call.Run(call.Ctx)
				})
				first, _ := keepDiary(t, slow, "aaa", persist.Tune(slot.Tuning{Timeout: 100 * time.Hour}))
				folding.Store(true)
				go func() { _ = first.Save(t.Context()) }()
				synctest.Wait()

				if c.newCantFold {
					second, add := keepDiary(t, refusing(s, putsHead, errTooLarge), "b", persist.Tune(slot.Tuning{MaxBlobs: 6}))
					wantSlotError(t, second.Save(t.Context()), persist.ErrFull, "the log remains")
					add("bbbbb")
					persist.Abandon(second)
				} else {
					keepDiary(t, s, "bbbbbb", compacting)
				}
				time.Sleep(2 * time.Hour)
				if got, err := readDiary(t, s); err != nil || got != "aaabbbbbb" {
					t.Errorf("the slot holds %q, %v", got, err)
				}
			})
		})
	}
}

func TestLogThatCannotBeFoldedIsStillCompacted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := mem.New()
		first, _ := keepDiary(t, s, "a")
		persist.Abandon(first)
		open, add := keepDiary(t, refusing(s, putsHead, errTooLarge), "b", compacting)
		wantSlotError(t, open.Save(t.Context()), persist.ErrFull, "the log remains")
		add(strings.Repeat("b", 20))
		got, err := readDiary(t, s)
		if chunks := chunkNames(t, s); err != nil || len(got) != 22 || len(chunks) > 6 {
			t.Errorf("the slot holds %q in %q, %v", got, chunks, err)
		}
	})
}

// A lockChecker is a store whose lock can be lost.
type lockChecker struct {
	*mem.Store
	lost *atomic.Bool
}

func (s lockChecker) CheckLock(context.Context, string) error {
	if s.lost.Load() {
		return persist.ErrFenced
	}
	return nil
}

func TestPageThatComesBackIsFencedBeforeItWrites(t *testing.T) {
	for _, locks := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var game hearing
			base := lockChecker{mem.New(), new(atomic.Bool)}
			var s store.Store = base
			if !locks {
				s = unlocked{base}
			}
			_, open := openChurn(t, s, game.option())
			noError(t, open.Flush(t.Context()))
			persist.ShowPage(open)
			synctest.Wait()
			noError(t, open.Status().Err)

			if locks {
				base.lost.Store(true)
			} else {
				_, other := openChurn(t, s)
				noError(t, other.Close(t.Context()))
			}
			persist.ShowPage(open)
			synctest.Wait()
			_, heard := game.heard()
			wantSlotError(t, heard, persist.ErrFenced)
			wantSlotError(t, open.Status().Err, persist.ErrFenced)
			persist.Abandon(open)
		})
	}
}

func TestRaceNoticesACompactionThatRaisesNoFloor(t *testing.T) {
	withoutFloors := func(s store.Store) store.Store {
		return storehook.Wrap(s, true, func(c storehook.Call) error {
			if putsFloor(c) {
				return nil
			}
			return c.Run(c.Ctx)
		})
	}
	var err error
	for step := 0; step < 30 && err == nil; step++ {
		synctest.Test(t, func(t *testing.T) { _, _, err = raceCompaction(t, step, false, withoutFloors) })
	}
	if err == nil {
		t.Error("no acknowledged commit was lost")
	}
}

// Writers open at random moments, on a store whose calls take random times, while a reader looks on.
func TestRacingWritersLoseNothingAcknowledged(t *testing.T) {
	for seed := range uint64(scaled(*writerRaces)) {
		synctest.Test(t, func(t *testing.T) { raceWriters(t, seed) })
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

// A jitter makes goroutines sleep for random times, a few of them very long.
type jitter struct {
	mu sync.Mutex
	r  *rand.Rand
}

func newJitter(seed uint64) *jitter { return &jitter{r: rand.New(rand.NewPCG(seed, 2))} }

func (j *jitter) pause(mostMilliseconds int) {
	j.mu.Lock()
	d := time.Duration(1+j.r.IntN(mostMilliseconds*1000)) * time.Microsecond
	if j.r.IntN(60) == 0 {
		d *= 100
	}
	j.mu.Unlock()
	time.Sleep(d)
}

func (j *jitter) slowCall(c storehook.Call) error {
	j.pause(10)
	defer j.pause(10)
	return c.Run(c.Ctx)
}

// With locks that keep nobody out, no writer claims the slot, so only the floor keeps folds and compactions apart.
func TestRacingWritersWithLeakyLocksLeaveASoundLog(t *testing.T) {
	for seed := range uint64(scaled(*writerRaces)) {
		synctest.Test(t, func(t *testing.T) {
			j := newJitter(seed)
			s := storehook.Wrap(mem.New(), false, func(c storehook.Call) error {
				if putsHead(c) {
					j.pause(1000)
				}
				return j.slowCall(c)
			})
			var group sync.WaitGroup
			seen := make([]string, 4)
			for i := range seen {
				group.Go(func() {
					j.pause(1 + 700*i)
					var err error
					seen[i], err = writeDiary(t, leaky{s}, fmt.Sprint(i), 3+4*i, false, compacting)
					if err != nil && !errors.Is(err, persist.ErrFenced) {
						t.Error(err)
					}
				})
			}
			group.Go(func() { readWhileWritten(t, s, j, 500) })
			group.Wait()
			wantAcknowledged(t, s, seen)
		})
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func readWhileWritten(t *testing.T, s store.Store, j *jitter, gap int, opts ...persist.Option) {
	for range 8 {
		j.pause(gap)
		if _, err := readDiary(t, s, opts...); err != nil && !errors.Is(err, persist.ErrNotFound) {
			t.Error("a reader: ", err)
		}
	}
}

func wantAcknowledged(t *testing.T, s store.Store, texts []string, opts ...persist.Option) {
	got, err := readDiary(t, s, opts...)
	noError(t, err)
	for _, acknowledged := range texts {
		if !strings.HasPrefix(got, acknowledged) {
			t.Errorf("%q was acknowledged, and the slot holds %q", acknowledged, got)
		}
	}
}

func raceWriters(t *testing.T, seed uint64) {
	j := newJitter(seed)
	locks := seed%5 == 0
	s := storehook.Wrap(mem.New(), locks, j.slowCall)
	opts := []persist.Option{persist.KeepHistory(int(seed % 2))}
	if seed%4 > 1 {
		opts = append(opts, compacting)
	}
	if seed%3 == 0 {
		opts = append(opts, persist.WithLog(storehook.Wrap(mem.New(), locks, j.slowCall)))
	}
	var group sync.WaitGroup
	seen := make([]string, 4)
	for i := range 4 {
		manual, version := seed>>(2+i)%4 == 3, persist.Game("diary", i*int(seed/7%2))
		group.Go(func() {
			j.pause(100 + 300*i)
			var err error
			seen[i], err = writeDiary(t, s, fmt.Sprint(i), 6, manual, append([]persist.Option{version}, opts...)...)
			if err != nil && !errors.Is(err, persist.ErrTooNew) && !errors.Is(err, map[bool]error{true: persist.ErrLocked, false: persist.ErrFenced}[locks]) {
				t.Error(err)
			}
		})
	}
	group.Go(func() { readWhileWritten(t, s, j, 100, opts...) })
	group.Wait()
	wantAcknowledged(t, s, seen, opts...)
}
