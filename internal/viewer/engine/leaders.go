package engine

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// leaders is about how many rows of a large world are sorted at first. Most people look at no more.
const leaders = 2000

// leading returns the start of the order of a number that is at the same place in every row, and nothing
// for other fields. A sample gives a bound, and only the values within it are sorted. Rounding to
// float64 never reverses two values, so those are a true start.
func (c *call) leading(v *view, p *inspect.Path, ids []archive.ID) ([]archive.ID, error) {
	kind, size := p.Type.Kind, p.Schema.Type.Size()
	if kind < archive.Int8 || kind > archive.Float64 || size < 0 || !p.Schema.Role.OnEntities() || strings.ContainsAny(p.String(), "*(") {
		return nil, nil
	}
	var sample []float64
	stride, offset := len(ids)/1000|1, 0
	for i := 0; i < len(ids); i += stride {
		if n, ok := p.Get(ids[i]); ok {
			for row, _ := v.Cell(ids[i], p.Schema); &row[offset] != &n.Data[0]; { // a node shares its row's bytes
				offset++
			}
			if x := number(kind, n.Data); !math.IsNaN(x) {
				sample = append(sample, x)
			}
		}
	}
	if slices.Sort(sample); c.Descending {
		slices.Reverse(sample)
	}
	rank := leaders/stride + 2
	if rank >= len(sample) {
		return nil, nil
	}
	bound, within := sample[rank], make([]bool, v.Index().Top()+1)
	for _, t := range v.Archive.Tables {
		for _, column := range t.Columns {
			if !column.Schema.Equal(p.Schema) {
				continue
			}
			for row, id := range t.IDs {
				// NaN sorts above every number, and is less than none.
				if x := number(kind, column.Data[row*size+offset:]); c.Descending && !(x < bound) || !c.Descending && x <= bound {
					within[id.Index()] = true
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
	switch le := binary.LittleEndian; kind {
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
