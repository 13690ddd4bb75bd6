package inspect

import (
	"encoding/binary"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Most queries and sorts are on a number at a fixed place in rows of a fixed size. Those are read a
// block at a time, in loops that call nothing: in wasm a call costs more than the rest of a row.

const blockRows = 1024

// flat reports whether [Path.blocks] can read the path.
func (p *Path) flat() bool {
	return p.Schema.Role.OnEntities() && p.Schema.Type.Size() > 0 && p.counted == nil && encoded.IsScalar(p.Type) &&
		(len(p.steps) == 0 || len(p.steps) == 1 && p.steps[0].kind == stepSkip)
}

// fitsFloat reports whether a float64 holds every value of t exactly.
func fitsFloat(t *archive.Type) bool { return encoded.IsFloat(t) || t.Kind.Integer() && t.Size() < 8 }

// blocks calls f with runs of entities and what [rankOf] gives for their values, or with asFloats, what
// [floatRank] gives.
func (p *Path) blocks(j *job, asFloats bool, f func(ids []archive.ID, ranks []uint64)) {
	buf := make([]uint64, blockRows)
	stride := p.Schema.Type.Size()
	offset := 0
	if len(p.steps) > 0 {
		offset = p.steps[0].n
	}
	for t, c := range p.w.columns(p.Schema) {
		for from := 0; from < len(t.IDs); from += blockRows {
			ranks := buf[:min(blockRows, len(t.IDs)-from)]
			loadWords(ranks, c.Data[from*stride+offset:], stride, p.Type.Size())
			rankWords(ranks, p.Type, asFloats)
			f(t.IDs[from:from+len(ranks)], ranks)
			j.rows(len(ranks))
		}
	}
}

func loadWords(words []uint64, data []byte, stride, size int) {
	switch size {
	case 1:
		for i := range words {
			words[i] = uint64(data[i*stride])
		}
	case 2:
		for i := range words {
			words[i] = uint64(binary.LittleEndian.Uint16(data[i*stride:]))
		}
	case 4:
		for i := range words {
			words[i] = uint64(binary.LittleEndian.Uint32(data[i*stride:]))
		}
	default:
		for i := range words {
			words[i] = binary.LittleEndian.Uint64(data[i*stride:])
		}
	}
}

func rankWords(words []uint64, t *archive.Type, asFloats bool) {
	shift := uint(64-8*t.Size()) & 63
	switch {
	case t.Kind == archive.Float64:
		for i, w := range words {
			words[i] = floatRank(math.Float64frombits(w))
		}
	case t.Kind == archive.Float32:
		for i, w := range words {
			words[i] = floatRank(float64(math.Float32frombits(uint32(w))))
		}
	case asFloats && t.Kind.Signed():
		for i, w := range words {
			words[i] = floatRank(float64(int64(w<<shift) >> shift))
		}
	case asFloats:
		for i, w := range words {
			words[i] = floatRank(float64(w))
		}
	case t.Kind.Signed():
		for i, w := range words {
			words[i] = uint64(int64(w<<shift)>>shift) ^ signBit
		}
	case t.Kind == archive.Entity:
		for i, w := range words {
			words[i] = entityRank(archive.ID(w))
		}
	}
}

// within finds the entities whose value at a flat path has one of the ranks.
func (c *compiler) within(p *Path, wanted interval) filter {
	c.expect(p.Schema)
	return func(j *job) set {
		found := newSet(c.w.indices())
		p.blocks(j, false, func(ids []archive.ID, ranks []uint64) {
			for i, rank := range ranks {
				if wanted.hold(rank) {
					found.add(ids[i])
				}
			}
		})
		return found
	}
}

// flatFields compares the values at two paths by their ranks. It returns nil unless both are flat, and
// have ranks on one scale.
func (c *compiler) flatFields(left, right *Path, holds func(order int) bool) filter {
	asFloats := fitsFloat(left.Type) && fitsFloat(right.Type)
	if !left.flat() || !right.flat() || !asFloats && (encoded.IsFloat(left.Type) || encoded.IsFloat(right.Type) || left.Type.Kind.Signed() != right.Type.Kind.Signed()) {
		return nil
	}
	c.expect(left.Schema)
	c.expect(right.Schema)
	below := holds(-1)
	equal := holds(0)
	above := holds(1)
	return func(j *job) set {
		found := newSet(c.w.indices())
		present := newSet(c.w.indices())
		others := make([]uint64, c.w.indices())
		right.blocks(j, asFloats, func(ids []archive.ID, ranks []uint64) {
			for i, id := range ids {
				present.add(id)
				others[id.Index()] = ranks[i]
			}
		})
		left.blocks(j, asFloats, func(ids []archive.ID, ranks []uint64) {
			for i, id := range ids {
				x, y := ranks[i], others[id.Index()]
				match := x < y && below || x == y && equal || x > y && above
				if asFloats && max(x, y) == math.MaxUint64 { // NaN is only unequal
					match = below && above
				}
				if match && present.has(id) {
					found.add(id)
				}
			}
		})
		return found
	}
}
