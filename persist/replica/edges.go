package replica

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// edgeRows are the rows of relations as one peer sees them, in the order of a message.
type edgeRows struct {
	rows []edgeRow
	data []byte
	next int // where find goes on
}

type edgeRow struct {
	index    uint32
	kind     int32
	from, to int // in data
}

func (r *edgeRows) reset() {
	r.rows = r.rows[:0]
	r.data = r.data[:0]
	r.next = 0
}

// add keeps and returns the row of a cell without its edges to the unseen. It returns nil if no edge is left.
func (r *edgeRows) add(index uint32, c *cell, relation *archive.Schema, sights []sight) []byte {
	count := 0
	for target := range exchange.Edges(relation, c.row) {
		if sights[target.Index()] != unseen {
			count++
		}
	}
	if count == 0 {
		return nil
	}
	from := len(r.data)
	if relation.Type.Kind == archive.Slice {
		r.data = wire.AppendLen(r.data, count, relation.Type.EntrySize())
	}
	for target, edge := range exchange.Edges(relation, c.row) {
		if sights[target.Index()] != unseen {
			r.data = append(r.data, edge...)
		}
	}
	r.rows = append(r.rows, edgeRow{index, c.kind, from, len(r.data)})
	return r.data[from:]
}

// find returns a row, or nil. Its calls must come in the order of the rows.
func (r *edgeRows) find(index uint32, kind int32) []byte {
	for ; r.next < len(r.rows); r.next++ {
		row := r.rows[r.next]
		if row.index == index && row.kind == kind {
			return r.data[row.from:row.to]
		}
		if row.index > index || row.index == index && row.kind > kind {
			break
		}
	}
	return nil
}
