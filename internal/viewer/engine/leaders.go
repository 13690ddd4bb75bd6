package engine

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// leaders is about how many rows of a large world are sorted at first. Most people look at no more.
const leaders = 2000

// leading returns the start of the order of a number that is at the same place in every row, and nothing
// for other fields. A sample gives a bound, and only the values within it are sorted. Rounding to
// float64 never reverses two values, so those are a true start.
func (c *call) leading(v *view, p *inspect.Path, ids []archive.ID) ([]archive.ID, error) {
	kind := p.Type.Kind
	size := p.Schema.Type.Size() // negative if rows differ in size
	computed := strings.ContainsAny(p.String(), "*(")
	if !encoded.IsNumber(p.Type) || size < 0 || !p.Schema.Role.OnEntities() || computed {
		return nil, nil
	}
	stride := len(ids)/1000 | 1 // odd, so that entities of two kinds that alternate are both sampled
	var sample []float64
	offset := 0 // of the number in a row
	for i := 0; i < len(ids); i += stride {
		n, ok := p.Get(ids[i])
		if !ok {
			continue
		}
		// A node shares the bytes of its row.
		row, _ := v.Cell(ids[i], p.Schema)
		for &row[offset] != &n.Data[0] {
			offset++
		}
		if x := number(kind, n.Data); !math.IsNaN(x) {
			sample = append(sample, x)
		}
	}
	slices.Sort(sample)
	if c.Descending {
		slices.Reverse(sample)
	}
	rank := leaders/stride + 2
	if rank >= len(sample) {
		return nil, nil
	}
	bound := sample[rank]
	within := make([]bool, v.Index().Top()+1)
	for _, t := range v.Archive.Tables {
		for _, column := range t.Columns {
			if !column.Schema.Equal(p.Schema) {
				continue
			}
			for row, id := range t.IDs {
				x := number(kind, column.Data[row*size+offset:])
				if c.Descending {
					within[id.Index()] = !(x < bound) // true for NaN too, which sorts above every number
				} else {
					within[id.Index()] = x <= bound
				}
			}
		}
	}
	var first []archive.ID
	for _, id := range ids {
		if within[id.Index()] {
			first = append(first, id)
		}
	}
	if err := p.Sort(c.ctx, first, c.Descending); err != nil {
		return nil, err
	}
	return first, nil
}

// number is one call for each row, where [inspect.Path.Numbers] makes several. In wasm, calls are most
// of the cost of reading a column.
func number(kind archive.Kind, data []byte) float64 {
	le := binary.LittleEndian
	switch kind {
	case archive.Float64:
		return math.Float64frombits(le.Uint64(data))
	case archive.Float32:
		return float64(math.Float32frombits(le.Uint32(data)))
	case archive.Int64:
		return float64(int64(le.Uint64(data)))
	case archive.Uint64:
		return float64(le.Uint64(data))
	case archive.Int32:
		return float64(int32(le.Uint32(data)))
	case archive.Uint32:
		return float64(le.Uint32(data))
	case archive.Int16:
		return float64(int16(le.Uint16(data)))
	case archive.Uint16:
		return float64(le.Uint16(data))
	case archive.Int8:
		return float64(int8(data[0]))
	default:
		return float64(data[0])
	}
}
