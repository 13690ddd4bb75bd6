package engine

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func (c *call) series() (result, error) {
	s, err := c.logged()
	if err != nil {
		return nil, err
	}
	// A prefab that the newest state lacks may still be in the log.
	if _, err := rowID(s.head.World, c.Entity); err != nil && !strings.HasPrefix(c.Entity, prefabPrefix) {
		return nil, err
	}
	samples, err := s.history.SeriesBy(c.ctx, c.Path, func(w *inspect.World) archive.ID {
		id, _ := rowID(w, c.Entity) // 0 for a prefab that the moment lacks, and no prefab state has that
		return id
	})
	if err != nil {
		return nil, err
	}
	r := chart(samples)
	for i := range s.keys {
		r.Ticks = append(r.Ticks, s.tick(i))
	}
	return r, nil
}

// chart keeps every sample that differs from the one before, and gives each a height.
func chart(samples []inspect.Sample) message.Series {
	samples = slices.CompactFunc(samples, func(a, b inspect.Sample) bool { return a.Present == b.Present && a.Text == b.Text })
	// The text decides, since the field's type can change along the log, and an enum's number means little.
	named := slices.ContainsFunc(samples, func(s inspect.Sample) bool {
		_, err := strconv.ParseFloat(s.Text, 64)
		return s.Present && err != nil && s.Text != "nil"
	})
	var r message.Series
	base := commonBase(samples)
	if base != nil && !named {
		r.Base = base.String()
	}
	levels := map[string]int{}
	for _, s := range samples {
		point := message.Sample{Index: s.Commit, Text: clipped(s.Text)}
		x, err := strconv.ParseFloat(s.Text, 64)
		switch {
		case s.Present && named:
			if _, known := levels[s.Text]; !known {
				levels[s.Text] = len(r.Levels)
				r.Levels = append(r.Levels, point.Text)
			}
			point.Value = float64(levels[s.Text])
		case !s.Present || err != nil || !finite(x):
			point.Gap = true
		case base != nil:
			whole, _ := new(big.Int).SetString(s.Text, 10)
			point.Value, _ = whole.Sub(whole, base).Float64()
		default:
			point.Value = x
		}
		r.Samples = append(r.Samples, point)
	}
	return r
}

// commonBase returns the least of the samples if they are integers that are all too large for a float64 to
// tell apart, and otherwise nil.
func commonBase(samples []inspect.Sample) (base *big.Int) {
	for _, s := range samples {
		if !s.Present || s.Text == "nil" {
			continue
		}
		whole, ok := new(big.Int).SetString(s.Text, 10)
		if !ok || whole.BitLen() < exactBits {
			return nil
		}
		if base == nil || whole.Cmp(base) < 0 {
			base = whole
		}
	}
	return base
}

// exactBits is the size from which integers are drawn as distances from a base. It leaves a float64 a few
// bits for the fractions of a chart's scale.
const exactBits = 48

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
