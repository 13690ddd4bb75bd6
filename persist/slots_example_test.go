package persist_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type Harvest struct{ Grain int }

func newFarm() (*ecs.World, *Harvest) {
	w := ecs.NewWorld()
	harvest := ecs.RegisterResource[Harvest](w).Get()
	w.AddSystem("grow", func(*ecs.World) { harvest.Grain += 10 })
	return w, harvest
}

// playFarm plays five days in the slot "farm" of a new store.
func playFarm(ctx context.Context) store.Store {
	saves := mem.New()
	w, _ := newFarm()
	slot, err := persist.Open(ctx, w, saves, "farm", persist.Game("farm", 1), persist.EveryTick(),
		persist.Label(func() string { return fmt.Sprint("Day ", w.Tick()) }))
	if err != nil {
		log.Fatal(err)
	}
	for range 5 {
		w.Update(time.Second)
	}
	if err := slot.Close(ctx); err != nil {
		log.Fatal(err)
	}
	return saves
}

func ExampleList() {
	ctx := context.Background()
	saves := playFarm(ctx)
	if err := persist.Copy(ctx, saves, "farm", "before the flood"); err != nil {
		log.Fatal(err)
	}
	list, err := persist.List(ctx, saves, "")
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range list {
		fmt.Printf("%s: %s, version %d\n", s.Name, s.Label, s.Version)
	}
	// Output:
	// before the flood: Day 5, version 1
	// farm: Day 5, version 1
}

func ExampleAtTick() {
	ctx := context.Background()
	w, harvest := newFarm()
	if _, err := persist.Load(ctx, w, playFarm(ctx), "farm", persist.AtTick(3)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(harvest.Grain)
	// Output: 30
}

func ExampleImport() {
	ctx := context.Background()
	text, err := persist.ExportText(ctx, playFarm(ctx), "farm")
	if err != nil {
		log.Fatal(err)
	}
	w, _ := newFarm()
	fmt.Println(persist.Import(ctx, w, mem.New(), "farm", []byte(text), persist.Game("farm", 1)))
	fmt.Println(persist.Import(ctx, w, mem.New(), "farm", []byte(text), persist.Game("chess", 1)))
	// Output:
	// <nil>
	// persist: import "farm": wrong game: the save is of "farm", and this is "chess"
}

func ExampleSalvage() {
	ctx := context.Background()
	saves := playFarm(ctx)
	data, _, _ := saves.Get(ctx, "farm")
	_, _ = saves.Put(ctx, "farm", data[:len(data)-1], store.Always())

	w, harvest := newFarm()
	report, err := persist.Load(ctx, w, saves, "farm", persist.Salvage())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Salvaged.Damaged, "cost", report.Salvaged.Ticks, "ticks; grain:", harvest.Grain)
	// Output: [farm] cost 0 ticks; grain: 50
}
