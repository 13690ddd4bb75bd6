package engine

import (
	"math"
	"sort"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// numbers holds a field of the entities that match a query.
type numbers struct {
	path            *inspect.Path
	values          []float64 // NaN where there is no finite value
	total, skipped  int       // finite values, and others that are present
	lowest, highest archive.ID
	low, high       float64
}

// numbersOf reads a field. One that the world lacks, as it may at another moment, has no values.
func (c *call) numbersOf(v *view, field string) (*numbers, error) {
	ids, err := c.matching(v)
	if err != nil {
		return nil, err
	}
	return v.numbers.get(key(c.Query, field), func() (*numbers, error) {
		p, unknown := v.Path(field)
		if unknown != nil {
			return &numbers{}, nil
		}
		values, err := p.Numbers(c.ctx, ids)
		if err != nil {
			return nil, err
		}
		n := &numbers{path: p, values: values}
		for i, x := range values {
			if x-x != 0 { // NaN or infinite
				if values[i] = math.NaN(); p.Type.Holds(archive.Float32) || p.Type.Holds(archive.Float64) {
					if _, present := p.Get(ids[i]); present {
						n.skipped++
					}
				}
				continue
			}
			if n.total == 0 || x < n.low {
				n.low, n.lowest = x, ids[i]
			}
			if n.total == 0 || x > n.high {
				n.high, n.highest = x, ids[i]
			}
			n.total++
		}
		return n, nil
	})
}

const maxBins = 60

// edges returns round numbers, rising, that start at or below low and end above high.
func edges(low, high float64, whole bool) []float64 {
	// The last term keeps the steps apart where a float64 has few digits left for them.
	rough := max(high/maxBins-low/maxBins, max(math.Abs(low), math.Abs(high))*1e-12, 1e-300)
	if whole || low == high {
		rough = max(rough, 1)
	}
	power := int(math.Floor(math.Log10(rough)))
	factor := 10.0
	for _, f := range []float64{5, 2, 1} {
		if f*math.Pow10(power) >= rough {
			factor = f
		}
	}
	edge := func(i float64) float64 { // by way of text, so that it is the float nearest to the round number
		x, _ := strconv.ParseFloat(strconv.FormatFloat(i*factor+0, 'f', 0, 64)+"e"+strconv.Itoa(power), 64)
		return max(min(x, math.MaxFloat64), -math.MaxFloat64)
	}
	i := math.Floor(low/(factor*math.Pow10(power))) + 1
	for edge(i) > low {
		i--
	}
	all := []float64{edge(i), edge(i + 1)}
	for i += 2; all[len(all)-1] <= high && all[len(all)-1] < math.MaxFloat64; i++ {
		all = append(all, edge(i))
	}
	return all
}

func (c *call) histogram(v *view) (result, error) {
	n, err := c.numbersOf(v, c.X)
	if err != nil || n.total == 0 {
		return message.Histogram{}, err
	}
	single := n.path.Type.Holds(archive.Float32)
	r := message.Histogram{Total: n.total, Skipped: n.skipped, Whole: !single && !n.path.Type.Holds(archive.Float64)}
	r.Min, _ = n.path.Text(n.lowest, cellBytes)
	r.Max, _ = n.path.Text(n.highest, cellBytes)
	limits := edges(n.low, n.high, r.Whole)
	text := func(x float64) string {
		if math.Abs(x) < 1e21 && (x == 0 || math.Abs(x) >= 1e-6) {
			return strconv.FormatFloat(x, 'f', -1, 64)
		}
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	for i, from := range limits[:len(limits)-1] {
		bin := message.Bin{From: from, To: limits[i+1], Query: c.X + " >= " + text(from) + " && " + c.X + " < " + text(limits[i+1])}
		if r.Whole && bin.To-from == 1 {
			bin.Query = c.X + " == " + text(from)
		} else if bin.To == math.MaxFloat64 { // no number is left to end the last bar
			bin.Query = c.X + " >= " + text(from) + " && " + c.X + " <= " + text(bin.To)
		}
		r.Bins = append(r.Bins, bin)
	}
	inner := limits[1 : len(limits)-1]
	for i := 0; single && i < len(inner); i++ {
		inner[i] = float64(float32(inner[i])) // as a query compares
	}
	for _, x := range n.values {
		if !math.IsNaN(x) {
			r.Bins[sort.Search(len(inner), func(i int) bool { return inner[i] > x })].Count++
			r.Mean += x / float64(n.total)
		}
	}
	r.Mean = max(n.low, min(r.Mean, n.high))
	return r, nil
}
