package replica_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/store/mem"
)

// sealed returns a body with the right hash, as a hostile server would send it.
func sealed(body []byte) []byte {
	return binary.LittleEndian.AppendUint64(slices.Clone(body), xxhash.Sum64(body))
}

// busyBodies returns the first two messages of a game with everything in it, without their hashes.
func busyBodies(t testing.TB) (first, second []byte) {
	g, r := newGame(), rand.New(rand.NewPCG(3, 4))
	peer := g.feed().Join(nil)
	body := func(changes int) []byte {
		for range changes {
			g.change(r)
		}
		message := next(t, peer)
		clear(message[3:11]) // the stream is random, and a corpus outlives it
		return message[:len(message)-8]
	}
	return body(120), body(25)
}

// wantWholeOrRefused applies messages, and fails if a refused one changes the world or a taken one breaks it.
func wantWholeOrRefused(t *testing.T, bodies ...[]byte) {
	g := newGame()
	mirror := replica.NewMirror(g.World, replica.WithLimits(archive.Limits{Bytes: 1 << 20, Entities: 1000}))
	for _, body := range bodies {
		before := g.describe(everything)
		if err := mirror.Apply(sealed(body)); err != nil && g.describe(everything) != before {
			t.Fatalf("the world changed, though the message gave %v", err)
		}
	}
	saves, loaded := mem.New(), newGame()
	noError(t, persist.Save(t.Context(), g.World, saves, "w"))
	_, err := persist.Load(t.Context(), loaded.World, saves, "w")
	noError(t, err)
	if got, want := loaded.describe(everything), g.describe(everything); got != want {
		t.Fatalf("the mirror has\n%s\nwhich loads as\n%s", want, got)
	}
}

func FuzzMessages(f *testing.F) {
	first, second := busyBodies(f)
	f.Add(first, second)
	f.Add(first, first)
	f.Fuzz(func(t *testing.T, first, second []byte) { wantWholeOrRefused(t, first, second) })
}

func TestForgedMessagesAreTakenWholeOrRefused(t *testing.T) {
	first, second := busyBodies(t)
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 300 {
		bodies := [][]byte{slices.Clone(first), slices.Clone(second)}
		forged := bodies[i%2]
		forged[r.IntN(len(forged))] = byte(r.IntN(1 << r.IntN(9)))
		wantWholeOrRefused(t, bodies...)
	}
}

func TestAHierarchyWithACycleOrADeadParentIsRefused(t *testing.T) {
	g := newGame()
	a, b := g.Spawn(), g.Spawn()
	noError(t, g.SetParent(a, b))
	noError(t, g.SetParent(b, g.Spawn()))
	c := join(replica.NewFeed(g.World, replica.Share(g.Hierarchy())), nil)
	c.sync(t)
	last := g.Spawn()
	noError(t, g.SetParent(b, last))
	message := next(t, c.peer)
	retarget := func(to ecs.Entity) []byte {
		body := slices.Clone(message[:len(message)-8])
		at := 16 + slices.Index(body[16:], byte(last.Index())) // past the header, and b's index and tag
		body[at] = byte(to.Index())
		return sealed(body)
	}
	wantRefused(t, c, retarget(a), archive.ErrCorrupt, "its own ancestor")
	wantRefused(t, c, retarget(g.Spawn()), archive.ErrCorrupt, "which the mirror lacks")
	noError(t, c.mirror.Apply(retarget(last)))
}

func TestAMessageOfALaterVersionAsksForAnUpdate(t *testing.T) {
	c := join(newGame().feed(), nil)
	message := next(t, c.peer)
	message[2] = 2
	wantRefused(t, c, sealed(message[:len(message)-8]), replica.ErrUpdate, "version 2")
}

func TestTypesThatAMirrorDoesNotKnowCostItNoMemoryForEachEntity(t *testing.T) {
	g := newGame()
	handles := []ecs.Handle{g.position}
	for i := range 1000 {
		handles = append(handles, ecs.Register[burning](g.World, ecs.Name(fmt.Sprint("mod", i))))
	}
	g.SpawnBatch(2000, nil, g.position.With(position{}))
	feed := replica.NewFeed(g.World, replica.Share(handles...))
	c := join(feed, nil)
	c.sync(t)
	again := next(t, feed.Join(nil))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	noError(t, c.mirror.Apply(again))
	runtime.ReadMemStats(&after)
	if taken := after.TotalAlloc - before.TotalAlloc; taken > 10<<20 {
		t.Errorf("a message of %d bytes took %d", len(again), taken)
	}
}

func TestAMessageCannotSwitchTheClientsSystems(t *testing.T) {
	type state struct {
		Name      string
		Enabled   bool
		Remainder int64
	}
	w := ecs.NewWorld()
	switches := ecs.RegisterResource[[]state](w, ecs.Name("cairn_Schedule"))
	switches.Set([]state{{Name: "draw"}})
	message := next(t, replica.NewFeed(w, replica.Share(switches)).Join(nil))
	client := ecs.NewWorld()
	draw := client.AddSystem("draw", func(*ecs.World) {})
	noError(t, replica.NewMirror(client).Apply(sealed(bytes.Replace(message[:len(message)-8], []byte("cairn_"), []byte("cairn."), 1))))
	if !draw.Enabled() {
		t.Error("the system was switched off")
	}
}
