package patch

import (
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A rowPlayer applies the edits that an [Editor] writes.
type rowPlayer struct {
	meter
	cost   int     // of the patches so far, as in [Result]
	copies []piece // of the row at hand
	pieces []byte  // the bytes that they read
}

// ApplyEdit appends to dst what an edit from [Editor.Append] makes of old, which dst must not overlap.
// It refuses a malformed edit, and one whose result has more than limit bytes.
func ApplyEdit(dst, old, edit []byte, limit int) ([]byte, error) {
	var p rowPlayer
	r := &wire.Reader{Data: edit}
	length := len(old)
	if len(edit) > 0 {
		_, reshaped, ok := readRowHeader(r, 1)
		if !ok {
			r.Corrupt("an edit starts with 0")
		}
		if reshaped {
			length = p.readCopies(r, len(old))
		}
	}
	if length > limit {
		r.Fail(archive.Exceeded("Bytes", limit))
	}
	if r.Err != nil {
		return dst, r.Err
	}
	start := len(dst)
	dst = append(dst, old[:min(len(old), length)]...)
	dst = resize(&p.meter, dst, start+length)
	row := dst[start:]
	for _, c := range p.copies {
		copy(row[c.to:], old[c.from:c.from+c.length])
	}
	if len(edit) > 0 {
		p.overwrite(r, row)
	}
	if err := r.End(); err != nil {
		return dst[:start], err
	}
	return dst, nil
}

// readCopies reads the new length and the copies of a row that had oldLength bytes.
func (p *rowPlayer) readCopies(r *wire.Reader, oldLength int) (length int) {
	length = r.Int31()
	p.copies = p.copies[:0]
	done := 0
	for n := r.Count(3); n > 0 && r.Err == nil; n-- {
		var c piece
		c.length = r.Int(min(oldLength, length-done))
		c.to = done + r.Int(length-done-c.length)
		c.from = r.Int(oldLength - c.length)
		done = c.to + c.length
		p.copies = append(p.copies, c)
		p.cost += 2*c.length + itemCost
		p.spend(itemCost)
	}
	return length
}

// overwrite reads runs up to their end mark, and writes them into data.
func (p *rowPlayer) overwrite(r *wire.Reader, data []byte) {
	for r.Err == nil {
		var runs int
		r.Data, data, runs = shortRuns(r.Data, data)
		p.cost += runs * itemCost
		p.spend((runs + 1) * 2 * itemCost)

		count := r.Int(len(data))
		if count == 0 {
			return
		}
		skip := r.Int(len(data) - count)
		p.copy(data[skip:], r.Take(count))
		data = data[skip+count:]
		p.cost += itemCost
	}
}

// shortRuns applies runs of up to 16 bytes for as long as they come, but for at most one step of work.
// It leaves anything else, well formed or not, to its caller, and returns what follows the last run in
// the patch and in data. Scattered changes make most of a long log.
func shortRuns(patch, data []byte) (patchRest, dataRest []byte, runs int) {
	const longest = 3 + 16 // a count, a skip of two bytes, and two words
	for ; runs < step/(2*itemCost) && len(patch) >= longest; runs++ {
		count := int(patch[0])
		skip := int(patch[1])
		run := patch[2:]
		if skip >= 0x80 {
			if patch[2] == 0 || patch[2] >= 0x80 {
				break
			}
			skip = skip&0x7f | int(patch[2])<<7
			run = patch[3:]
		}
		if count == 0 || count > 16 || skip+16 > len(data) {
			break
		}
		// Words and a mask, because a call of copy would take longer than all the rest.
		data = data[skip:]
		if count >= 8 {
			setWord(data, 0, word(run, 0))
			setWord(data, count-8, word(run, count-8))
		} else {
			keep := ^uint64(0) << (8 * uint(count))
			setWord(data, 0, word(data, 0)&keep|word(run, 0)&^keep)
		}
		data = data[count:]
		patch = run[count:]
	}
	return patch, data, runs
}
