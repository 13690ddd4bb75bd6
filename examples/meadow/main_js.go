package main

import (
	"context"
	"errors"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/idb"
)

var arrows = map[ebiten.Key]Step{
	ebiten.KeyArrowLeft: {DX: -1}, ebiten.KeyArrowRight: {DX: 1}, ebiten.KeyArrowUp: {DY: -1}, ebiten.KeyArrowDown: {DY: 1},
}

// Update implements [ebiten.Game].
func (g *Game) Update() error {
	for _, key := range inpututil.AppendJustPressedKeys(nil) {
		if step, ok := arrows[key]; ok {
			g.step.Send(step)
		}
	}
	g.world.Update(time.Second / time.Duration(ebiten.TPS()))
	return nil
}

func main() {
	ctx := context.Background()
	g := newGame() // registers the types and systems
	slot, err := persist.Open(ctx, g.world, idb.New("meadow"), "world.cairn")
	if err != nil {
		log.Fatal(err)
	}
	if slot.Fresh() {
		g.populate()
	}
	g.saving = slot.Status
	if err := errors.Join(ebiten.RunGame(g), slot.Close(ctx)); err != nil {
		log.Fatal(err)
	}
}
