package live_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestTheWorldIsShownWithAllThatIsTransient(t *testing.T) {
	g := newGame()
	p := inspect(t, g.World)
	equal(t, "all", p.matches(""), "1 2 1001")
	equal(t, "transient", p.matches("Transient"), "1001")
	equal(t, "its index in the game", p.text("1001", "Transient.Index"), g.spark.String())
	equal(t, "a reference to it", p.text("1", "Aim.At"), "1001")
	equal(t, "its parent", p.text("1001", "Parent.Target"), "2")
	equal(t, "its prefab", p.text("1001", "Kind.Prefab"), "ember")
	equal(t, "a transient component", strings.Join(strings.Fields(p.text("1", "Sprite")), ""), `{"Frame":3,"Layers":[{"Tint":"red"}]}`)
	equal(t, "one of which nothing can be shown", p.matches("Callback"), "2")

	g.tick()
	g.Despawn(g.spark)
	p.follow()
	equal(t, "after a tick", p.text("1", "Position.X"), "11")
	equal(t, "all", p.matches(""), "1 2")
}

func TestTransientEntitiesKeepTheirNumbersUntilTheSavedOnesReachThem(t *testing.T) {
	g := newGame()
	p := inspect(t, g.World, live.AllowEdits())
	for g.Len() <= 1000 {
		g.Spawn()
	}
	p.follow()
	equal(t, "beside 1,000 saved entities", p.matches("Transient"), "1001")
	g.Spawn()
	p.refuses(changeOf(message.Edit{Op: "despawn", Entity: "1001"}), "new numbers")
	p.follow()
	equal(t, "beside 1,001", p.matches("Transient"), "2001")
}

func TestADownloadIsTheSaveOfTheWorldAndLookingChangesNothing(t *testing.T) {
	g, alone := newGame(), newGame()
	saves := mem.New()
	slot := g.open(t, saves)
	p := inspect(t, g.World)
	play := func(g *game, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		entities := slices.Collect(g.Entities())
		pick := func() ecs.Entity { return entities[random.IntN(len(entities))] }
		g.aim.Set(g.Spawn(g.position.With(Position{})), Aim{pick()})
		spark := g.SpawnTransient(g.aim.With(Aim{pick()}), g.likes.To(pick(), Likes{Much: 1}))
		g.sprite.Set(pick(), Sprite{Frame: 1})
		g.aim.Set(pick(), Aim{spark})
		g.Despawn(pick())
		g.tick()
	}
	for seed := range uint64(40) {
		play(g, seed)
		play(alone, seed)
		p.follow()
		equal(t, "entities", ask[message.Summary](p, message.Request{Op: "summary"}).Entities, g.Len())
		ask[message.Done](p, message.Request{Op: "export", Format: ".cairn"})
		file, loaded := mem.New(), register()
		must(file.Put(t.Context(), "copy", p.output, store.Always()))
		must(persist.Load(t.Context(), loaded.World, file, "copy", persist.Game("test", 4), persist.Strict()))
		equal(t, "the download's digest", must(persist.Digest(loaded.World)), must(persist.Digest(alone.World)))
		equal(t, "the game's digest", must(persist.Digest(g.World)), must(persist.Digest(alone.World)))
		equal(t, "the version of the game", must(archive.Binary.Decode(p.output, archive.Env{})).GameVersion, 4)
	}
	check(t, slot.Flush(t.Context()))
	loaded := register()
	must(persist.Load(t.Context(), loaded.World, saves, "w.cairn"))
	equal(t, "the slot's digest", must(persist.Digest(loaded.World)), must(persist.Digest(alone.World)))
}

func TestEveryKindOfRowKeepsItsOwnReferenceBesideTransientEntities(t *testing.T) {
	type (
		Focus  Aim
		Keeper Aim
		Marked Aim
		Order  Aim
	)
	g := newGame()
	focus, keeper := ecs.RegisterResource[Focus](g.World), ecs.RegisterPrefabState[Keeper](g.World)
	marked, order := ecs.Register[Marked](g.World, ecs.Sparse()), ecs.RegisterCommand[Order](g.World)
	ash := g.Prefabs().Define("ash")
	focus.Get().At = g.spark
	keeper.Get(g.oak).At = g.hero
	keeper.Get(ash).At = g.spark
	marked.Set(g.house, Marked{g.spark})
	marked.Set(g.hero, Marked{g.house})
	order.Submit(Order{g.house})
	order.Submit(Order{g.hero})
	check(t, persist.Save(t.Context(), g.World, mem.New(), "w")) // which queues the commands
	p := inspect(t, g.World)

	got := []string{p.text("1", "Marked.At"), p.text("2", "Marked.At")}
	parts := ask[message.Resources](p, message.Request{Op: "resources"}).Parts
	for _, prefab := range ask[message.Prefabs](p, message.Request{Op: "prefabs"}).Prefabs {
		parts = append(parts, prefab.Parts...)
	}
	for _, part := range parts {
		if part.Short != "Score" {
			got = append(got, part.Short, p.text(part.Entity, part.Short+".At"))
		}
	}
	equal(t, "references", strings.Join(got, " "), "2 1001 Focus 1001 Order 2 Order 1 Keeper 1001 Keeper 1")
}

type explosive struct{}

func (explosive) MarshalText() ([]byte, error) { panic("boom") }
func (*explosive) UnmarshalText([]byte) error  { return nil }

func TestAWorldThatCannotBeReadIsAnErrorAndTheGameGoesOn(t *testing.T) {
	g := newGame()
	bomb := ecs.Register[explosive](g.World)
	p := inspect(t, g.World)
	bomb.Set(g.hero, explosive{})
	p.refuses(message.Request{Op: "follow"}, "boom")
	g.tick()
	bomb.Remove(g.hero)
	p.follow()
	equal(t, "tick", p.save.Tick, "1")

	ecs.Register[struct{ Hook func() }](g.World, ecs.Name("Hooked"))
	p.refuses(message.Request{Op: "follow"}, "Hooked.Hook: a func cannot be saved")
}

func TestOnlyTheBlobsOfTheOpenSlotAreRead(t *testing.T) {
	g, saves := newGame(), mem.New()
	for _, name := range []string{"secret", "w.cairn.txt"} {
		must(saves.Put(t.Context(), name, []byte("text"), store.Always()))
	}
	check(t, g.open(t, saves).Flush(t.Context()))
	inspect(t, g.World)
	through := link.Of(live.Attach(g.World, "second")).Store(false)
	for _, info := range must(through.List(t.Context(), "")) {
		if info.Name == "secret" || info.Name == "w.cairn.txt" {
			t.Errorf("%s is listed", info.Name)
		}
	}
	if _, _, err := through.Get(t.Context(), "secret"); err == nil {
		t.Error("another blob is read")
	}
	if _, _, err := through.Get(t.Context(), "w.cairn"); err != nil {
		t.Error(err)
	}
}
