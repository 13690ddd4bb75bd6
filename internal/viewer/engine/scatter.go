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
	low, high string
}

func (c *call) coloring(v *view, ids []archive.ID) (*coloring, error) {
	return v.colorings.get(key(c.Query, c.Color), func() (*coloring, error) {
		r := &coloring{colors: slices.Repeat([]float32{float32(math.NaN())}, len(ids))}
		p, unknown := v.Path(c.Color)
		if unknown != nil {
			return r, nil
		}
		if p.Numeric() == nil {
			return r, inspect.Interruptible(c.ctx, "colouring", func(pause func()) error {
				r.categorise(v, p, ids, pause)
				return nil
			})
		}
		n, err := c.numbersOf(v, c.Color)
		if err != nil {
			return nil, err
		}
		if n.total > 0 {
			r.low, r.high = n.text(n.lowest), n.text(n.highest)
		}
		for i, x := range n.values {
			if finite(x) {
				r.colors[i] = float32(n.share(i))
			}
		}
		return r, nil
	})
}

// categorise gives the commonest values a colour each, and the rest one together.
func (r *coloring) categorise(v *view, p *inspect.Path, ids []archive.ID, pause func()) {
	texts := make([]string, len(ids))
	counts := map[string]int{}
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
		if y := ys[i]; finite(x) && finite(y) {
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

// A grid divides the bounds of a map into squares.
type grid struct {
	xs, ys        *numbers
	bounds        message.Bounds
	columns, rows int
}

// place returns where the entity at a position is, from 0 to 1 across and up the bounds.
func (g *grid) place(i int) (across, up float64) {
	return fraction(g.xs.values[i], g.bounds.Left, g.bounds.Right), fraction(g.ys.values[i], g.bounds.Bottom, g.bounds.Top)
}

// square returns the square of the entity at a position, or -1 if it has no place in sight.
func (g *grid) square(i int) int {
	if !finite(g.xs.values[i]) || !finite(g.ys.values[i]) {
		return -1
	}
	across, up := g.place(i)
	if across < 0 || across > 1 || up < 0 || up > 1 {
		return -1
	}
	return int(up*float64(g.rows-1))*g.columns + int(across*float64(g.columns-1))
}

// spot describes the square of the entity at a position, which is in sight.
func (g *grid) spot(selected int) *message.Spot {
	square := g.square(selected)
	var together []int
	for i := range g.xs.ids {
		if g.square(i) == square {
			together = append(together, i)
		}
	}
	n := len(together)
	s := &message.Spot{Total: n, Position: slices.Index(together, selected)}
	s.Across, s.Up = g.place(selected)
	s.Previous = g.xs.ids[together[(s.Position+n-1)%n]].String()
	s.Next = g.xs.ids[together[(s.Position+1)%n]].String()
	s.Query = g.xs.rangeQuery(together) + " && " + g.ys.rangeQuery(together)
	return s
}

// rangeQuery returns a query for the range of the values at some positions.
func (n *numbers) rangeQuery(positions []int) string {
	byRank := func(a, b int) int { return cmp.Compare(n.ranks[a], n.ranks[b]) }
	low := n.text(slices.MinFunc(positions, byRank))
	high := n.text(slices.MaxFunc(positions, byRank))
	field := n.path.String()
	if low == high {
		return field + " == " + low
	}
	return field + " >= " + low + " && " + field + " <= " + high
}

func (c *call) scatter(v *view) (result, error) {
	xs, err := c.numbersOf(v, c.X)
	if err != nil {
		return nil, err
	}
	ys, err := c.numbersOf(v, c.Y)
	if err != nil {
		return nil, err
	}
	ids := xs.ids
	paint, err := c.coloring(v, ids)
	if err != nil {
		return nil, err
	}
	r := message.Map{Legend: paint.legend, Low: paint.low, High: paint.high}
	if c.Bounds != nil {
		r.Bounds = *c.Bounds
	} else {
		r.Bounds = fit(xs.values, ys.values)
	}
	g := &grid{xs: xs, ys: ys, bounds: r.Bounds}
	g.columns = min(max(c.Width, 1), maxPixels)/squarePixels + 1
	g.rows = min(max(c.Height, 1), maxPixels)/squarePixels + 1

	squares := make([]int32, g.columns*g.rows) // each the position of an entity in ids, plus 1
	for i := range ids {
		x, y := xs.values[i], ys.values[i]
		if math.IsNaN(x) || math.IsNaN(y) {
			continue
		}
		if !finite(x) || !finite(y) {
			r.Skipped++
			continue
		}
		r.Total++
		square := g.square(i)
		if square < 0 {
			continue
		}
		r.Visible++
		// An entity that has the colouring field wins its square from one that has not.
		if squares[square] == 0 || !math.IsNaN(float64(paint.colors[i])) {
			squares[square] = int32(i + 1)
		}
	}
	selected, _ := archive.ParseID(c.Entity)
	if i := slices.Index(ids, selected); i >= 0 && g.square(i) >= 0 {
		r.Spot = g.spot(i)
		r.Spot.Point = ids[squares[g.square(i)]-1].String()
	}
	squares = slices.DeleteFunc(squares, func(i int32) bool { return i == 0 })
	// Those without a colour are drawn first, and the page changes its brush seldom.
	slices.SortFunc(squares, func(a, b int32) int { return cmp.Or(cmp.Compare(paint.colors[a-1], paint.colors[b-1]), int(a-b)) })
	for _, i := range squares {
		across, up := g.place(int(i - 1))
		for _, f := range [...]float32{float32(across), float32(up), paint.colors[i-1]} {
			c.output = binary.LittleEndian.AppendUint32(c.output, math.Float32bits(f))
		}
		c.output = binary.LittleEndian.AppendUint64(c.output, uint64(ids[i-1]))
	}
	return r, nil
}
