package replica_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestObserversAndModifiedSeeWhatArrives(t *testing.T) {
	g := newGame()
	a, b := g.Spawn(g.position.With(position{1, 1})), g.Spawn(g.position.With(position{2, 2}))
	c := join(g.feed(), nil)
	var heard []string
	c.position.Observe(func(ev ecs.Event, p *position) { heard = append(heard, fmt.Sprint(ev.Change, " ", ev.Entity, *p)) })
	c.likes.Observe(func(ev ecs.Event, _ *liking) { heard = append(heard, fmt.Sprint(ev.Change, " edge ", ev.Target)) })
	moved := ecs.NewQuery1(c.position, ecs.Modified(c.position))
	step := func(want ...string) {
		t.Helper()
		heard = nil
		g.Update(0)
		c.sync(t)
		c.Update(0)
		for e := range moved.All() {
			heard = append(heard, "modified "+e.String())
		}
		if !slices.Equal(heard, want) {
			t.Errorf("got %q, want %q", heard, want)
		}
	}
	step("added 1 {1 1}", "added 2 {2 2}", "modified 1", "modified 2")
	step()
	g.position.Get(b).X = 5
	g.likes.Set(a, a, liking{})
	step("added edge 1", "changed 2 {5 2}", "modified 2")
	g.likes.Set(a, b, liking{})
	step("added edge 2")
	g.Despawn(b)
	step("removed edge 2", "removed 2 {5 2}")
}

func TestAnEntityThatLeavesSightTakesOnlyTheClientsOwnAlong(t *testing.T) {
	g := newGame()
	ship := g.Spawn(g.position.With(position{1, 1}))
	sailor := g.Spawn(g.position.With(position{2, 2}), g.ChildOf(ship), g.follows.To(ship, follows{}))
	hidden := false
	visible := func(e ecs.Entity) bool { return e != ship || !hidden }
	c := join(g.feed(), visible)
	c.sync(t)
	flag := c.SpawnTransient(c.ChildOf(ship))
	c.sprite.Set(sailor, sprite{})
	hidden = true
	c.sync(t)
	if c.Alive(ship) || c.Alive(flag) || !c.Alive(sailor) {
		t.Fatalf("the mirror has\n%s", c.describe(everything))
	}
	hidden = false
	c.sync(t)
	wantMirrored(t, g, c, visible)
	if !c.sprite.Has(sailor) {
		t.Error("the sailor lost its sprite")
	}
}

func TestReconnectingKeepsWhatTheClientAddedAndDropsWhatIsNoLongerShared(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 1}), g.burning.With(burning{}))
	c := join(g.feed(), nil)
	c.sync(t)
	c.sprite.Set(e, sprite{})
	cursor := c.SpawnTransient()
	c.peer = replica.NewFeed(g.World, replica.Share(g.position)).Join(nil)
	c.sync(t)
	if !c.sprite.Has(e) || !c.Alive(cursor) || !c.position.Has(e) || c.burning.Has(e) {
		t.Errorf("the mirror has\n%s", c.describe(everything))
	}
}

func TestTheServersSwitchesDoNotTouchTheClients(t *testing.T) {
	g := newGame()
	g.AddSystem("move", func(*ecs.World) {}).SetEnabled(false)
	c := join(g.feed(), nil)
	ran := false
	c.AddSystem("move", func(*ecs.World) { ran = true })
	c.sync(t)
	c.Update(0)
	if !ran {
		t.Error("the client's system was switched off")
	}
}

func TestAMirrorsWorldCanBeSaved(t *testing.T) {
	g := newGame()
	for i := range 40 {
		g.Spawn(g.position.With(position{float64(i), 0}))
	}
	visible := func(e ecs.Entity) bool { return (uint64(e.Index())+g.Tick())%3 == 0 }
	c, saves := join(g.feed(), visible), mem.New()
	for range 4 {
		g.Update(0)
		c.sync(t)
		noError(t, persist.Save(t.Context(), c.World, saves, "w"))
		loaded := newGame()
		_, err := persist.Load(t.Context(), loaded.World, saves, "w")
		noError(t, err)
		if got, want := loaded.describe(everything), c.describe(everything); got != want {
			t.Fatalf("the save has\n%s\nand the mirror\n%s", got, want)
		}
	}
}

// wantRefused fails unless a message gives the error, and leaves the world as it was.
func wantRefused(t *testing.T, c *client, message []byte, kind error, text string) {
	t.Helper()
	before := c.describe(everything)
	if err := c.mirror.Apply(message); !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want %q with %q", err, kind, text)
	}
	if after := c.describe(everything); after != before {
		t.Fatalf("a refused message changed\n%s\ninto\n%s", before, after)
	}
}

