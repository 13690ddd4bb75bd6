package patch

import (
	"cmp"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Player applies patches of either format to an archive, in place. It checks only that they are well
// formed and within the limits: verify and validate the result. After an error the archive is in no
// defined state, and every later call gives that error again.
type Player struct {
	// Env gives the limits, and the function that is called between steps of long work.
	Env archive.Env

	rowPlayer
	a   *archive.Archive
	err error
	// loose holds, row by row, the columns of variable size in which a row has changed its length.
	// Packing them after each patch would make a replay quadratic.
	loose       map[*archive.Column][][]byte
	looseRows   int   // how many rows loose holds
	tableMemory int64 // of all tables, besides their IDs and rows

	limits   archive.Limits
	size     int64 // of the archive's IDs and rows, if measured
	measured bool
	key      archive.Table
	moves    []move
	values   []byte // of the moves
}

// NewPlayer returns a player that changes a, which is valid, and any bytes that a shares.
func NewPlayer(a *archive.Archive) *Player {
	p := &Player{a: a, loose: map[*archive.Column][][]byte{}}
	for _, t := range a.Tables {
		p.tableMemory += memoryOf(t, len(t.IDs))
	}
	return p
}

// Apply applies one patch, and keeps no reference to it.
func (p *Player) Apply(patch []byte) error {
	if p.err != nil {
		return p.err
	}
	p.pause = p.Env.Pause
	p.limits = p.Env.Limits.WithDefaults()
	p.cost += len(patch)

	r := &wire.Reader{Data: patch}
	p.a.Tick = r.Uvarint()
	kind := r.Uint(1)
	if kind&^(wholeBit|format2Bit) != 0 {
		r.Corrupt("a patch is of the unknown kind %d", kind)
	}
	if kind&wholeBit != 0 {
		p.a.Tables = nil
		p.a.Prefabs = nil
		p.measured = false
		p.tableMemory = 0
		clear(p.loose)
		p.looseRows = 0
	}
	if kind&format2Bit != 0 {
		p.applyFormat2(r)
	} else {
		p.applyFormat1(r)
	}
	p.err = cmp.Or(p.err, r.Err)
	return p.err
}

// Archive returns the archive as the patches so far leave it. The next Apply changes it again.
func (p *Player) Archive() *archive.Archive {
	p.packAll()
	return p.a
}

func (p *Player) packAll() {
	for c, rows := range p.loose {
		p.pack(c, rows)
	}
	clear(p.loose)
	p.looseRows = 0
}

// Verify checks that the archive has the given [Digest]. It reads the whole archive, so a replay calls
// it once, at its end.
func (p *Player) Verify(digest uint64) error {
	a := p.Archive()
	if p.err != nil {
		return p.err
	}
	if got := Digest(a, p.Env.Pause); got != digest {
		return fault.Corrupt("the log leads to a world with the digest %016x, but the world that was saved had %016x", got, digest)
	}
	return nil
}

// loosen returns the rows of a column of variable size, which may then be replaced one by one.
func (p *Player) loosen(c *archive.Column) [][]byte {
	if rows, ok := p.loose[c]; ok {
		return rows
	}
	// A loose row takes 24 bytes, and its value may take one. Near the limit, memory goes before speed.
	if p.looseRows > max(p.limits.Bytes/16, 1<<16) {
		p.packAll()
	}
	rows := make([][]byte, len(c.Ends))
	for i := range rows {
		rows[i] = c.Row(i)
		p.spend(itemCost)
	}
	p.setLoose(c, rows)
	return rows
}

func (p *Player) setLoose(c *archive.Column, rows [][]byte) {
	p.looseRows += len(rows) - len(p.loose[c])
	p.loose[c] = rows
}

func (p *Player) pack(c *archive.Column, rows [][]byte) {
	size := totalLength(rows)
	if size > min(math.MaxUint32, math.MaxInt) {
		p.err = fault.Corrupt("the column %s is larger than a column can be", c.Schema.Name)
		return
	}
	c.Data = make([]byte, 0, size)
	c.Ends = make([]uint32, len(rows))
	for i, row := range rows {
		c.Data = p.append(c.Data, row)
		c.Ends[i] = uint32(len(c.Data))
		p.spend(itemCost)
	}
}

func totalLength(rows [][]byte) (n int64) {
	for _, row := range rows {
		n += int64(len(row))
	}
	return n
}

func (p *Player) readPrefabs(r *wire.Reader) {
	n := r.Count(1)
	if !p.mayHold(r, int64(len(p.a.Prefabs)+n)*overhead.Key) {
		return
	}
	for range n {
		p.a.Prefabs = append(p.a.Prefabs, r.Text())
	}
}

// readShape reads the key of a table and its new number of rows. It creates the table if it is new. It
// drops one that has no rows left, and then returns nil, as it does after an error. The caller must ask
// whether it may hold tableMemory before it adds rows.
func (p *Player) readShape(r *wire.Reader) (t *archive.Table, length int) {
	a := p.a
	p.key.Role = archive.Role(r.Uint(1))
	p.key.Columns = p.key.Columns[:0]
	for range r.Int(len(a.Schemas)) {
		p.key.Columns = append(p.key.Columns, archive.Column{Schema: a.Schemas[r.Int(len(a.Schemas)-1)]})
	}
	length = r.Int31()
	if r.Err != nil {
		return nil, 0
	}
	p.spend(8*itemCost + len(a.Tables))
	at, found := slices.BinarySearchFunc(a.Tables, &p.key, (*archive.Table).Compare)
	p.tableMemory += memoryOf(&p.key, length)
	if found {
		p.tableMemory -= memoryOf(&p.key, len(a.Tables[at].IDs))
	}
	switch {
	case length == 0 && !found:
		r.Corrupt("it drops %s, which does not exist", &p.key)
		return nil, 0
	case length == 0:
		p.drop(at)
		return nil, 0
	case !found:
		a.Tables = slices.Insert(a.Tables, at, emptyTable(&p.key))
	}
	return a.Tables[at], length
}

// memoryOf returns what a table with the given number of rows takes besides their IDs and values.
func memoryOf(t *archive.Table, rows int) int64 {
	if rows == 0 {
		return 0 // It is dropped.
	}
	const endSize = 4
	memory := int64(overhead.Table + overhead.Column*len(t.Columns))
	for i := range t.Columns {
		if variable(&t.Columns[i]) {
			memory += endSize * int64(rows)
		}
	}
	return memory
}

// mayHold fails r unless a reader of a checkpoint could hold that much memory besides its rows.
func (p *Player) mayHold(r *wire.Reader, bytes int64) bool {
	if err := overhead.Check(p.limits.Bytes, bytes); err != nil {
		r.Fail(err)
	}
	return r.Err == nil
}

func (p *Player) drop(table int) {
	t := p.a.Tables[table]
	p.size -= p.sizeOf(t)
	for i := range t.Columns {
		p.looseRows -= len(p.loose[&t.Columns[i]])
		delete(p.loose, &t.Columns[i])
	}
	p.a.Tables = slices.Delete(p.a.Tables, table, table+1)
}

// sizeOf is [archive.Table.Size] for a table that may have loose columns.
func (p *Player) sizeOf(t *archive.Table) int64 {
	size := 8 * int64(len(t.IDs))
	for i := range t.Columns {
		if rows, ok := p.loose[&t.Columns[i]]; ok {
			size += totalLength(rows)
		} else {
			size += int64(len(t.Columns[i].Data))
		}
	}
	return size
}
