package ecs_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

func Example() {
	w := ecs.NewWorld()
	pos, vel := ecs.Register[Position](w), ecs.Register[Velocity](w)
	ship := w.Spawn(pos.With(Position{}), vel.With(Velocity{X: 4}))

	moving := ecs.NewQuery2(pos, vel)
	w.AddSystem("move", func(w *ecs.World) {
		for _, row := range moving.All() {
			p, v := row.Get()
			p.X += v.X * w.Delta().Seconds()
		}
	})
	w.Update(time.Second / 2)
	fmt.Println(*pos.Get(ship))
	// Output: {2 0}
}

func ExampleOptional() {
	w := ecs.NewWorld()
	pos, label := ecs.Register[Position](w), ecs.Register[Label](w)
	w.Spawn(pos.With(Position{X: 1}))
	w.Spawn(pos.With(Position{X: 2}), label.With(Label{"home"}))

	for e, row := range ecs.NewQuery2(pos, label, ecs.Optional(label)).All() {
		p, l := row.Get()
		fmt.Println(e, p.X, l)
	}
	// Unordered output:
	// 1 1 <nil>
	// 2 2 &{home}
}

func ExampleWorld_SpawnBatch() {
	w := ecs.NewWorld()
	pos, frozen := ecs.Register[Position](w), ecs.Register[Frozen](w)
	w.SpawnBatch(1000, func(i int, e ecs.Entity) { pos.Set(e, Position{X: float64(i)}) }, pos.With(Position{}))

	frozen.SetBatch(ecs.NewQuery1(pos), Frozen{})
	ice := ecs.NewQuery1(frozen)
	fmt.Println(ice.Count())
	w.DespawnBatch(ice)
	fmt.Println(w.Len())
	// Output:
	// 1000
	// 0
}

func ExampleRegisterRelation() {
	type Owes struct{ Gold int }
	w := ecs.NewWorld()
	owes := ecs.RegisterRelation[Owes](w, ecs.Many())
	bank := w.Spawn()
	farmer, smith := w.Spawn(owes.To(bank, Owes{30})), w.Spawn()
	owes.Set(smith, bank, Owes{5})
	owes.Set(farmer, smith, Owes{2})

	for debtor, debt := range owes.Sources(bank) {
		fmt.Println(debtor, "owes", debt.Gold)
	}
	w.Despawn(bank)
	fmt.Println(owes.CountTargets(farmer), owes.CountTargets(smith))
	// Output:
	// 2 owes 30
	// 3 owes 5
	// 1 0
}

func ExampleWorld_SetParent() {
	w := ecs.NewWorld()
	ship := w.Spawn()
	turret := w.Spawn(w.ChildOf(ship))
	barrel := w.Spawn(w.ChildOf(turret))

	fmt.Println(w.SetParent(ship, barrel))
	w.Despawn(ship)
	fmt.Println(w.Alive(barrel))
	// Output:
	// ecs: 3 cannot be the parent of 1: an entity cannot be its own ancestor
	// false
}

func ExampleComponent_Observe() {
	w := ecs.NewWorld()
	label := ecs.Register[Label](w)
	label.Observe(func(ev ecs.Event, l *Label) { fmt.Println(ev.Change, ev.Entity, l) })

	e := w.Spawn(label.With(Label{"egg"}))
	label.Set(e, Label{"chick"})
	w.Update(0)
	label.Get(e).Text = "hen"
	label.MarkModified(e)
	w.Update(0)
	w.Despawn(e)
	w.Update(0)
	w.Reset()
	// Output:
	// added 1 &{chick}
	// changed 1 &{hen}
	// removed 1 &{hen}
	// reset none <nil>
}

func ExampleWorld_AddFixedGroup() {
	w := ecs.NewWorld()
	physics := w.AddFixedGroup("physics", 20*time.Millisecond)
	physics.AddSystem("collide", func(w *ecs.World) { fmt.Println("step of", w.Delta()) })

	w.Update(50 * time.Millisecond)
	fmt.Println(physics.Remainder(), "left")
	// Output:
	// step of 20ms
	// step of 20ms
	// 10ms left
}

func ExampleCatalogue() {
	type Price struct{ Gold int }
	type Unlocked bool
	w := ecs.NewWorld()
	label, price, unlocked := ecs.Register[Label](w), ecs.Register[Price](w), ecs.RegisterPrefabState[Unlocked](w)

	prefabs := w.Prefabs()
	hut := prefabs.Define("hut", price.With(Price{10}), unlocked.With(true), ecs.Child(label.With(Label{"door"})))
	inn := prefabs.Define("inn", hut, price.With(Price{80}), unlocked.With(false), ecs.Child(label.With(Label{"sign"})))

	*unlocked.Get(inn) = true // a save now holds the key "inn" with this value, and nothing about huts
	e := prefabs.Spawn(inn)
	fmt.Println(price.Get(e).Gold)
	for child := range w.Children(e) {
		fmt.Println(label.Get(child).Text)
	}
	// Output:
	// 80
	// door
	// sign
}

func ExampleRecording() {
	type Deposit struct{ Gold int }
	type Vault struct{ Gold int }
	ctx, saves, w := context.Background(), mem.New(), ecs.NewWorld()
	vault, deposit := ecs.RegisterResource[Vault](w), ecs.RegisterCommand[Deposit](w)
	deposit.Handle(func(d Deposit) { vault.Get().Gold += d.Gold })
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}

	check(persist.Save(ctx, w, saves, "start"))
	recording := ecs.NewRecording(w)
	recording.Start()
	for gold := range 4 {
		deposit.Submit(Deposit{gold})
		w.Update(time.Second)
	}
	check(persist.Save(ctx, recording.World(), saves, "moves"))

	replay := ecs.NewRecording(w)
	_, err := persist.Load(ctx, replay.World(), saves, "moves")
	check(err)
	_, err = persist.Load(ctx, w, saves, "start")
	check(err)
	check(replay.Replay())
	fmt.Println(w.Tick(), vault.Get().Gold)
	// Output: 4 6
}
