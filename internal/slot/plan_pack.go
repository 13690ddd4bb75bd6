package slot

import (
	"cmp"
	"math"
	"slices"
)

// Packing joins chunks and keeps all their moments. It bounds the number of blobs where thinning does not pay, or
// is not wanted.
const (
	packWidth = 8 // chunks are joined this many at a time
	// packFloor is the size below which chunks count as equally small.
	packFloor = 1 << 10
)

// A window is consecutive chunks that could be packed.
type window struct {
	run
	first int // the position of its first chunk in the segment's route
	score float64
}

// pack returns runs that bring the number of blobs well below the limit, if it is above.
func (p *planner) pack() []run {
	_, count := p.measure()
	if p.maxBlobs == 0 || count <= p.maxBlobs {
		return nil
	}
	windows := p.windows()
	SortStably(windows, func(a, b window) int { return cmp.Compare(a.score, b.score) })
	var chosen []window
	for _, w := range windows {
		if count <= p.maxBlobs*3/4 {
			break
		}
		sameLineage := len(chosen) == 0 || w.segment.line == chosen[0].segment.line
		if sameLineage && !slices.ContainsFunc(chosen, w.overlaps) {
			chosen = append(chosen, w)
			count -= len(w.inputs) - 1
		}
	}
	SortStably(chosen, func(a, b window) int { return cmp.Compare(a.inputs[0].Seq, b.inputs[0].Seq) })
	var runs []run
	for _, w := range chosen {
		runs = append(runs, w.run)
	}
	return runs
}

func (p *planner) windows() []window {
	var windows []window
	for _, t := range p.lines() {
		for _, seg := range t.segments {
			chunks := p.compactable(seg)
			width := min(packWidth, len(chunks))
			for first := 0; width > 1 && first+width <= len(chunks); first++ {
				r := run{segment: seg, inputs: chunks[first : first+width]}
				if _, ok := r.output(); ok {
					windows = append(windows, window{r, first, packScore(r.inputs)})
				}
			}
		}
	}
	return windows
}

// packScore is lowest for chunks of equal size, and then for small ones. Joining equals rewrites a byte only as often
// as the logarithm of the log's length; adding small chunks to a large one would rewrite it every time.
func packScore(chunks []Blob) float64 {
	var total, largest float64
	for _, b := range chunks {
		size := float64(max(b.Size, packFloor))
		total += size
		largest = max(largest, size)
	}
	return largest / total * math.Sqrt(math.Sqrt(total))
}

func (w window) overlaps(other window) bool {
	return w.segment == other.segment && w.first < other.first+len(other.inputs) && other.first < w.first+len(w.inputs)
}
