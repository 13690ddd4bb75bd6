package patch

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Player applies patches to an archive, in place. It checks only that they are well formed:
// validate the result. After an error the archive is in no defined state.
type Player struct {
	a *archive.Archive
	// loose holds, row by row, the columns of variable size that were patched. Packing them after
	// each patch would make a replay quadratic.
	loose map[*archive.Column][][]byte
	key   archive.Table
}

// NewPlayer returns a player that changes a, and any bytes that a shares.
func NewPlayer(a *archive.Archive) *Player {
	return &Player{a: a, loose: map[*archive.Column][][]byte{}}
}

// Archive returns the archive as the patches so far leave it. The next Apply changes it again.
func (p *Player) Archive() *archive.Archive {
	for c, rows := range p.loose {
		size := 0
		for _, row := range rows {
			size += len(row)
		}
		c.Data, c.Ends = make([]byte, 0, size), make([]uint32, 0, len(rows))
		for _, row := range rows {
			c.Append(row)
		}
	}
	clear(p.loose)
	return p.a
}

// MinSize is the length of a patch that changes only the tick.
const MinSize = 3

// Tick returns the tick to which a patch leads.
func Tick(patch []byte) uint64 { return (&wire.Reader{Data: patch}).Uvarint() }

// Apply applies one patch, whose bytes must not change until the next call of Archive.
func (p *Player) Apply(patch []byte) error {
	r, a := &wire.Reader{Data: patch}, p.a
	a.Tick = r.Uvarint()
	if whole := r.Bool(); whole {
		a.Tables, a.Prefabs = nil, nil
		clear(p.loose)
	}
	for range r.Count(1) {
		a.Prefabs = append(a.Prefabs, r.Text())
	}
	for len(r.Data) > 0 {
		p.key.Role, p.key.Columns = archive.Role(r.Uint(1)), p.key.Columns[:0]
		for range r.Int(len(a.Schemas)) {
			p.key.Columns = append(p.key.Columns, archive.Column{Schema: a.Schemas[r.Int(len(a.Schemas)-1)]})
		}
		length := r.Int31()
		at, found := slices.BinarySearchFunc(a.Tables, &p.key, (*archive.Table).Compare)
		switch {
		case r.Err != nil:
		case length == 0 && !found:
			r.Corrupt("it drops %s, which does not exist", &p.key)
		case length == 0:
			for i := range a.Tables[at].Columns {
				delete(p.loose, &a.Tables[at].Columns[i])
			}
			a.Tables = slices.Delete(a.Tables, at, at+1)
		default:
			if !found {
				a.Tables = slices.Insert(a.Tables, at, p.key.Clone())
			}
			p.table(r, a.Tables[at], length)
		}
	}
	return r.Err
}

func (p *Player) table(r *wire.Reader, t *archive.Table, length int) {
	before := len(t.IDs)
	shared := min(before, length)
	for from, to := run(r, 0, shared); from < to; from, to = run(r, to, shared) {
		wire.ReadWords(t.IDs[from:to], take(r, to-from, 8))
	}
	added := take(r, length-shared, 8)
	if r.Err != nil {
		return
	}
	t.IDs = slices.Grow(t.IDs[:shared], length-shared)[:length]
	wire.ReadWords(t.IDs[shared:], added)
	for i := 0; i < len(t.Columns) && r.Err == nil; i++ {
		c := &t.Columns[i]
		size := c.Schema.Type.Size()
		if size < 0 {
			p.variable(r, c, before, length)
			continue
		}
		for done := 0; ; {
			r.Data, done = singleRows(c.Data[:shared*size], r.Data, done, size)
			from, to := run(r, done, shared)
			if from == to {
				break
			}
			copy(c.Data[from*size:], take(r, to-from, size))
			done = to
		}
		c.Data = append(c.Data[:shared*size], take(r, length-shared, size)...)
	}
}

func (p *Player) variable(r *wire.Reader, c *archive.Column, before, length int) {
	shared := min(before, length)
	from, to := run(r, 0, shared)
	if from == to && before == length {
		return
	}
	rows, ok := p.loose[c]
	if !ok {
		rows = make([][]byte, before)
		for i := range rows {
			rows[i] = c.Row(i)
		}
	}
	for ; from < to; from, to = run(r, to, shared) {
		for i := from; i < to; i++ {
			rows[i] = r.Bytes()
		}
	}
	for rows = rows[:shared]; len(rows) < length && r.Err == nil; {
		rows = append(rows, r.Bytes())
	}
	p.loose[c] = rows
}

// singleRows applies runs of one row for as long as they come, and leaves anything else, well formed or
// not, to run. Scattered changes make most of a long log, and this takes a third of the time.
func singleRows(column, patch []byte, done, size int) (rest []byte, next int) {
	for size > 0 && len(patch) > size+2 && patch[0] == 1 {
		skip, row := int(patch[1]), patch[2:]
		if skip >= 0x80 {
			if patch[2]-1 >= 0x7f {
				break
			}
			skip, row = skip&0x7f|int(patch[2])<<7, patch[3:]
		}
		at := int64(done+skip) * int64(size)
		if at >= int64(len(column)) {
			break
		}
		if size == 16 {
			*(*[16]byte)(column[at:]) = [16]byte(row)
		} else {
			copy(column[at:], row[:size])
		}
		patch, done = row[size:], done+skip+1
	}
	return patch, done
}

// run reads the bounds of the next run, which lies between done and length. It is empty at the end.
func run(r *wire.Reader, done, length int) (from, to int) {
	count := r.Int(length - done)
	if count == 0 {
		return 0, 0
	}
	from = done + r.Int(length-done-count)
	return from, from + count
}

func take(r *wire.Reader, rows, size int) []byte {
	if int64(rows)*int64(size) > int64(len(r.Data)) {
		r.Corrupt("%d rows run past the end of a patch", rows)
		return nil
	}
	return r.Take(rows * size)
}
