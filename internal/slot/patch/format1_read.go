package patch

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// applyFormat1 applies what follows the tick and kind of a patch of format 1. Such a patch holds
// every byte that it adds, so its own length bounds the memory that it takes.
func (p *Player) applyFormat1(r *wire.Reader) {
	p.readPrefabs(r)
	for len(r.Data) > 0 {
		if t, length := p.readShape(r); t != nil {
			p.replaceRows(r, t, length)
		}
	}
	p.measured = false
}

func (p *Player) replaceRows(r *wire.Reader, t *archive.Table, length int) {
	before := len(t.IDs)
	shared := min(before, length)
	for from, to := run(r, 0, shared); from < to; from, to = run(r, to, shared) {
		wire.ReadWords(t.IDs[from:to], take(r, to-from, 8))
	}
	added := take(r, length-shared, 8)
	if r.Err != nil || !p.mayHold(r, p.tableMemory) {
		return
	}
	t.IDs = slices.Grow(t.IDs[:shared], length-shared)[:length]
	wire.ReadWords(t.IDs[shared:], added)
	for i := 0; i < len(t.Columns) && r.Err == nil; i++ {
		rest := len(r.Data)
		if c := &t.Columns[i]; variable(c) {
			p.replaceVariable(r, c, before, length)
		} else {
			replaceFixed(r, c, shared, length)
		}
		p.spend(rest - len(r.Data))
	}
}

func replaceFixed(r *wire.Reader, c *archive.Column, shared, length int) {
	size := c.Schema.Type.Size()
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

func (p *Player) replaceVariable(r *wire.Reader, c *archive.Column, before, length int) {
	shared := min(before, length)
	from, to := run(r, 0, shared)
	if from == to && before == length {
		return
	}
	rows := p.loosen(c)
	for ; from < to; from, to = run(r, to, shared) {
		for i := from; i < to; i++ {
			rows[i] = append(rows[i][:0], r.Bytes()...)
		}
	}
	rows = rows[:shared]
	for len(rows) < length && r.Err == nil {
		rows = append(rows, slices.Clone(r.Bytes()))
	}
	p.setLoose(c, rows)
}

// singleRows applies runs of one row for as long as they come, and leaves anything else, well formed or
// not, to run. Scattered changes make most of a long log, and this takes a third of the time.
func singleRows(column, patch []byte, done, size int) (rest []byte, next int) {
	for size > 0 && len(patch) > size+2 && patch[0] == 1 {
		skip := int(patch[1])
		row := patch[2:]
		if skip >= 0x80 {
			if patch[2]-1 >= 0x7f {
				break
			}
			skip = skip&0x7f | int(patch[2])<<7
			row = patch[3:]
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
		patch = row[size:]
		done += skip + 1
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
