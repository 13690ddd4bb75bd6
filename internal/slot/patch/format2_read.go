package patch

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// applyFormat2 applies what follows the tick and kind of a patch of format 2.
func (p *Player) applyFormat2(r *wire.Reader) {
	a := p.a
	if !p.measured {
		p.size = 0
		for _, t := range a.Tables {
			p.size += p.sizeOf(t)
		}
		p.measured = true
	}
	// Each new ID but a zero, and each new row of variable size, takes a byte of the patch at least.
	newRows := int64(len(r.Data))

	a.Prefabs = replacePrefabs(a.Prefabs, len(a.Prefabs)-r.Int(len(a.Prefabs)), nil)
	p.readPrefabs(r)
	p.readMoves(r)
	for n := r.Count(3); n > 0 && r.Err == nil; n-- {
		if t, length := p.readShape(r); t != nil {
			p.resizeTable(r, t, length, &newRows)
		}
	}
	p.placeMoves(r)
	for len(r.Data) > 0 {
		p.editColumn(r)
	}
	if p.size > int64(p.limits.Bytes) {
		r.Fail(archive.Exceeded("Bytes", p.limits.Bytes))
	}
}

// grow counts bytes that the archive is about to gain or lose, and reports whether it may. Halfway
// through a patch, a row may hold its old value, one that moved there, or its new one, so the whole
// may be three times as large as a state.
func (p *Player) grow(r *wire.Reader, bytes int64) bool {
	limit := int64(p.limits.Bytes)
	p.size += bytes
	if bytes > limit || p.size/3 > limit {
		r.Fail(archive.Exceeded("Bytes", p.limits.Bytes))
	}
	return r.Err == nil
}

func (p *Player) resizeTable(r *wire.Reader, t *archive.Table, length int, newRows *int64) {
	if length > p.limits.Entities && (t.Role.OnEntities() || t.Role == archive.Free) {
		r.Fail(archive.Exceeded("Entities", p.limits.Entities))
		return
	}
	added := int64(length - len(t.IDs))
	if added > 0 {
		*newRows -= added - 1
	}
	for i := range t.Columns {
		if added > 0 && variable(&t.Columns[i]) {
			*newRows -= added
		}
	}
	if *newRows < 0 {
		r.Corrupt("a patch adds more rows to %s than it could fill", t)
	}
	if r.Err != nil || !p.mayHold(r, p.tableMemory) || !p.grow(r, 8*added) {
		return
	}
	t.IDs = resize(&p.meter, t.IDs, length)
	for i := range t.Columns {
		c := &t.Columns[i]
		if variable(c) {
			rows := p.loosen(c)
			p.size -= totalLength(rows[min(length, len(rows)):])
			p.setLoose(c, resize(&p.meter, rows, length))
			continue
		}
		size := c.Schema.Type.Size()
		if !p.grow(r, added*int64(size)) {
			return
		}
		c.Data = resize(&p.meter, c.Data, length*size)
	}
}

// readMoves reads the moves, and sets their values aside.
func (p *Player) readMoves(r *wire.Reader) {
	p.moves = p.moves[:0]
	total := int64(0)
	const moveSize = 64
	n := r.Count(6)
	if !p.mayHold(r, moveSize*int64(n)) {
		return
	}
	for range n {
		from, to := readPlace(r), readPlace(r)
		c := p.columnAt(r, from)
		if c == nil {
			return
		}
		value := p.rowOf(c, from.row)
		total += int64(len(value))
		if total > p.size {
			r.Corrupt("a patch moves more bytes than the world holds")
			return
		}
		p.moves = append(p.moves, move{from, to, value})
		p.spend(4 * itemCost)
	}
	p.cost += 2 * int(total)
	p.values = reserve(&p.meter, p.values[:0], int(total))
	for i := range p.moves {
		start := len(p.values)
		p.values = p.append(p.values, p.moves[i].value)
		p.moves[i].value = p.values[start:]
	}
}

