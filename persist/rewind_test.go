//go:build !js

package persist_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var historyScripts = flag.Int("histories", 16, "how many random games to check every moment of")

func listMoments(t *testing.T, s store.Store, opts ...persist.Option) []persist.Moment {
	t.Helper()
	moments, err := persist.History(t.Context(), s, "w", opts...)
	noError(t, err)
	return moments
}

// goingBack holds the three ways to take an open slot back.
var goingBack = map[string]func(t *testing.T, s store.Store, c churn, open *persist.Slot, to persist.Moment) *persist.Slot{
	"Rewind": func(t *testing.T, _ store.Store, _ churn, open *persist.Slot, to persist.Moment) *persist.Slot {
		noError(t, open.Rewind(t.Context(), to))
		return open
	},
	"Load": func(t *testing.T, s store.Store, c churn, open *persist.Slot, to persist.Moment) *persist.Slot {
		_, err := persist.Load(t.Context(), c.World, s, "w", persist.At(to))
		noError(t, err)
		noError(t, open.Flush(t.Context()))
		return open
	},
	"Open": func(t *testing.T, s store.Store, c churn, open *persist.Slot, to persist.Moment) *persist.Slot {
		noError(t, open.Close(t.Context()))
		open, err := persist.Open(t.Context(), c.World, s, "w", persist.At(to))
		noError(t, err)
		noError(t, open.Flush(t.Context()))
		return open
	},
}

func TestGoingBackRemovesNoMoment(t *testing.T) {
	for name, goBack := range goingBack {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := mem.New()
				c, open := openChurn(t, s, persist.EveryTick())
				digests := map[uint64]uint64{}
				for i := range 60 {
					if i == 20 {
						c.Reset() // so that some moments are of another lineage
					}
					digests[c.run(1).Tick()] = digest(t, c.World)
					noError(t, open.Flush(t.Context()))
					time.Sleep(time.Second)
				}
				listed := listMoments(t, s)
				r := rand.New(rand.NewPCG(1, 4))
				for range 200 {
					to := listed[r.IntN(len(listed))]
					open = goBack(t, s, c, open, to)
					time.Sleep(time.Second)
					if c.Tick() != to.Tick || digest(t, c.World) != digests[to.Tick] || open.Status().Tick != to.Tick {
						t.Fatalf("going back to tick %d gave tick %d, and %+v", to.Tick, c.Tick(), open.Status())
					}
				}
				noError(t, open.Close(t.Context()))
				now := listMoments(t, s)
				for i, m := range listed {
					if m.Generation += 200; now[i] != m {
						t.Fatalf("%+v has become %+v", m, now[i])
					}
				}
				if blobs := len(storeNames(t, s, "")); len(now) != len(listed)+200 || blobs > 200 {
					t.Errorf("%d moments in %d blobs", len(now), blobs)
				}
			})
		})
	}
}

func TestGoingBackCostsAPatchAndNoCheckpoint(t *testing.T) {
	type Terrain struct{ Tiles [1 << 20]byte }
	s, w := mem.New(), ecs.NewWorld()
	terrain := ecs.RegisterResource[Terrain](w)
	open, err := persist.Open(t.Context(), w, s, "w")
	noError(t, err)
	for i := range 5 {
		terrain.Get().Tiles[i*1000] = 1
		w.Update(0)
		noError(t, open.Flush(t.Context()))
	}
	before := open.Status().Written
	noError(t, open.Rewind(t.Context(), listMoments(t, s)[1]))
	if cost := open.Status().Written - before; cost > 300 || terrain.Get().Tiles[1000] != 1 || terrain.Get().Tiles[2000] != 0 {
		t.Errorf("it wrote %d bytes", cost)
	}
	noError(t, open.Close(t.Context()))
}

func TestAtTickFollowsTheBranchesThatLedHere(t *testing.T) {
	s, w := mem.New(), ecs.NewWorld()
	d := ecs.RegisterResource[diary](w)
	open, err := persist.Open(t.Context(), w, s, "w")
	noError(t, err)
	write := func(text string) {
		for _, letter := range text {
			d.Get().Text += string(letter)
			w.Update(0)
			noError(t, open.Flush(t.Context()))
		}
	}
	backTo := func(generation int, tick uint64) {
		moments := listMoments(t, s)
		i := slices.IndexFunc(moments, func(m persist.Moment) bool { return m.Generation == generation && m.Tick == tick })
		noError(t, open.Rewind(t.Context(), moments[i]))
	}
	write("abcdef")
	backTo(0, 2)
	write("XYZ")
	backTo(1, 4)
	write("12")
	backTo(1, 4)
	write("!")
	noError(t, open.Close(t.Context()))
	var texts, generations []string
	for tick := range uint64(6) {
		text, err := readDiary(t, s, persist.AtTick(tick+1))
		noError(t, err)
		texts = append(texts, text)
	}
	for _, m := range listMoments(t, s) {
		generations = append(generations, fmt.Sprint(m.Generation))
	}
	if got := strings.Join(texts, " ") + " " + strings.Join(generations, ""); got != "a ab abX abXY abXY! abXY! 333333222211100" {
		t.Error(got)
	}
}

