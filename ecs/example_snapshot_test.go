package ecs_test

import (
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

func ExampleWorld_Snapshot_undo() {
	w := ecs.NewWorld()
	pos := ecs.Register[Position](w)

	var undo []*ecs.Snapshot
	build := func(x float64) {
		undo = append(undo, w.Snapshot(nil))
		w.Spawn(pos.With(Position{X: x}))
	}
	takeBack := func() {
		w.Restore(undo[len(undo)-1])
		undo = undo[:len(undo)-1]
	}

	build(1)
	build(2)
	takeBack()
	build(3)
	for e, row := range ecs.NewQuery1(pos).All() {
		fmt.Println(e, row.Get().X)
	}
	// Output:
	// 1 1
	// 2 3
}

// Push is a player's input.
type Push struct{ Force float64 }

// newMachine returns one player's copy of a game, in which a ball rolls.
func newMachine() (w *ecs.World, step func(), arriveLate func(uint64, Push)) {
	w = ecs.NewWorld()
	speed, ball := ecs.RegisterResource[float64](w), ecs.RegisterResource[Position](w)
	push := ecs.RegisterCommand[Push](w)
	push.Handle(func(p Push) { *speed.Get() += p.Force })
	w.AddSystem("roll", func(*ecs.World) { ball.Get().X += *speed.Get() })
	step, arriveLate = rollBack(w, push, map[uint64][]Push{})
	return w, step, arriveLate
}

func rollBack(w *ecs.World, push *ecs.Command[Push], inputs map[uint64][]Push) (func(), func(uint64, Push)) {
	var ring [8]*ecs.Snapshot
	step := func() {
		at := w.Tick() % uint64(len(ring))
		ring[at] = w.Snapshot(ring[at])
		for _, input := range inputs[w.Tick()] {
			push.Send(input)
		}
		w.Update(time.Second / 60)
	}
	arriveLate := func(tick uint64, input Push) {
		inputs[tick] = append(inputs[tick], input)
		now := w.Tick()
		w.Restore(ring[tick%uint64(len(ring))])
		for w.Tick() < now {
			step()
		}
	}
	return step, arriveLate
}

func ExampleWorld_Restore_rollback() {
	here, stepHere, tellHere := newMachine()
	there, stepThere, tellThere := newMachine()
	agree := func() bool {
		mine, _ := persist.Digest(here)
		theirs, _ := persist.Digest(there)
		return mine == theirs
	}
	for tick := range 20 {
		stepHere()
		stepThere()
		if tick == 15 {
			tellHere(15, Push{2})
		}
	}
	fmt.Println("before the input arrives:", agree())
	tellThere(15, Push{2})
	fmt.Println("after:", agree())
	// Output:
	// before the input arrives: false
	// after: true
}
