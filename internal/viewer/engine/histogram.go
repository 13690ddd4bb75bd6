package engine

import (
	"math"
	"math/big"
	"math/bits"
	"sort"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const maxBins = 60

func (c *call) histogram(v *view) (result, error) {
	n, err := c.numbersOf(v, c.X)
	if err != nil {
		return nil, err
	}
	r := message.Histogram{Total: n.total, Skipped: n.skipped}
	if n.total == 0 {
		return r, nil
	}
	r.Min, r.Max = n.text(n.lowest), n.text(n.highest)
	if n.kind.Integer() {
		countIntegers(&r, n, c.X)
	} else {
		countFloats(&r, n, c.X)
	}
	return r, nil
}

// roundStep returns the least step of 1, 2 or 5 times a power of ten that is not below rough.
func roundStep(rough float64) (factor float64, power int) {
	power = int(math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*math.Pow10(power) >= rough {
			return factor, power
		}
	}
	return 1, power + 1
}

// countIntegers fills in the bins and the mean. No value passes through a float, which would round it.
func countIntegers(r *message.Histogram, n *numbers, field string) {
	lowRank := n.ranks[n.lowest]
	factor, power := roundStep(max(float64(n.ranks[n.highest]-lowRank)/maxBins, 1))
	step := big.NewInt(int64(factor * math.Pow10(power)))
	low, _ := new(big.Int).SetString(r.Min, 10)
	high, _ := new(big.Int).SetString(r.Max, 10)
	margin := new(big.Int).Mod(low, step) // from the start of the first bin to the lowest value
	from := new(big.Int).Sub(low, margin)

	base := new(big.Int)
	if min(low.BitLen(), high.BitLen()) >= exactBits && low.Sign() == high.Sign() {
		base = from
		r.Base = base.String()
	}
	for from.Cmp(high) <= 0 {
		to := new(big.Int).Add(from, step)
		bin := message.Bin{Query: field + " >= " + from.String() + " && " + field + " < " + to.String()}
		if step.Int64() == 1 {
			bin.Query = field + " == " + from.String()
		}
		bin.From, _ = new(big.Int).Sub(from, base).Float64()
		bin.To, _ = new(big.Int).Sub(to, base).Float64()
		r.Bins = append(r.Bins, bin)
		from = to
	}

	var sumHigh, sumLow uint64 // the 128-bit sum of the distances from the lowest value
	for i, x := range n.values {
		if math.IsNaN(x) {
			continue
		}
		distance := n.ranks[i] - lowRank
		fromStart, carry := bits.Add64(distance, margin.Uint64(), 0)
		bin, _ := bits.Div64(carry, fromStart, step.Uint64())
		r.Bins[bin].Count++
		sumLow, carry = bits.Add64(sumLow, distance, 0)
		sumHigh += carry
	}
	sum := new(big.Int).Lsh(new(big.Int).SetUint64(sumHigh), 64)
	sum.Add(sum, new(big.Int).SetUint64(sumLow))
	mean := new(big.Rat).SetFrac(sum, big.NewInt(int64(n.total)))
	mean.Add(mean, new(big.Rat).SetInt(low))
	r.Mean = strings.TrimSuffix(strings.TrimRight(mean.FloatString(4), "0"), ".")
	r.Whole = true
}

// An edge is where one bin ends and the next starts.
type edge struct {
	at   float64
	text string
	// bound is what a query takes the text for. It rounds a constant to the width of the field.
	bound float64
}

// edges returns round numbers, rising, whose bounds start at or below low and end above high. Only the
// largest float64 has no number above it.
func edges(low, high float64, width int) []edge {
	// A step must be large enough for a float of this width to tell two edges apart.
	precision, tiniest := 1e-12, 1e-300
	if width == 32 {
		precision, tiniest = 2e-7, 1e-44
	}
	rough := max(high/maxBins-low/maxBins, max(math.Abs(low), math.Abs(high))*precision, tiniest)
	if low == high {
		rough = max(rough, 1)
	}
	factor, power := roundStep(rough)
	nth := func(i float64) edge {
		// By way of text, so that it is the float nearest to the round number. Adding 0 turns -0 into 0.
		at, _ := strconv.ParseFloat(strconv.FormatFloat(i*factor+0, 'f', 0, 64)+"e"+strconv.Itoa(power), 64)
		e := edge{at: max(min(at, math.MaxFloat64), -math.MaxFloat64)}
		e.text = floatText(e.at)
		e.bound, _ = strconv.ParseFloat(e.text, width) // out of range, it is an infinity
		return e
	}
	i := math.Floor(low/(factor*math.Pow10(power))) + 1
	for nth(i).bound > low {
		i--
	}
	all := []edge{nth(i)}
	for {
		i++
		next := nth(i)
		all = append(all, next)
		if next.bound > high || next.at == math.MaxFloat64 {
			return all
		}
	}
}

func floatText(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(x, 'e', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// countFloats fills in the bins and the mean.
func countFloats(r *message.Histogram, n *numbers, field string) {
	width := 64
	if n.kind == archive.Float32 {
		width = 32
	}
	low, high := n.values[n.lowest], n.values[n.highest]
	limits := edges(low, high, width)
	for i, to := range limits[1:] {
		from := limits[i]
		below := " < "
		if to.at == math.MaxFloat64 {
			below = " <= "
		}
		r.Bins = append(r.Bins, message.Bin{From: from.at, To: to.at, Query: field + " >= " + from.text + " && " + field + below + to.text})
	}
	inner := limits[1 : len(limits)-1]
	mean := 0.0
	for _, x := range n.values {
		if finite(x) {
			r.Bins[sort.Search(len(inner), func(i int) bool { return inner[i].bound > x })].Count++
			mean += x / float64(n.total)
		}
	}
	// Six digits will do, unless rounding to them leaves the range of the values.
	r.Mean = r.Min
	for digits := 6; digits <= 17 && low < high; digits++ {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(mean, 'e', digits-1, 64), 64)
		if low < rounded && rounded < high {
			r.Mean = floatText(rounded)
			break
		}
	}
}
