package patch

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A differ writes the edits of tables, and makes them in the shadow as it goes.
type differ struct {
	Editor
	hints Hints
	tally func(*archive.Schema, int)
	moves []move // those into the column at hand and later ones
}

func (d *differ) begin(o Options) {
	d.pause = o.Pause
	d.hints = o.Hints
	d.tally = o.Tally
	d.sum = 0
	d.cost = 0
}

// end lets go of what belongs to the caller, and of memory that this patch had no use for.
func (d *differ) end() {
	d.begin(Options{})
	d.moves = nil
	d.trim()
}

var allRows = []Range{{0, math.MaxInt32}}

// suspects returns the rows of a column that must be compared.
func (d *differ) suspects(table, column int) []Range {
	if d.hints == nil {
		return allRows
	}
	if rows, known := d.hints.Changed(table, column); known {
		return rows
	}
	return allRows
}

// A job is one column to compare, or a table's IDs.
type job struct {
	table, column int
	before, after int // the numbers of rows
	key           uint64
	suspects      []Range
}

func (d *differ) editTable(dst []byte, table int, was, is *archive.Table) []byte {
	key := tableKey(is)
	j := job{table: table, before: len(was.IDs), after: len(is.IDs)}
	d.sum += lengthTerm(j.after, key) - lengthTerm(j.before, key)
	for j.column = IDs; j.column < len(is.Columns); j.column++ {
		j.key = columnKey(key, j.column)
		j.suspects = d.suspects(table, j.column)
		start := len(dst)
		dst = wire.AppendInt(dst, table)
		dst = wire.AppendInt(dst, j.column+1)
		body := len(dst)
		switch {
		case j.column == IDs:
			dst = d.editIDs(dst, &j, was, is)
		case byRow(&is.Columns[j.column]):
			dst = d.editRows(dst, &j, &was.Columns[j.column], &is.Columns[j.column])
		default:
			dst = d.editNarrow(dst, &j, &was.Columns[j.column], &is.Columns[j.column])
		}
		if len(dst) == body {
			dst = dst[:start]
		} else {
			dst = append(dst, 0)
			d.report(is, j.column, len(dst)-start)
		}
		d.spend(4 * itemCost)
	}
	return dst
}

// report passes the size of a column's edits to [Options.Tally].
func (d *differ) report(t *archive.Table, column, bytes int) {
	switch {
	case d.tally == nil:
	case column == IDs:
		d.tally(nil, bytes)
	default:
		d.tally(t.Columns[column].Schema, bytes)
	}
}

func (d *differ) editIDs(dst []byte, j *job, was, is *archive.Table) []byte {
	if j.after < j.before {
		d.subtractTail(idBytes(was.IDs), 8*j.after, j.key)
	}
	was.IDs = resize(&d.meter, was.IDs, j.after)
	data := idBytes(was.IDs)
	dst = d.overwriteSuspects(dst, j, data, idBytes(is.IDs), 8)
	storeIDs(was.IDs, data)
	return dst
}

// editNarrow edits a column that counts as a single string of bytes.
func (d *differ) editNarrow(dst []byte, j *job, was, is *archive.Column) []byte {
	if j.after < j.before {
		d.subtractTail(was.Data, len(is.Data), j.key)
	}
	was.Data = resize(&d.meter, was.Data, len(is.Data))
	return d.overwriteSuspects(dst, j, was.Data, is.Data, is.Schema.Type.Size())
}

// subtractTail takes the bytes from an offset on out of the digest.
func (d *differ) subtractTail(data []byte, from int, key uint64) {
	aligned := from &^ 7
	d.sum -= d.hashFrom(data, aligned, key)
	d.sum += d.hashFrom(data[:from], aligned, key)
}

// overwriteSuspects appends the runs for the rows that may have changed, and for the new ones.
func (d *differ) overwriteSuspects(dst []byte, j *job, was, is []byte, size int) []byte {
	shared := min(j.before, j.after)
	o := overwrite{was: was, is: is, key: j.key}
	for _, r := range j.suspects {
		if r.From < shared {
			dst = d.appendRuns(dst, &o, r.From*size, min(r.To, shared)*size)
		}
	}
	return d.appendRuns(dst, &o, shared*size, len(is))
}