func TestAMessageThatIsCutDamagedOrOutOfOrderChangesNothing(t *testing.T) {
	g := newGame()
	e := g.Spawn(g.position.With(position{1, 1}))
	feed := g.feed()
	c, stranger := join(feed, nil), feed.Join(everything)
	var messages [][]byte
	for range 4 {
		g.position.Get(e).X++
		g.Update(0)
		messages = append(messages, next(t, c.peer))
		next(t, stranger)
	}
	wantRefused(t, c, messages[1], replica.ErrOutOfStep, "never got the first")
	noError(t, c.mirror.Apply(messages[0]))
	for i := range messages[1] {
		wantRefused(t, c, messages[1][:i], archive.ErrCorrupt, "cut short")
		damaged := slices.Clone(messages[1])
		damaged[i] ^= 0x10
		wantRefused(t, c, damaged, archive.ErrCorrupt, "message")
	}
	wantRefused(t, c, messages[2], replica.ErrOutOfStep, "is missing")
	noError(t, c.mirror.Apply(messages[1]))
	wantRefused(t, c, messages[1], replica.ErrOutOfStep, "late or twice")
	wantRefused(t, c, messages[0], replica.ErrOutOfStep, "late or twice")
	noError(t, c.mirror.Apply(messages[2]))
	noError(t, c.mirror.Apply(messages[3]))
	wantMirrored(t, g, c, nil)
	wantRefused(t, c, next(t, stranger), replica.ErrOutOfStep, "never got the first")
}

func TestAMessagePastTheLimitsChangesNothing(t *testing.T) {
	g := newGame()
	for range 20 {
		g.Spawn(g.bag.With(bag{map[string]int32{"rope": 1}}))
	}
	feed := g.feed()
	for field, limits := range map[string]archive.Limits{"Bytes": {Bytes: 200}, "Entities": {Entities: 19}, "Depth": {Depth: 1}, "Name": {Name: 4}} {
		c := join(feed, nil)
		c.mirror = replica.NewMirror(c.World, replica.WithLimits(limits))
		wantRefused(t, c, next(t, c.peer), archive.ErrLimit, field)
	}
}

func TestAClientThatChangesWhichEntitiesThereAreIsToldAndCanRejoin(t *testing.T) {
	for name, meddle := range map[string]func(*client, ecs.Entity){
		"SpawnTransient": func(c *client, _ ecs.Entity) { c.Spawn(c.position.With(position{})) },
		"despawned":      func(c *client, e ecs.Entity) { c.Despawn(e) },
		"only the server": func(c *client, e ecs.Entity) {
			c.Despawn(e)
			c.Spawn()
		},
		"reset": func(c *client, _ ecs.Entity) { c.Reset() },
	} {
		g := newGame()
		e := g.Spawn(g.position.With(position{1, 1}))
		feed := g.feed()
		c := join(feed, nil)
		c.sync(t)
		meddle(c, e)
		g.position.Get(e).X++
		wantRefused(t, c, next(t, c.peer), replica.ErrOutOfStep, name)
		c.peer = feed.Join(nil)
		c.sync(t)
		wantMirrored(t, g, c, nil)
	}
}

type (
	oldHealth struct{ HP int16 }
	newHealth struct {
		Points int64 `cairn:"was=HP"`
		Shield int32
	}
	fraction struct{ Left float64 }
)

// healthMessage returns a first message from a server that has entity 1 with one value, named Health.
func healthMessage[T any](t *testing.T, v T, opts ...ecs.Option) []byte {
	w := ecs.NewWorld()
	health := ecs.Register[T](w, append(opts, ecs.Name("Health"))...)
	mod := ecs.Register[burning](w, ecs.Name("mod.Aura"))
	w.Spawn(health.With(v), mod.With(burning{}))
	return next(t, replica.NewFeed(w, replica.Share(health, mod)).Join(nil))
}

func TestAClientOfAnotherReleaseEvolvesWhatItCan(t *testing.T) {
	w := ecs.NewWorld()
	health := ecs.Register[newHealth](w, ecs.Name("Life"), ecs.RenamedFrom("Health"), ecs.Sparse())
	noError(t, replica.NewMirror(w).Apply(healthMessage(t, oldHealth{7})))
	if _, got := ecs.NewQuery1(health).First(); got == nil || *got != (newHealth{Points: 7}) {
		t.Errorf("the renamed value is %v", got)
	}

	w = ecs.NewWorld()
	left := ecs.Register[fraction](w, ecs.Name("Health"), ecs.Version(1))
	persist.Migrate[fraction](w, 0, 1, func(old oldHealth) (fraction, error) { return fraction{float64(old.HP) / 10}, nil })
	noError(t, replica.NewMirror(w).Apply(healthMessage(t, oldHealth{5})))
	if _, got := ecs.NewQuery1(left).First(); got == nil || got.Left != 0.5 {
		t.Errorf("the migrated value is %v", got)
	}
}

func TestAClientThatCannotEvolveIsToldToUpdate(t *testing.T) {
	for cause, message := range map[string][]byte{
		"Shield":    healthMessage(t, struct{ HP, Shield int16 }{1, 2}),
		"version 3": healthMessage(t, oldHealth{1}, ecs.Version(3)),
		"70000":     healthMessage(t, struct{ HP int32 }{70_000}),
	} {
		w := ecs.NewWorld()
		ecs.Register[oldHealth](w, ecs.Name("Health"))
		err := replica.NewMirror(w).Apply(message)
		if !errors.Is(err, replica.ErrUpdate) || !strings.Contains(err.Error(), "update the game") || !strings.Contains(err.Error(), cause) || w.Len() != 0 {
			t.Errorf("for %s it gave %v, and has %d entities", cause, err, w.Len())
		}
	}
}