func TestStatusDropsAtOnceWhenTheGameGoesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		base := mem.New()
		s := storehook.Wrap(base, true, func(c storehook.Call) error {
			if c.Op == "put" {
				time.Sleep(time.Second)
			}
			return c.Run(c.Ctx)
		})
		c, open := playSlot(t, s, 0, 20)
		c.run(5) // These become durable after the game has gone back.
		open.Commit()
		_, err := persist.Load(t.Context(), c.World, base, "w", persist.AtTick(7))
		noError(t, err)
		for range 3 {
			if tick := open.Status().Tick; tick != 7 {
				t.Fatalf("the status has tick %d", tick)
			}
			time.Sleep(time.Second)
		}
		c.run(1)
		noError(t, open.Flush(t.Context()))
		if wantChurnAt(t, base, 8); open.Status().Tick != 8 {
			t.Fatal(open.Status())
		}
	})
}

func TestFailedRewindChangesNothing(t *testing.T) {
	s := mem.New()
	c, open := playSlot(t, s, 0, 10)
	stranger := listMoments(t, leftSlot(t, 0, 5))[2]
	wantSlotError(t, open.Rewind(t.Context(), stranger), persist.ErrNotFound, `rewind "w"`, "persist.History")
	wantSlotError(t, open.Rewind(t.Context(), persist.Moment{}), persist.ErrNotFound)
	c.run(1)
	noError(t, open.Close(t.Context()))
	wantHistory(t, s, "0-11")
}

// A chronicle plays at random, and notes the digest of every world that a commit could hold, under its label.
type chronicle struct {
	t       *testing.T
	r       *rand.Rand
	store   store.Store
	opts    []persist.Option
	game    churn
	slot    *persist.Slot
	digests map[string]uint64
	step    int
}

func (c *chronicle) open(extra ...persist.Option) {
	c.game = newChurn()
	label := persist.Label(func() string { return fmt.Sprint(c.step) })
	var err error
	c.slot, err = persist.Open(c.t.Context(), c.game.World, c.store, "w", slices.Concat(c.opts, extra, []persist.Option{label})...)
	noError(c.t, err)
}

// change does something that may commit, with a label that no other world has.
func (c *chronicle) change(f func()) {
	c.step++
	f()
	c.digests[fmt.Sprint(c.step)] = digest(c.t, c.game.World)
}

func (c *chronicle) anyMoment() persist.Moment {
	noError(c.t, c.slot.Flush(c.t.Context()))
	synctest.Wait()
	moments := listMoments(c.t, c.store, c.opts...)
	return moments[c.r.IntN(len(moments))]
}

func (c *chronicle) act() {
	ctx := c.t.Context()
	switch c.r.IntN(200) {
	case 0:
		to := c.anyMoment()
		c.change(func() {
			_, err := persist.Load(ctx, c.game.World, c.store, "w", append(c.opts, persist.At(to))...)
			noError(c.t, err)
		})
	case 1:
		noError(c.t, c.slot.Close(ctx))
		moments := listMoments(c.t, c.store, c.opts...)
		to := moments[c.r.IntN(len(moments))]
		c.change(func() { c.open(persist.At(to)) })
	case 2:
		persist.Abandon(c.slot)
		c.change(func() { c.open() })
	case 3:
		noError(c.t, c.slot.Save(ctx))
	case 4:
		if c.r.IntN(3) == 0 {
			c.change(c.game.Reset)
		}
	default:
		c.change(func() { c.game.run(1) })
		time.Sleep(time.Duration(c.r.IntN(700)) * time.Millisecond)
	}
}

func (c *chronicle) checkEveryMoment() (count int) {
	synctest.Wait()
	moments := listMoments(c.t, c.store, c.opts...)
	w := newChurn().World
	for _, m := range moments {
		_, err := persist.Load(c.t.Context(), w, c.store, "w", append(c.opts, persist.At(m))...)
		noError(c.t, err)
		if w.Tick() != m.Tick || digest(c.t, w) != c.digests[m.Label] {
			c.t.Fatalf("%+v is not the world that was captured", m)
		}
	}
	return len(moments)
}

func TestEveryKeptMomentIsTheWorldThatWasCaptured(t *testing.T) {
	const steps = 700
	dropped := 0
	for seed := range uint64(scaled(*historyScripts)) {
		synctest.Test(t, func(t *testing.T) {
			c := &chronicle{t: t, r: rand.New(rand.NewPCG(seed, 5)), store: mem.New(), digests: map[string]uint64{}}
			c.opts = slices.Clip([]persist.Option{
				persist.OnError(func(err error) { t.Error(err) }),
				persist.Tune(slot.Tuning{MaxBlobs: []int{0, 16}[seed%2]}),
				[]persist.Option{persist.KeepFor(time.Minute), persist.HistoryBytes(60_000), persist.HistoryBytes(20_000), persist.KeepHistory(1)}[seed/2%4],
				[]persist.Option{persist.EveryTick(), persist.WithLog(mem.New()), persist.WithCodec(jsoncodec.Codec), persist.WithCompression(gzipcompress.Compression), persist.CommitEvery(0)}[seed%5],
			})
			if seed%3 == 0 {
				c.store = unlocked{c.store}
			}
			c.change(func() { c.open() })
			for range steps {
				c.act()
			}
			noError(t, c.slot.Close(t.Context()))
			dropped += steps - c.checkEveryMoment()
		})
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	if dropped < scaled(*historyScripts)*steps/2 {
		t.Errorf("only %d moments were dropped", dropped)
	}
}