func readPlace(r *wire.Reader) place {
	return place{table: r.Int31(), column: r.Int31(), row: r.Int31()}
}

// columnAt returns the column of a place that a move names. It returns nil after an error.
func (p *Player) columnAt(r *wire.Reader, at place) *archive.Column {
	if r.Err != nil {
		return nil
	}
	if at.table < len(p.a.Tables) {
		t := p.a.Tables[at.table]
		if at.column < len(t.Columns) && at.row < len(t.IDs) {
			return &t.Columns[at.column]
		}
	}
	r.Corrupt("a move names row %d of column %d of table %d, which does not exist", at.row, at.column, at.table)
	return nil
}

func (p *Player) rowOf(c *archive.Column, row int) []byte {
	if rows, ok := p.loose[c]; ok {
		return rows[row]
	}
	return c.Row(row)
}

func (p *Player) placeMoves(r *wire.Reader) {
	for _, m := range p.moves {
		c := p.columnAt(r, m.to)
		if c == nil {
			return
		}
		row := p.resizeRow(r, c, m.to.row, len(m.value))
		if r.Err != nil {
			return
		}
		p.copy(row, m.value)
		p.spend(4 * itemCost)
	}
}

// resizeRow cuts a row to a length or pads it with zeros, and returns it.
func (p *Player) resizeRow(r *wire.Reader, c *archive.Column, row, length int) []byte {
	data := p.rowOf(c, row)
	if len(data) == length {
		return data
	}
	if !variable(c) {
		r.Corrupt("a patch gives a row of %s %d bytes, but each has %d", c.Schema.Name, length, len(data))
		return nil
	}
	if !p.grow(r, int64(length-len(data))) {
		return nil
	}
	data = resize(&p.meter, data, length)
	p.loosen(c)[row] = data
	return data
}

func (p *Player) editColumn(r *wire.Reader) {
	table := r.Int(len(p.a.Tables) - 1)
	if r.Err != nil {
		return
	}
	t := p.a.Tables[table]
	column := r.Int(len(t.Columns)) - 1
	switch {
	case column == IDs:
		data := idBytes(t.IDs)
		p.overwrite(r, data)
		storeIDs(t.IDs, data)
	case byRow(&t.Columns[column]):
		p.editRows(r, &t.Columns[column], len(t.IDs))
	default:
		p.overwrite(r, t.Columns[column].Data)
	}
}

func (p *Player) editRows(r *wire.Reader, c *archive.Column, length int) {
	for row := 0; ; row++ {
		skip, reshaped, ok := readRowHeader(r, length-row)
		if !ok {
			return
		}
		row += skip
		data := p.rowOf(c, row)
		if reshaped {
			data = p.reshapeRow(r, c, row)
		}
		p.overwrite(r, data)
		p.cost += itemCost
	}
}

// reshapeRow gives a row its new length, makes its copies, and returns it.
func (p *Player) reshapeRow(r *wire.Reader, c *archive.Column, row int) []byte {
	data := p.rowOf(c, row)
	length := p.readCopies(r, len(data))
	if length > p.limits.Bytes {
		r.Fail(archive.Exceeded("Bytes", p.limits.Bytes))
	}
	if r.Err != nil {
		return nil
	}
	p.pieces = p.gather(p.pieces[:0], data, p.copies)
	data = p.resizeRow(r, c, row, length)
	if r.Err != nil {
		return nil
	}
	p.scatter(data, p.pieces, p.copies)
	return data
}

// readRowHeader reads the start of the edit of one of the next rows. ok is false at the end of a
// column's edits, and after an error.
func readRowHeader(r *wire.Reader, rows int) (skip int, reshaped, ok bool) {
	header := r.Int(int(min(2*int64(rows), math.MaxInt)))
	if header == 0 {
		return 0, false, false
	}
	return (header - 1) / 2, header%2 == 0, true
}
