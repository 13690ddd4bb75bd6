package guide_test

import (
	"context"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/examples/guide"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var ctx = context.Background()

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func play(saves store.Store, moves ...guide.Dig) {
	g, slot, err := guide.Open(ctx, saves)
	check(err)
	for _, move := range moves {
		g.Turn(move)
	}
	_, at, miner := g.Miners.First()
	fmt.Println("tick", g.World.Tick(), "at", *at, "with", miner.Gold, "gold")
	check(slot.Close(ctx))
}

var right, up = guide.Dig{DX: 1}, guide.Dig{DY: -1}

func Example_resume() {
	saves := mem.New()
	play(saves, right, right)
	play(saves, right)
	// Output:
	// tick 2 at {2 0} with 4 gold
	// tick 3 at {3 0} with 6 gold
}

func Example_undo() {
	g, slot, err := guide.Open(ctx, mem.New())
	check(err)
	before := g.World.Snapshot(nil)
	g.Turn(right)
	g.World.Restore(before)
	fmt.Println(g.Mine.Get().Dug[0][1])
	check(slot.Close(ctx))
	// Output: false
}

func Example_secondRelease() {
	saves := mem.New()
	play(saves, right)

	type Miner struct {
		Coins int64 `cairn:"was=Gold"`
		Lamps int
	}
	w := ecs.NewWorld()
	miners := ecs.NewQuery1(ecs.Register[Miner](w, ecs.Name("Miner")))
	persist.Default(w, Miner{Lamps: 1})
	_, err := persist.Load(ctx, w, saves, "mine.cairn", persist.Game("mine", 2))
	check(err)
	_, miner := miners.First()
	fmt.Printf("%+v\n", *miner)
	// Output:
	// tick 1 at {1 0} with 2 gold
	// {Coins:2 Lamps:1}
}

func Example_goingBack() {
	saves := mem.New()
	play(saves, right, up, up, up, up)

	g, slot, err := guide.Open(ctx, saves)
	check(err)
	moments, err := persist.History(ctx, saves, "mine.cairn")
	check(err)
	for _, moment := range moments {
		if moment.Tick == 3 {
			check(slot.Rewind(ctx, moment))
		}
	}
	_, _, miner := g.Miners.First()
	fmt.Println(miner.Gold)
	check(slot.Close(ctx))
	// Output:
	// tick 5 at {1 0} with -2 gold
	// 0
}
