package persist_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

type Class uint8

// Release 1.

type FirstHero struct {
	Name  string
	Class Class
	HP    int16
	Hat   string
}

type Wallet struct{ Gold int32 }

func release1() *ecs.World {
	w := ecs.NewWorld()
	persist.Enum(w, persist.Member("Knight", Class(0)), persist.Member("Rogue", Class(1)))
	hero := ecs.Register[FirstHero](w, ecs.Name("Hero"))
	wallet := ecs.Register[Wallet](w, ecs.Name("Wallet"))
	w.Spawn(hero.With(FirstHero{Name: "Wren", Class: 1, HP: 7, Hat: "felt"}), wallet.With(Wallet{Gold: 30}))
	return w
}

// Release 2.

const (
	Knight Class = iota
	Mage
	Thief
)

type SecondHero struct {
	Name  string
	Class Class
	HP    int32
	Level int
}

type Purse struct {
	Coins int64 `cairn:"was=Gold"`
}

func declareClasses(w *ecs.World) {
	persist.Enum(w, persist.Member("Knight", Knight), persist.Member("Mage", Mage), persist.Member("Thief", Thief, "Rogue"))
}

func release2() *ecs.World {
	w := ecs.NewWorld()
	declareClasses(w)
	ecs.Register[SecondHero](w, ecs.Name("Hero"))
	ecs.Register[Purse](w, ecs.Name("Purse"), ecs.RenamedFrom("Wallet"))
	persist.Default(w, SecondHero{Level: 1})
	persist.DropField[SecondHero](w, "Hat")
	return w
}

// Release 3.

type Hero struct {
	Name   string
	Class  Class
	Health float64 // from 0 to 1
	Level  int
}

type Treasury struct{ Coins int64 }

func release3() (*ecs.World, *ecs.Component[Hero], *ecs.Resource[Treasury]) {
	w := ecs.NewWorld()
	declareClasses(w)
	hero := ecs.Register[Hero](w, ecs.Name("Hero"), ecs.Version(1))
	treasury := ecs.RegisterResource[Treasury](w, ecs.Name("Treasury"))

	persist.Default(w, SecondHero{Level: 1})
	persist.DropField[SecondHero](w, "Hat")
	persist.Migrate[Hero](w, 0, 1, func(old SecondHero) (Hero, error) {
		return Hero{Name: old.Name, Class: old.Class, Health: float64(old.HP) / 10, Level: old.Level}, nil
	})

	persist.MigrateWorld(w, 3, func(old *ecs.World) func() error {
		purse := ecs.Register[Purse](old, ecs.Name("Purse"), ecs.RenamedFrom("Wallet"))
		treasury := ecs.RegisterResource[Treasury](old, ecs.Name("Treasury"))
		return func() error {
			for _, row := range ecs.NewQuery1(purse).All() {
				treasury.Get().Coins += row.Get().Coins
			}
			return nil
		}
	})
	persist.Drop(w, "Purse")
	return w, hero, treasury
}

// A save of a game's first release loads in its second and its third.
func Example_threeReleases() {
	ctx, saves := context.Background(), mem.New()
	if err := persist.Save(ctx, release1(), saves, "quest", persist.Game("quest", 1)); err != nil {
		log.Fatal(err)
	}

	report, err := persist.Load(ctx, release2(), saves, "quest", persist.Game("quest", 2))
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range report.Renamed {
		fmt.Println(r.Path, "was", r.Was)
	}
	fmt.Println("defaulted:", report.Defaulted, "dropped:", report.Dropped)

	w, hero, treasury := release3()
	if _, err := persist.Load(ctx, w, saves, "quest", persist.Game("quest", 3)); err != nil {
		log.Fatal(err)
	}
	for _, row := range ecs.NewQuery1(hero).All() {
		fmt.Printf("%+v %+v\n", *row.Get(), *treasury.Get())
	}
	// Output:
	// Hero.Class.Thief was Rogue
	// Purse was Wallet
	// Purse.Coins was Gold
	// defaulted: [Hero.Level] dropped: [Hero.Hat]
	// {Name:Wren Class:2 Health:0.7 Level:1} {Coins:30}
}

// A scene is stamped into the world, and its references follow.
func ExampleMerge() {
	type Door struct{ LeadsTo ecs.Entity }
	ctx, saves, w := context.Background(), mem.New(), ecs.NewWorld()
	door := ecs.Register[Door](w)
	house := w.Spawn()
	w.Spawn(door.With(Door{LeadsTo: house}), w.ChildOf(house))

	inScene, err := persist.SaveScene(ctx, w, saves, "house", []ecs.Entity{house})
	if err != nil {
		log.Fatal(err)
	}
	report, err := persist.Merge(ctx, w, saves, "house")
	if err != nil {
		log.Fatal(err)
	}
	second := report.Entities[inScene[house]]
	for child := range w.Children(second) {
		fmt.Println("house", second, "has door", child, "to", door.Get(child).LeadsTo)
	}
	// Output: house 3 has door 4 to 3
}
