package persist_test

import (
	"context"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A buggyGame spawns one entity in each tick, and then panics if it is told to.
type buggyGame struct {
	*ecs.World
	all    *ecs.Query1[int]
	slot   *persist.Slot
	broken bool
	told   []error
}

func openBuggyGame(t *testing.T, s store.Store, opts ...persist.Option) *buggyGame {
	t.Helper()
	g := &buggyGame{World: ecs.NewWorld()}
	number := ecs.Register[int](g.World)
	g.all = ecs.NewQuery1(number)
	g.AddSystem("spawn", func(w *ecs.World) {
		w.Spawn(number.With(1))
		if g.broken {
			panic("bug")
		}
	})
	var err error
	opts = append(opts, persist.OnError(func(err error) { g.told = append(g.told, err) }))
	g.slot, err = persist.Open(context.Background(), g.World, s, "game", opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = g.slot.Close(context.Background()) })
	return g
}

func namesAPanic(err error) bool { return err != nil && strings.Contains(err.Error(), "panicked") }

func TestPanickingTicksAreAFailureToSave(t *testing.T) {
	ctx, s := context.Background(), mem.New()
	g := openBuggyGame(t, s)
	g.Update(1)
	g.broken = true
	for range 3 {
		wantPanic(t, "bug", func() { g.Update(1) })
	}
	if status := g.slot.Status(); !namesAPanic(status.Err) || !status.Waiting || len(g.told) != 1 || !namesAPanic(g.told[0]) {
		t.Fatalf("the status is %+v, and OnError heard %v", status, g.told)
	}
	g.broken = false
	g.Update(1)
	if err := g.slot.Status().Err; err != nil {
		t.Fatalf("after a whole tick the error is still %v", err)
	}
	g.broken = true
	wantPanic(t, "bug", func() { g.Update(1) })
	if err := g.slot.Close(ctx); !namesAPanic(err) || len(g.told) != 2 {
		t.Fatalf("Close gives %v, and OnError heard %v", err, g.told)
	}
	if again := openBuggyGame(t, s); again.Tick() != 2 || again.Len() != 5 {
		t.Fatalf("the save has tick %d and %d entities", again.Tick(), again.Len())
	}
}

func TestCloseSavesAndLetsGoDuringAPanicInALoop(t *testing.T) {
	s := mem.New()
	g := openBuggyGame(t, s)
	for range 5 {
		g.Update(1)
	}
	wantPanic(t, "bug", func() {
		defer func() {
			if err := g.slot.Close(context.Background()); err != nil {
				t.Error(err)
			}
		}()
		for range g.all.All() {
			g.Spawn()
			panic("bug")
		}
	})
	if again := openBuggyGame(t, s); again.Tick() != 5 || again.Len() != 6 {
		t.Fatalf("the save has tick %d and %d entities", again.Tick(), again.Len())
	}
}

func TestCallsWorkAfterAPanicInALoopButNotInsideOne(t *testing.T) {
	ctx, s := context.Background(), mem.New()
	g := openBuggyGame(t, s)
	g.Update(1)
	calls := []func(context.Context) error{
		g.slot.Flush, g.slot.Save, g.slot.Load,
		func(ctx context.Context) error { return persist.Save(ctx, g.World, s, "other") },
		g.slot.Close,
	}
	for i, call := range calls {
		wantPanic(t, "bug", func() {
			for range g.all.All() {
				if err := call(ctx); err == nil {
					t.Errorf("call %d worked inside a loop", i)
				}
				panic("bug")
			}
		})
		g.slot.Commit()
		if !g.slot.Status().Waiting {
			t.Error("a commit that is put off does not show")
		}
		if err := call(ctx); err != nil {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestAPanickingLabelIsAFailureToSaveAndLosesNothing(t *testing.T) {
	ctx, s := context.Background(), mem.New()
	broken := false
	g := openBuggyGame(t, s, persist.EveryTick(), persist.Label(func() string {
		if broken {
			panic("bug")
		}
		return ""
	}))
	g.Update(1)
	broken = true
	wantPanic(t, "bug", func() { g.Update(1) })
	if !namesAPanic(g.slot.Status().Err) || len(g.told) != 1 {
		t.Fatalf("the status is %+v, and OnError heard %v", g.slot.Status(), g.told)
	}
	broken = false
	g.Update(1)
	if err := g.slot.Flush(ctx); err != nil {
		t.Fatal(err)
	}
	broken = true
	wantPanic(t, "bug", func() { _ = g.slot.Close(ctx) })
	if again := openBuggyGame(t, s); again.Tick() != 3 || again.Len() != 3 {
		t.Fatalf("the save has tick %d and %d entities", again.Tick(), again.Len())
	}
}
