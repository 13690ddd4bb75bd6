package cloud_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

const name = "saves/world.cairn"

// A deed is one move of the test's game. A world is the list of its deeds, so any loss of play shows.
type deed struct{ N int }

type game struct {
	*ecs.World
	deeds *ecs.Component[deed]
}

func newGame() game {
	w := ecs.NewWorld()
	return game{w, ecs.Register[deed](w)}
}

func (g game) play(deeds ...int) {
	for _, n := range deeds {
		g.Spawn(g.deeds.With(deed{n}))
	}
	g.Update(time.Second)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func play(t *testing.T, s store.Store, deeds ...int) {
	t.Helper()
	g := newGame()
	slot := must(persist.Open(t.Context(), g.World, s, name))
	g.play(deeds...)
	if err := slot.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func deedsIn(t *testing.T, s store.Store, slot string) (deeds []int) {
	t.Helper()
	g := newGame()
	if _, err := persist.Load(t.Context(), g.World, s, slot); err != nil && !errors.Is(err, persist.ErrNotFound) {
		t.Fatal(err)
	}
	for _, row := range ecs.NewQuery1(g.deeds).All() {
		deeds = append(deeds, row.Get().N)
	}
	return deeds
}

func holds(t *testing.T, s store.Store, want ...int) {
	t.Helper()
	if got := deedsIn(t, s, name); !slices.Equal(got, want) {
		t.Fatalf("the slot holds %v, want %v", got, want)
	}
}

func sync(t *testing.T, local, remote store.Store, want cloud.Outcome, opts ...persist.Option) cloud.Result {
	t.Helper()
	r, err := cloud.Sync(t.Context(), local, remote, name, opts...)
	if err != nil || r.Outcome != want {
		t.Fatalf("sync: got %q, %v; want %q", r.Outcome, err, want)
	}
	return r
}

// newServer returns a store without locks.
func newServer() store.Store { return struct{ store.Store }{mem.New()} }

// A link counts the bytes that pass, and lets a test step in around each call.
type link struct {
	store.Store
	sent, received, puts int
	around               func(op, name string, call func() error) error
}

func (l *link) do(op, name string, call func() error) error {
	if l.around == nil {
		return call()
	}
	return l.around(op, name, call)
}

func (l *link) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = l.do("get", name, func() (err error) { data, v, err = l.Store.Get(ctx, name); return })
	l.received += len(data)
	return data, v, err
}

func (l *link) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = l.do("stat", name, func() (err error) { info, err = l.Store.Stat(ctx, name); return })
	return info, err
}

func (l *link) List(ctx context.Context, prefix string) (infos []store.Info, err error) {
	err = l.do("list", prefix, func() (err error) { infos, err = l.Store.List(ctx, prefix); return })
	return infos, err
}

func (l *link) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	l.sent, l.puts = l.sent+len(data), l.puts+1
	err = l.do("put", name, func() (err error) { v, err = l.Store.Put(ctx, name, data, cond); return })
	return v, err
}

func (l *link) Delete(ctx context.Context, name string) error {
	return l.do("delete", name, func() error { return l.Store.Delete(ctx, name) })
}

// backup copies a store's blobs.
func backup(t *testing.T, from store.Store) store.Store {
	to := newServer()
	for _, info := range must(from.List(t.Context(), "")) {
		data, _, _ := from.Get(t.Context(), info.Name)
		must(to.Put(t.Context(), info.Name, data, store.Always()))
	}
	return to
}
