package persist_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A churn is a game whose every tick spawns, despawns and changes things, as a function of the tick.
type churn struct {
	*ecs.World
	pos *ecs.Component[churnPosition]
}

type (
	churnPosition struct{ X, Y float64 }
	churnBag      struct {
		Name  string
		items []churnItem
		Owner ecs.Entity
	}
	churnItem struct {
		ID   uint32
		Worn bool
	}
	churnTag   struct{}
	churnFire  struct{ Left int64 }
	churnScore struct{ Total int64 }
)

func newChurn() churn {
	w := ecs.NewWorld()
	pos, bag, tag := ecs.Register[churnPosition](w), ecs.Register[churnBag](w), ecs.Register[churnTag](w)
	fire, score := ecs.Register[churnFire](w, ecs.Sparse()), ecs.RegisterResource[churnScore](w)
	all := ecs.NewQuery1(pos)
	w.AddSystem("churn", func(*ecs.World) {
		r := rand.New(rand.NewPCG(w.Tick(), 1))
		for e, row := range all.All() {
			switch r.IntN(30) {
			case 0:
				w.Despawn(e)
			case 1:
				bag.Set(e, churnBag{Name: fmt.Sprint("bag", r.IntN(1000)), Owner: e})
			case 2:
				bag.Remove(e)
			case 3:
				tag.Set(e, churnTag{})
			case 4:
				fire.Set(e, churnFire{r.Int64()})
			case 5:
				fire.Remove(e)
			case 6, 7, 8:
				if b := bag.Get(e); b != nil {
					b.items = append(b.items, churnItem{r.Uint32(), true})
				}
			case 9, 10:
				row.Get().X += float64(r.IntN(9))
			}
		}
		for range r.IntN(5) {
			w.Spawn(pos.With(churnPosition{Y: float64(w.Tick())}))
		}
		score.Get().Total += int64(w.Len())
	})
	return churn{w, pos}
}

func (c churn) run(ticks int) churn {
	for range ticks {
		c.Update(time.Second / 60)
	}
	return c
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openChurn(t *testing.T, s store.Store, opts ...persist.Option) (churn, *persist.Slot) {
	t.Helper()
	c := newChurn()
	slot, err := persist.Open(t.Context(), c.World, s, "w", opts...)
	noError(t, err)
	return c, slot
}

// bodyDigest identifies everything about a world that is saved.
func bodyDigest(t testing.TB, w *ecs.World) uint64 {
	t.Helper()
	s := mem.New()
	noError(t, persist.Save(t.Context(), w, s, "w"))
	data, _, err := s.Get(t.Context(), "w")
	noError(t, err)
	a, err := archive.Binary.Decode(data, archive.Env{})
	noError(t, err)
	return a.Envelope.Digest
}

func wantChurnAt(t *testing.T, s store.Store, tick int, opts ...persist.Option) {
	t.Helper()
	c := newChurn()
	_, err := persist.Load(t.Context(), c.World, s, "w", opts...)
	noError(t, err)
	if c.Tick() != uint64(tick) || bodyDigest(t, c.World) != bodyDigest(t, newChurn().run(tick).World) {
		t.Fatalf("the save at tick %d is not an uninterrupted run of %d ticks", c.Tick(), tick)
	}
}

// unlocked hides a store's locks.
type unlocked struct{ store.Store }

func TestResumedWorldContinuesAsAnUninterruptedOne(t *testing.T) {
	for name, opts := range map[string][]persist.Option{
		"default": nil, "every tick": {persist.EveryTick()}, "second store": {persist.WithLog(mem.New())},
	} {
		t.Run(name, func(t *testing.T) {
			s := mem.New()
			for round := range 6 {
				c, slot := openChurn(t, s, opts...)
				if slot.Fresh() != (round == 0) {
					t.Fatalf("round %d: Fresh is %v", round, slot.Fresh())
				}
				for step := range 5 {
					c.run(10)
					noError(t, slot.Flush(t.Context()))
					wantChurnAt(t, s, 50*round+10*step+10, opts...)
				}
				noError(t, slot.Close(t.Context()))
			}
			wantChurnAt(t, s, 300, opts...)
		})
	}
}

func TestSecondWriterIsLockedOutOrFencesTheFirst(t *testing.T) {
	s := mem.New()
	first, slot := openChurn(t, s, persist.OnError(func(error) {}))
	first.run(5)
	noError(t, slot.Flush(t.Context()))
	if _, err := persist.Open(t.Context(), newChurn().World, s, "w"); !errors.Is(err, persist.ErrLocked) {
		t.Fatalf("got %v, want locked", err)
	}
	second, next := openChurn(t, unlocked{s})
	first.run(1)
	if err := slot.Close(t.Context()); !errors.Is(err, persist.ErrFenced) {
		t.Fatalf("got %v, want fenced", err)
	}
	second.run(3)
	noError(t, next.Close(t.Context()))
	wantChurnAt(t, s, 8)
}

func TestSlotGoesBackAndStartsOver(t *testing.T) {
	s := mem.New()
	c, slot := openChurn(t, s, persist.Manual())
	c.run(20)
	noError(t, slot.Save(t.Context()))
	c.run(20)
	noError(t, slot.Load(t.Context()))
	c.run(1)
	noError(t, slot.Save(t.Context()))
	c.run(1)
	noError(t, slot.Close(t.Context()))
	wantChurnAt(t, s, 21)

	c, slot = openChurn(t, s)
	c.run(5).Reset()
	c.run(4)
	noError(t, slot.Close(t.Context()))
	wantChurnAt(t, s, 4)
}

func TestBadSaveNamesTheCauseAndChangesNothing(t *testing.T) {
	s := mem.New()
	noError(t, persist.Save(t.Context(), newChurn().run(30).World, s, "w"))
	good, _, _ := s.Get(t.Context(), "w")
	flipped := append([]byte(nil), good...)
	flipped[len(good)/2] ^= 1
	for want, data := range map[string][]byte{
		"is empty": {}, "cut short": good[:len(good)-1], "checksum": flipped, "not a Cairn save": []byte("GIF89a"),
	} {
		version, err := s.Put(t.Context(), "w", data, store.Always())
		noError(t, err)
		c := newChurn().run(3)
		before := bodyDigest(t, c.World)
		_, err = persist.Open(t.Context(), c.World, s, "w")
		if !errors.Is(err, persist.ErrCorrupt) || !strings.Contains(err.Error(), `"w"`) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if infos, _ := s.List(t.Context(), ""); len(infos) != 1 || infos[0].Version != version || bodyDigest(t, c.World) != before {
			t.Errorf("%s: the store or the world changed", want)
		}
	}
}

func TestIdleTickDoesNotAllocate(t *testing.T) {
	w := ecs.NewWorld()
	pos, bag := ecs.Register[churnPosition](w), ecs.Register[churnBag](w)
	w.Spawn(pos.With(churnPosition{}), bag.With(churnBag{Name: "a", items: make([]churnItem, 3)}))
	slot, err := persist.Open(t.Context(), w, mem.New(), "w", persist.EveryTick())
	noError(t, err)
	noError(t, slot.Flush(t.Context()))
	if allocs := testing.AllocsPerRun(200, func() { w.Update(0) }); allocs != 0 {
		t.Errorf("%v allocations in each tick", allocs)
	}
	noError(t, slot.Close(t.Context()))
}

func digest(t testing.TB, w *ecs.World) uint64 {
	t.Helper()
	d, err := persist.Digest(w)
	noError(t, err)
	return d
}
