package engine

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	squarePixels = 3 // the side of a square of the map, which shows one entity
	maxPixels    = 4096
	maxColors    = 10
)

// A coloring gives each entity that matches a query its colour, as [message.Map] describes.
type coloring struct {
	colors    []float32
	legend    []string
	low, high float64
}

// fraction returns where x is, from 0 at low to 1 at high. It halves, so that no span overflows.
func fraction(x, low, high float64) float64 {
	if span := high/2 - low/2; span > 0 {
		return (x/2 - low/2) / span
	}
	return x - x + 0.5
}

func (c *call) coloring(v *view, ids []archive.ID) (*coloring, error) {
	return v.colorings.get(key(c.Query, c.Color), func() (*coloring, error) {
		r := &coloring{colors: slices.Repeat([]float32{float32(math.NaN())}, len(ids))}
		p, unknown := v.Path(c.Color)
		if unknown != nil {
			return r, nil
		}
		if !quantity(p) {
			return r, inspect.Interruptible(c.ctx, "colouring", func(pause func()) error {
				r.categorise(v, p, ids, pause)
				return nil
			})
		}
		n, err := c.numbersOf(v, c.Color)
		if err != nil {
			return nil, err
		}
		r.low, r.high = n.low, n.high
		for i, x := range n.values {
			r.colors[i] = float32(fraction(x, n.low, n.high))
		}
		return r, nil
	})
}

// categorise gives the commonest values a colour each, and the rest one together.
func (r *coloring) categorise(v *view, p *inspect.Path, ids []archive.ID, pause func()) {
	texts, counts := make([]string, len(ids)), map[string]int{}
	for i, id := range ids {
		if n, ok := p.Get(id); ok {
			texts[i] = cmp.Or(v.cell(n, 40).Text, `""`)
			counts[texts[i]]++
		}
		if i%pauseEvery == 0 {
			pause()
		}
	}
	r.legend = slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	many := len(r.legend) > maxColors
	if many {
		r.legend = r.legend[:maxColors-1]
	}
	slices.Sort(r.legend) // so that colours stay put while the counts change
	for i, text := range texts {
		if at, found := slices.BinarySearch(r.legend, text); found {
			r.colors[i] = float32(at)
		} else if text != "" {
			r.colors[i] = maxColors - 1
		}
	}
	if many {
		r.legend = append(r.legend, "others")
	}
}

// padded returns a finite range with some room around low and high.
func padded(low, high float64) (float64, float64) {
	room := max(high/25-low/25, math.Abs(high)*1e-12)
	if low == high {
		room = max(1, room)
	}
	return max(low-room, -math.MaxFloat64), min(high+room, math.MaxFloat64)
}

func fit(xs, ys []float64) message.Bounds {
	b := message.Bounds{Left: math.Inf(1), Right: math.Inf(-1), Bottom: math.Inf(1), Top: math.Inf(-1)}
	for i, x := range xs {
		if y := ys[i]; !math.IsNaN(x) && !math.IsNaN(y) {
			b = message.Bounds{Left: min(b.Left, x), Right: max(b.Right, x), Bottom: min(b.Bottom, y), Top: max(b.Top, y)}
		}
	}
	if b.Left > b.Right {
		return message.Bounds{Right: 1, Top: 1}
	}
	b.Left, b.Right = padded(b.Left, b.Right)
	b.Bottom, b.Top = padded(b.Bottom, b.Top)
	return b
}

func (c *call) scatter(v *view) (result, error) {
	ids, err := c.matching(v)
	if err != nil {
		return nil, err
	}
	xs, errX := c.numbersOf(v, c.X)
	ys, errY := c.numbersOf(v, c.Y)
	paint, err := c.coloring(v, ids)
	if err = cmp.Or(errX, errY, err); err != nil || xs.total == 0 || ys.total == 0 {
		return message.Map{}, err
	}
	r := message.Map{Legend: paint.legend, Low: paint.low, High: paint.high, Skipped: max(xs.skipped, ys.skipped)}
	if c.Bounds != nil {
		r.Bounds = *c.Bounds
	} else {
		r.Bounds = fit(xs.values, ys.values)
	}
	place := func(i int) (across, up float64) {
		return fraction(xs.values[i], r.Bounds.Left, r.Bounds.Right), fraction(ys.values[i], r.Bounds.Bottom, r.Bounds.Top)
	}
	selected, _ := archive.ParseID(c.Entity)
	columns, rows := min(max(c.Width, 1), maxPixels)/squarePixels+1, min(max(c.Height, 1), maxPixels)/squarePixels+1
	squares := make([]int32, columns*rows) // each the position of an entity in ids, plus 1
	for i, id := range ids {
		across, up := place(i)
		if math.IsNaN(across) || math.IsNaN(up) {
			continue
		}
		if r.Total++; across < 0 || across > 1 || up < 0 || up > 1 {
			continue
		}
		if r.Visible++; id == selected {
			r.Selected = []float64{across, up}
		}
		// An entity that has the colouring field wins its square from one that has not.
		square := &squares[int(up*float64(rows-1))*columns+int(across*float64(columns-1))]
		if *square == 0 || !math.IsNaN(float64(paint.colors[i])) {
			*square = int32(i + 1)
		}
	}
	squares = slices.DeleteFunc(squares, func(i int32) bool { return i == 0 })
	// Those without a colour are drawn first, and the page changes its brush seldom.
	slices.SortFunc(squares, func(a, b int32) int { return cmp.Or(cmp.Compare(paint.colors[a-1], paint.colors[b-1]), int(a-b)) })
	for _, i := range squares {
		across, up := place(int(i - 1))
		for _, f := range [...]float32{float32(across), float32(up), paint.colors[i-1]} {
			c.output = binary.LittleEndian.AppendUint32(c.output, math.Float32bits(f))
		}
		c.output = binary.LittleEndian.AppendUint64(c.output, uint64(ids[i-1]))
	}
	return r, nil
}
