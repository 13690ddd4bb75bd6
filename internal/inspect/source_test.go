package inspect_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type (
	Health   struct{ HP int32 }
	Treasury struct{ Gold int64 }
)

// A game has a slot open. At tick n the treasury holds 50-10n, and entity i, which was spawned at
// tick i, has n-i HP.
type game struct {
	store *mem.Store
	world *ecs.World
	slot  *persist.Slot
}

func play(t *testing.T, ticks int, opts ...persist.Option) *game {
	t.Helper()
	g := &game{store: mem.New(), world: ecs.NewWorld()}
	health, treasury := ecs.Register[Health](g.world), ecs.RegisterResource[Treasury](g.world)
	g.slot = must(persist.Open(t.Context(), g.world, g.store, "w.cairn", opts...))
	t.Cleanup(func() { _ = g.slot.Close(context.Background()) })
	living := ecs.NewQuery1(health)
	treasury.Get().Gold = 50
	g.world.AddSystem("age", func(w *ecs.World) {
		for _, row := range living.All() {
			row.Get().HP++
		}
		w.Spawn(health.With(Health{}))
		treasury.Get().Gold -= 10
	})
	must(g, g.slot.Flush(t.Context()))
	for range ticks {
		g.tick(t)
	}
	return g
}

func (g *game) tick(t *testing.T) {
	g.world.Update(1)
	must(g, g.slot.Flush(t.Context()))
}

func (g *game) source() *inspect.Source {
	return inspect.FromStore(g.store, nil, "w.cairn", formats.Light())
}

func filesOf(t *testing.T, folder string, stores ...store.Store) (files []inspect.File) {
	for _, s := range stores {
		for _, info := range must(s.List(t.Context(), "")) {
			data, _, err := s.Get(t.Context(), info.Name)
			files = append(files, inspect.File{Name: folder + info.Name, Data: must(data, err)})
		}
	}
	return files
}

func fromFiles(t *testing.T, files ...inspect.File) *inspect.Source {
	return must(inspect.FromFiles(t.Context(), files, "", formats.Light()))
}

func gold(w *inspect.World) string {
	text, _ := must(w.Path("Treasury.Gold")).Text(0, 0)
	return text
}

func TestASourceFollowsARunningGame(t *testing.T) {
	g := play(t, 3)
	stamp := must(g.source().Stamp(t.Context()))
	if w := must(g.source().Open(t.Context())); w.Archive.Tick != 3 || gold(w) != "20" || w.Format != "binary" {
		t.Errorf("tick %d, %s gold, format %s", w.Archive.Tick, gold(w), w.Format)
	}
	if must(g.source().Stamp(t.Context())) != stamp {
		t.Error("reading changed the stamp")
	}
	if g.tick(t); must(g.source().Stamp(t.Context())) == stamp || gold(must(g.source().Open(t.Context()))) != "10" {
		t.Error("the next commit goes unseen")
	}
	if _, err := inspect.FromStore(g.store, nil, "other", formats.Light()).Open(t.Context()); !errors.Is(err, store.ErrNotFound) {
		t.Error(err)
	}
}

func TestHistoryAnswersWhatAndWhen(t *testing.T) {
	ctx := t.Context()
	h := must(play(t, 8).source().History(ctx))
	for _, tick := range []uint64{8, 0, 5, 4} {
		if w := must(h.At(ctx, must(h.Find(tick)))); w.Archive.Tick != tick || w.Archive.Len() != int(tick) || w.Archive.Envelope.Lineage != 0 {
			t.Errorf("tick %d gives tick %d, with %d entities", tick, w.Archive.Tick, w.Archive.Len())
		}
	}
	if _, err := h.Find(9); err == nil || !strings.Contains(err.Error(), "the newest is 8") {
		t.Error(err)
	}
	for query, want := range map[string]string{"Treasury.Gold < 0": "6 none", "Health.HP == 3": "4 1", "Health.HP > 7": "never"} {
		got := "never"
		if i, ids, err := h.First(ctx, query); must(i, err) >= 0 {
			got = fmt.Sprint(h.Commits[i].Tick, " ", list(ids))
		}
		if got != want {
			t.Errorf("%s: %s, want %s", query, got, want)
		}
	}
	if _, _, err := h.First(ctx, "Helth"); err == nil {
		t.Error("a misspelling matches nothing, and is no error")
	}
	for _, s := range must(h.Series(ctx, 5, "Health.HP")) {
		if s.Present != (s.Tick >= 5) || s.Present && (s.Number != float64(s.Tick-5) || s.Text != fmt.Sprint(s.Tick-5)) {
			t.Errorf("%+v", s)
		}
	}
	if _, err := h.Series(ctx, 5, "Health.XP"); err == nil {
		t.Error("a misspelt field has a series")
	}
	var changes []string
	must(h, h.Changes(ctx, must(h.Find(2)), func(c inspect.Change) bool {
		changes = append(changes, c.Subject+" "+c.Path+" "+c.New)
		return true
	}))
	if want := []string{"world tick 2", "resource Treasury.Gold 30", "1 Health.HP 1", "2  ", "2 Health {HP: 0}"}; !slices.Equal(changes, want) {
		t.Errorf("%q", changes)
	}
}

