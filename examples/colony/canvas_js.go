package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"syscall/js"

	"github.com/cairn-ecs/cairn/examples/colony/game"
)

// A shape is an SVG path around the point where a thing stands, and its colour.
type shape struct{ path, fill string }

const shadow = "rgba(20,40,10,.22)"

var art = map[string][]shape{
	"tree": {
		{"M-12 0a12 4 0 1 0 24 0a12 4 0 1 0-24 0", shadow}, {"M-2.5 0h5v-10h-5z", "#6b4a2b"},
		{"M-14-8L0-28 14-8z", "#2c6b3c"}, {"M-11-18L0-36 11-18z", "#38844a"},
	},
	"rock": {{"M-14 0a14 4 0 1 0 28 0a14 4 0 1 0-28 0", shadow}, {"M-13 0l3-12 9-5 10 5 4 12z", "#868d95"}, {"M-10-12l9-5 10 5-9 3z", "#b0b6bc"}},
	"colonist": {
		{"M-6 0a6 2 0 1 0 12 0a6 2 0 1 0-12 0", shadow}, {"M-5 0v-8a5 5 0 0 1 10 0v8z", "#2f5fc4"}, {"M-4-16a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "#f0c9a0"},
	},
	"wood":  {{"M-8-25h16v4h-16z", "#8a5a2b"}},
	"stone": {{"M-5-21l1-6 7-1 2 7z", "#a2a8af"}},
	"camp": {
		{"M-34 0a34 13 0 1 0 68 0a34 13 0 1 0-68 0", "#c2ab77"}, {"M-24 2L0-34 24 2z", "#eadfc2"}, {"M-7 2L0-18 7 2z", "#5d4a30"},
		{"M-.5-34v-13h1l11 4-11 4v5z", "#c8402f"},
	},
	"site": {{"M-18 0v-20h3v17h30v-17h3v20z", "#8a5a2b"}, {"M-18-16h36v2h-36z", "#b98a52"}},
	"house": {
		{"M-24 0a24 5 0 1 0 48 0a24 5 0 1 0-48 0", shadow}, {"M-18 0v-20h36v20z", "#ead9b4"}, {"M-22-19L0-38 22-19z", "#b5482f"},
		{"M-11 0v-13h8v13z", "#6b4a2b"}, {"M4-14h9v7h-9z", "#7db7d8"},
	},
	"garden": {{"M-9 0v-12h18v12z", "#7a5733"}, {"M-7-10h14v2h-14zM-7-5h14v2h-14z", "#a6cf5a"}},
	"tower": {
		{"M-18 0a18 5 0 1 0 36 0a18 5 0 1 0-36 0", shadow}, {"M-12 0l2-42h20l2 42z", "#a2a8af"},
		{"M-14-42v-11h6v4h5v-4h6v4h5v-4h6v11z", "#7c838b"}, {"M-4 0v-10a4 4 0 0 1 8 0v10zM-2-33h4v8h-4z", "#3d4248"},
	},
	"mark": {{"M-6-48h12l-6 9z", "#ffd23c"}},
}

const spriteSize, spriteFoot = 80, 62

type canvas struct {
	element, pen js.Value
	scale        float64
	sprites      map[string]js.Value
	drawn        string // the tick and the colony on the screen
}

func newCanvas() *canvas {
	c := &canvas{element: element("map"), scale: max(js.Global().Get("devicePixelRatio").Float(), 1), sprites: map[string]js.Value{}}
	c.pen = c.prepare(c.element, game.Width, game.Height)
	for name, shapes := range art {
		c.sprites[name] = document.Call("createElement", "canvas")
		pen := c.prepare(c.sprites[name], spriteSize, spriteSize)
		pen.Call("translate", spriteSize/2, spriteFoot)
		for _, s := range shapes {
			pen.Set("fillStyle", s.fill)
			pen.Call("fill", js.Global().Get("Path2D").New(s.path))
		}
	}
	return c
}

func (c *canvas) prepare(element js.Value, width, height float64) (pen js.Value) {
	element.Set("width", width*c.scale)
	element.Set("height", height*c.scale)
	pen = element.Call("getContext", "2d")
	pen.Call("scale", c.scale, c.scale)
	return pen
}

// order returns what a click on the map asks for.
func (c *canvas) order(click js.Value) game.Order {
	plan := document.Call("querySelector", "[name=plan]:checked").Get("value").String()
	zoom := game.Width / c.element.Get("clientWidth").Float()
	at := game.Position{X: int(click.Get("offsetX").Float() * zoom), Y: int(click.Get("offsetY").Float() * zoom)}
	return game.Order{At: at, Plan: plan}
}

func (c *canvas) draw(g *game.Game, tick uint64) {
	now := fmt.Sprint(tick, g.Label())
	if c.drawn == now {
		return
	}
	c.drawn = now
	c.pen.Call("clearRect", 0, 0, game.Width, game.Height)
	for _, s := range g.Sprites() {
		if sprite, ok := c.sprites[s.Name]; ok {
			c.pen.Call("drawImage", sprite, s.At.X-spriteSize/2, s.At.Y-spriteFoot, spriteSize, spriteSize)
		}
		if s.Name == "site" {
			c.bar(s.At, 1, "#2b3320")
			c.bar(s.At, s.Done, "#ffd23c")
		}
	}
}

func (c *canvas) bar(at game.Position, part float64, fill string) {
	c.pen.Set("fillStyle", fill)
	c.pen.Call("fillRect", at.X-18, at.Y+4, 36*part, 4)
}

const jpegURL = "data:image/jpeg;base64,"

// thumbnail returns a small JPEG of the map.
func (c *canvas) thumbnail() []byte {
	const width, height = game.Width / 8, game.Height / 8
	small := document.Call("createElement", "canvas")
	small.Set("width", width)
	small.Set("height", height)
	pen := small.Call("getContext", "2d")
	pen.Set("fillStyle", "#94bb67")
	pen.Call("fillRect", 0, 0, width, height)
	pen.Call("drawImage", c.element, 0, 0, width, height)
	jpeg, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(small.Call("toDataURL", "image/jpeg").String(), jpegURL))
	if err != nil {
		return nil
	}
	return jpeg
}
