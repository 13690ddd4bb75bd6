package inspect

import (
	"context"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect/radix"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// gather calls f with the first value at the path for each of ids that has one, in no order. ids have
// distinct indices. Reading the columns through is faster than looking up each entity.
func (p *Path) gather(j *job, ids []archive.ID, f func(position int, data []byte)) {
	position := 0
	read := p.reader(func(data []byte) bool {
		f(position, data)
		return true
	})
	if !p.Schema.Role.OnEntities() {
		for position = range ids {
			if row, ok := p.w.Cell(ids[position], p.Schema); ok {
				read(row)
			}
		}
		return
	}
	positions := p.w.positions(ids)
	for t, c := range p.w.columns(p.Schema) {
		for row, id := range t.IDs {
			position = int(positions[id.Index()]) - 1
			if position >= 0 && ids[position] == id {
				read(c.Row(row))
			}
			j.rows(1)
		}
	}
}

// positions returns, for each entity index, its position among ids plus 1.
func (w *World) positions(ids []archive.ID) []uint32 {
	positions := make([]uint32, w.indices())
	for i, id := range ids {
		if int64(id.Index()) < int64(len(positions)) {
			positions[id.Index()] = uint32(i + 1)
		}
	}
	return positions
}

// Numeric returns the type of the number that the path leads to, perhaps through pointers and wrappers.
// It returns nil for any other value, and for an enum.
func (p *Path) Numeric() *archive.Type {
	if t := p.settled(false).Type; encoded.IsNumber(t) && len(t.Members) == 0 {
		return t
	}
	return nil
}

// Numbers calls f, in no order, for each of ids that has a number at the path. It gives the position in
// ids, the nearest float64, and a rank that orders the values exactly. The ranks of two integers differ by
// as much as the integers do.
func (p *Path) Numbers(ctx context.Context, ids []archive.ID, f func(position int, x float64, rank uint64)) error {
	p = p.settled(false)
	return work(ctx, "reading", p.w.Archive.Len(), func(j *job) error {
		if encoded.IsNumber(p.Type) {
			p.gather(j, ids, func(i int, data []byte) { f(i, floatOf(p.Type, data), rankOf(p.Type, data)) })
		}
		return nil
	})
}

// NumberText returns every digit of the number that [Path.Numbers] finds for an entity.
func (p *Path) NumberText(id archive.ID) string {
	text, _ := p.settled(false).Text(id, 0)
	return text
}

// Sort orders distinct ids by the value at the path. Ties keep their order, and those without a value
// come last. Text goes by its bytes, a prefab by its key, a list by its length, a union by its variant,
// and NaN above every number. If ctx ends first, ids are as they were.
func (p *Path) Sort(ctx context.Context, ids []archive.ID, descending bool) error {
	p = p.settled(false)
	return work(ctx, "sorting", 0, func(j *job) error {
		sorter := radix.Sorter{Keys: make([]uint64, len(ids)), Descending: descending, Pause: j.pause}
		present := p.fillKeys(j, ids, &sorter)
		order := make([]uint64, 0, len(ids))
		for i := range ids {
			if present[i] {
				order = append(order, uint64(i))
			}
		}
		sorter.Sort(order)
		for i, position := range order {
			order[i] = uint64(ids[position])
		}
		for i, id := range ids {
			if !present[i] {
				order = append(order, uint64(id))
			}
		}
		for i, id := range order {
			ids[i] = archive.ID(id)
		}
		return nil
	})
}

// fillKeys reports which of ids have a value.
func (p *Path) fillKeys(j *job, ids []archive.ID, sorter *radix.Sorter) []bool {
	present := make([]bool, len(ids))
	keys := sorter.Keys
	switch {
	case p.Type.Kind == archive.String:
		sorter.Texts = make([][]byte, len(ids))
		p.gather(j, ids, func(i int, data []byte) {
			present[i] = true
			sorter.Texts[i] = textOf(data)
		})
	case isTime(p.Type):
		sorter.Texts = make([][]byte, len(ids))
		instants := make([][12]byte, len(ids))
		p.gather(j, ids, func(i int, data []byte) {
			instants[i] = timeKey(instantOf(data))
			present[i] = true
			sorter.Texts[i] = instants[i][:]
		})
	case p.flat() && p.Type.Kind != archive.Prefab:
		positions := p.w.positions(ids)
		p.blocks(j, false, func(block []archive.ID, ranks []uint64) {
			for row, id := range block {
				if i := int(positions[id.Index()]) - 1; i >= 0 && ids[i] == id {
					present[i] = true
					keys[i] = ranks[row]
				}
			}
		})
	default:
		rank := p.ranker()
		p.gather(j, ids, func(i int, data []byte) {
			present[i] = true
			keys[i] = rank(p.Type, data)
		})
	}
	return present
}

func (p *Path) ranker() func(*archive.Type, []byte) uint64 {
	switch t := p.Type; {
	case t.Kind == archive.Prefab:
		keys := p.w.Archive.Prefabs
		sorted := slices.Sorted(slices.Values(keys))
		ranks := make([]uint64, len(keys)+1)
		for i, key := range keys {
			at, _ := slices.BinarySearch(sorted, key)
			ranks[i+1] = uint64(at + 1)
		}
		return func(t *archive.Type, data []byte) uint64 { return ranks[bitsOf(t, data)] }
	case encoded.IsScalar(t):
		return rankOf
	case nilable(t): // these all start with a count
		return func(_ *archive.Type, data []byte) uint64 { return (&wire.Reader{Data: data}).Uvarint() }
	}
	return func(*archive.Type, []byte) uint64 { return 0 }
}