func TestLooseFilesAndExportsOpenWithTheirLog(t *testing.T) {
	g, log := play(t, 4), mem.New()
	apart := play(t, 4, persist.WithLog(log))
	text := must(persist.ExportText(t.Context(), g.store, "w.cairn"))
	for name, files := range map[string][]inspect.File{
		"a folder":    append(filesOf(t, "saves/", g.store), inspect.File{Name: "saves/a.json"}, inspect.File{Name: "saves/.lock"}),
		"two folders": append(filesOf(t, "x/saves/", apart.store), filesOf(t, "x/log/", log)...),
		"an export":   {{Name: "what?.bin", Data: must(persist.Export(t.Context(), g.store, "w.cairn"))}},
		"a paste":     {{Data: []byte("> " + text[:50] + "\r\n> " + text[50:])}},
	} {
		s := fromFiles(t, files...)
		v := must(s.Verify(t.Context()))
		if w := must(s.Open(t.Context())); gold(w) != "10" || len(v.Damage) > 0 || v.Commits < 5 || len(must(s.History(t.Context())).Commits) != v.Commits {
			t.Errorf("%s: %s gold, %+v", name, gold(w), v)
		}
	}
	if v := must(fromFiles(t, inspect.File{Data: []byte(text[:200])}).Verify(t.Context())); v.World != nil || !strings.Contains(v.Damage[0], "cut short") {
		t.Errorf("%+v", v)
	}
}

func TestALogThatWasNotGivenIsNeitherDamageNorIgnored(t *testing.T) {
	s := play(t, 4, persist.WithLog(mem.New())).source()
	_, open := s.Open(t.Context())
	_, verify := s.Verify(t.Context())
	_, _, salvage := s.Salvage(t.Context())
	_, history := s.History(t.Context())
	for i, err := range []error{open, verify, salvage, history} {
		if err == nil || !strings.Contains(err.Error(), "second store") {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

func TestDamageToAnyBlobIsFoundAndSalvagedAround(t *testing.T) {
	g := play(t, 3)
	must(g, g.slot.Save(t.Context()))
	must(g, persist.Attach(t.Context(), g.store, "w.cairn", "thumbnail", []byte("a picture")))
	g.tick(t)
	g.tick(t)
	files, losses := filesOf(t, "", g.store), 0
	for i, f := range files {
		broken := slices.Clone(files)
		broken[i].Data = slices.Clone(f.Data)
		broken[i].Data[len(f.Data)/2] ^= 1
		s := fromFiles(t, broken...)
		v := must(s.Verify(t.Context()))
		if len(v.Damage) != 1 || !strings.HasPrefix(v.Damage[0], f.Name+": ") {
			t.Fatalf("%s: %q", f.Name, v.Damage)
		}
		if _, err := s.Open(t.Context()); (err == nil) != v.Loads || err != nil && !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("%s: %v, where the verdict is %+v", f.Name, err, v)
		}
		w, lost, err := s.Salvage(t.Context())
		if tick := must(w, err).Archive.Tick; gold(w) != fmt.Sprint(50-10*int(tick)) || tick < 3 || tick != v.World.Archive.Tick || (lost == nil) != v.Loads {
			t.Errorf("%s: %s gold at tick %d, %q", f.Name, gold(w), tick, lost)
		} else if tick < 5 {
			losses++
		}
		if w.Format != "binary" || v.World.Format != "binary" {
			t.Errorf("%s: the formats are %q and %q", f.Name, w.Format, v.World.Format)
		}
	}
	if losses != 2 {
		t.Errorf("%d blobs were needed for the last two ticks", losses)
	}
}

func TestReadingStopsWhenItsContextEnds(t *testing.T) {
	s := play(t, 5).source()
	for _, read := range []func(context.Context) error{
		func(ctx context.Context) error { _, err := s.Open(ctx); return err },
		func(ctx context.Context) error { _, err := s.Verify(ctx); return err },
		func(ctx context.Context) error { _, err := s.History(ctx); return err },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		err := read(inspect.WithProgress(ctx, func(string, int, int) {
			if calls++; calls == 3 {
				cancel()
			}
		}))
		if cancel(); !errors.Is(err, context.Canceled) || calls != 3 {
			t.Errorf("%v after %d reports", err, calls)
		}
	}
}

func TestAGameLoadsAnEditedWorld(t *testing.T) {
	w := must(play(t, 3).source().Open(t.Context()))
	w = must(must(must(w.Set(0, "Treasury.Gold", "9007199254740993")).Set(3, "Parent", "1")).Despawn(2))
	w = must(must(respawn(w)).Set(archive.NewID(2, 1), "Health", `{"HP": 40}`))
	s := mem.New()
	must(s.Put(t.Context(), "w", must(archive.Binary.Encode(nil, w.Archive, archive.Env{})), store.Always()))

	loaded := ecs.NewWorld()
	health, treasury := ecs.Register[Health](loaded), ecs.RegisterResource[Treasury](loaded)
	must(persist.Load(t.Context(), loaded, s, "w"))
	var points []int32
	for _, row := range ecs.NewQuery1(health).All() {
		points = append(points, row.Get().HP)
	}
	if treasury.Get().Gold != 9007199254740993 || !slices.Equal(points, []int32{2, 0, 40}) {
		t.Error(treasury.Get().Gold, points)
	}
	must(s, persist.Save(t.Context(), loaded, s, "again"))
	if got := diff(t, w, must(inspect.FromStore(s, nil, "again", formats.Light()).Open(t.Context()))); got != "" {
		t.Error(got)
	}
}