// editRows edits a column row by row.
func (d *differ) editRows(dst []byte, j *job, was, is *archive.Column) []byte {
	shared := min(j.before, j.after)
	d.sum -= d.hashRows(was, shared, j.before, j.key)
	stale := shared // from this row on, the shadow is copied from the new state at the end
	done := 0       // the row after the last that has an edit
	for row := 0; ; row++ {
		moved := d.nextMove(j)
		row = d.nextChanged(j, was, is, row, min(moved, shared))
		if row == j.after {
			break
		}
		var old []byte
		if row < shared {
			old = was.Row(row)
		}
		now := is.Row(row)
		key := derive(j.key, uint64(row))
		start := len(dst)
		if row != moved && len(old) == len(now) {
			dst = d.editInPlace(dst, row-done, old, now, key)
		} else {
			d.sum += d.hashRow(now, variable(is), key) - d.hashRow(old, variable(is), key)
			dst = d.editCopy(dst, row-done, d.base(old, row == moved), now, !variable(is))
			if len(old) == len(now) {
				d.copy(old, now)
			} else if row < stale {
				stale = row
				j.suspects = allRows // what is copied must have been compared
			}
		}
		if len(dst) > start {
			done = row + 1
		}
	}
	d.copyRows(was, is, stale)
	return dst
}

// nextMove returns the next row of the job's column that a value moves to, or the number of rows.
func (d *differ) nextMove(j *job) int {
	if len(d.moves) > 0 && d.moves[0].to.table == j.table && d.moves[0].to.column == j.column {
		return d.moves[0].to.row
	}
	return j.after
}

// base returns what a player has in a row before its edit, and uses up the move if there is one.
func (d *differ) base(old []byte, moved bool) []byte {
	if !moved {
		return old
	}
	value := d.moves[0].value
	d.moves = d.moves[1:]
	return value
}

// nextChanged returns the first suspect row from row up to limit that differs. If there is none, it
// returns the greater of the two.
func (d *differ) nextChanged(j *job, was, is *archive.Column, row, limit int) int {
	for row < limit && len(j.suspects) > 0 {
		r := j.suspects[0]
		from, to := max(r.From, row), min(r.To, limit)
		if from < to {
			if found := d.firstChanged(was, is, from, to); found < to {
				return found
			}
		}
		if r.To > limit {
			break
		}
		j.suspects = j.suspects[1:]
	}
	return max(row, limit)
}

// firstChanged returns the first of some rows that differs, or to. It compares them all at once: a
// valid row shows where it ends, so the same bytes are the same rows.
func (d *differ) firstChanged(was, is *archive.Column, from, to int) int {
	old, now := was.Rows(from, to), is.Rows(from, to)
	equal := d.commonPrefix(old, now)
	if !variable(is) {
		return from + equal/is.Schema.Type.Size()
	}
	if equal == len(now) && equal == len(old) {
		return to
	}
	// Find the row that holds the first byte that differs. It is most often the first row.
	offset := uint32(len(is.Rows(0, from)) + equal)
	if is.Ends[from] > offset {
		return from
	}
	low, high := from, to-1
	for low < high {
		if mid := low + (high-low)/2; is.Ends[mid] > offset {
			high = mid
		} else {
			low = mid + 1
		}
	}
	return low
}

// copyRows replaces the rows of was, from one on, by those of is.
func (d *differ) copyRows(was, is *archive.Column, from int) {
	offset := len(was.Rows(0, from))
	was.Data = d.append(was.Data[:offset], is.Data[len(is.Rows(0, from)):])
	if !variable(is) {
		return
	}
	was.Ends = reserve(&d.meter, was.Ends[:from], len(is.Ends))
	shift := uint32(offset - len(is.Rows(0, from))) // 0, unless a hint hid a row that changed its length
	for _, end := range is.Ends[from:] {
		was.Ends = append(was.Ends, end+shift)
		d.spend(8)
	}
}
