package engine

import (
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// numbers holds a field of the entities that match a query. Its slices go by position among them.
type numbers struct {
	ids  []archive.ID
	path *inspect.Path
	kind archive.Kind

	values  []float64 // NaN where there is no value, and infinite where it is NaN or infinite
	ranks   []uint64  // as [inspect.Path.Numbers] gives them
	total   int       // of the finite values
	skipped int       // values that are not finite
	// lowest and highest are the positions of the extremes, if there is any finite value.
	lowest, highest int
}

// numbersOf reads a field. One that the world lacks, as it may at another moment, has no values.
func (c *call) numbersOf(v *view, field string) (*numbers, error) {
	ids, err := c.matching(v)
	if err != nil {
		return nil, err
	}
	return v.numbers.get(key(c.Query, field), func() (*numbers, error) {
		n := &numbers{ids: ids, values: slices.Repeat([]float64{math.NaN()}, len(ids))}
		p, unknown := v.Path(field)
		if unknown != nil || p.Numeric() == nil {
			return n, nil
		}
		n.path = p
		n.kind = p.Numeric().Kind
		n.ranks = make([]uint64, len(ids))
		return n, p.Numbers(c.ctx, ids, n.add)
	})
}

func (n *numbers) add(i int, x float64, rank uint64) {
	if !finite(x) {
		n.values[i] = math.Inf(1)
		n.skipped++
		return
	}
	n.values[i] = x
	n.ranks[i] = rank
	if n.total == 0 || rank < n.ranks[n.lowest] {
		n.lowest = i
	}
	if n.total == 0 || rank > n.ranks[n.highest] {
		n.highest = i
	}
	n.total++
}

// text returns every digit of the value at a position.
func (n *numbers) text(i int) string { return n.path.NumberText(n.ids[i]) }

// share returns where the finite value at a position is, from 0 for the lowest to 1 for the highest.
func (n *numbers) share(i int) float64 {
	if n.kind.Integer() {
		low := n.ranks[n.lowest]
		return fraction(float64(n.ranks[i]-low), 0, float64(n.ranks[n.highest]-low))
	}
	return fraction(n.values[i], n.values[n.lowest], n.values[n.highest])
}

// fraction returns where x is, from 0 at low to 1 at high. It halves, so that no span overflows.
func fraction(x, low, high float64) float64 {
	if span := high/2 - low/2; span > 0 {
		return (x/2 - low/2) / span
	}
	return 0.5
}
