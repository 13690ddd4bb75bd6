package main

import (
	"fmt"
	"image"
	"image/color"
	"syscall/js"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
)

var tileImages = map[Tile]string{Grass: "grass", Mown: "mown", Water: "water"}

// paint makes the images, which a real game would load.
func paint() map[string]*ebiten.Image {
	square := func(size int, c color.RGBA) *ebiten.Image {
		square := ebiten.NewImage(size, size)
		square.Fill(c)
		return square
	}
	mower := ebiten.NewImage(tileSize, tileSize)
	mower.SubImage(image.Rect(3, 3, 13, 13)).(*ebiten.Image).Fill(color.RGBA{200, 50, 40, 255})
	return map[string]*ebiten.Image{
		"grass":    square(tileSize, color.RGBA{56, 122, 60, 255}),
		"mown":     square(tileSize, color.RGBA{150, 190, 100, 255}),
		"water":    square(tileSize, color.RGBA{70, 130, 200, 255}),
		"clipping": square(2, color.RGBA{220, 245, 160, 255}),
		"mower":    mower,
	}
}

// Layout implements [ebiten.Game].
func (g *Game) Layout(_, _ int) (width, height int) { return columns * tileSize, (rows + 1) * tileSize }

// Draw implements [ebiten.Game].
func (g *Game) Draw(screen *ebiten.Image) {
	draw := func(image *ebiten.Image, x, y float32) {
		var options ebiten.DrawImageOptions
		options.GeoM.Translate(float64(x), float64(y))
		screen.DrawImage(image, &options)
	}
	for y, row := range g.field.Tiles {
		for x, tile := range row {
			if image := g.images[tileImages[tile]]; image != nil {
				draw(image, float32(x*tileSize), float32(y*tileSize))
			}
		}
	}
	for _, row := range g.sprites.All() {
		at, sprite := row.Get()
		draw(sprite.Image, float32(at.X*tileSize), float32(at.Y*tileSize))
	}
	for _, row := range g.clippings.All() {
		draw(g.images["clipping"], row.Get().X, row.Get().Y)
	}
	status := g.status()
	ebitenutil.DebugPrintAt(screen, status, 2, rows*tileSize)
	js.Global().Get("document").Set("title", status)
}

func (g *Game) status() string {
	saving := g.saving()
	if saving.Err != nil {
		return "Not saved: " + saving.Err.Error()
	}
	return fmt.Sprintf("%d mown, %d sprites, tick %d, saved %d", g.field.Mown, g.sprites.Count()+g.clippings.Count(), g.world.Tick(), saving.Tick)
}
