package entitydoc

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

var topKeys = slices.Concat(headerKeys, []string{keyResources, keyEntities, keyCommands, keyPrefabStates, keyAllocator, keyOrder})

type decoder struct {
	r       token.Reader
	quick   token.RowReader // r, if it is one
	a       *archive.Archive
	env     archive.Env
	memory  *overhead.Budget
	rows    rowcodec.Decoder
	builder entities.Builder
	known   map[string]*known // by key and by name
	order   order

	object  int // counts the objects that hold values, to find a schema that occurs twice in one
	cells   []entities.Cell
	row     []byte // of the cells
	room    int    // how many more bytes of IDs and rows the limit allows
	living  indexSet
	highest uint32
	unnamed []int // the positions of entities without an id
}

func newDecoder(r token.Reader, env archive.Env, memory *overhead.Budget) *decoder {
	env.Limits = env.Limits.WithDefaults()
	quick, _ := r.(token.RowReader)
	return &decoder{
		r: r, quick: quick, a: &archive.Archive{}, env: env, memory: memory, room: env.Limits.Bytes,
		rows:    rowcodec.Decoder{Limits: env.Limits, Memory: memory},
		builder: entities.Builder{Memory: memory},
		known:   map[string]*known{},
		order:   order{},
	}
}

// check fails the reader with err, unless that is nil. It reports whether it is nil.
func (d *decoder) check(err error) bool {
	if err != nil {
		d.r.Fail(d.r.Pos(), err)
	}
	return err == nil
}

// idSize is what the ID of a row adds to the size of an archive.
const idSize = 8

// fits counts bytes that are about to join the archive, and fails if they or the builder exceed the limit.
func (d *decoder) fits(size int) bool {
	if size > d.room {
		return d.check(archive.Exceeded("Bytes", d.env.Limits.Bytes))
	}
	d.room -= size
	return d.check(d.memory.Err())
}

// add gives a cell a row of its own, in the table of its schema.
func (d *decoder) add(id archive.ID, c entities.Cell) {
	if d.fits(idSize + len(c.Row)) {
		d.builder.Add(id, c)
	}
}

// Read reads a document, whose keys may be in any order.
func Read(r token.Reader, env archive.Env) (*archive.Archive, error) {
	d := newDecoder(r, env, overhead.New(env.Limits.WithDefaults().Bytes))
	d.format()
	d.sections()
	d.nameEntities()
	if err := r.Err(); err != nil {
		return nil, err
	}
	d.a.Prefabs = d.rows.Prefabs
	d.builder.Reserve(d.highest)
	if err := d.builder.Finish(d.a, env); err != nil {
		return nil, err
	}
	d.order.apply(d.a, env)
	return d.a, nil
}

func (d *decoder) sections() {
	type postponed struct {
		key string
		pos int
	}
	var later []postponed
	seen := map[string]bool{}
	for key := range token.Keys(d.r, topKeys...) {
		seen[key] = true
		switch {
		case d.header(key):
		case seen[keySchemas] && seen[keyPrefabs] && len(later) == 0:
			d.body(key)
		default:
			d.r.Peek()
			later = append(later, postponed{key, d.r.Pos()})
			token.Skip(d.r)
		}
	}
	if d.r.End() != nil {
		return
	}
	for _, key := range []string{keyFormat, keyEntities} {
		if !seen[key] {
			token.FailAt(d.r, 0, "the key %q is missing", key)
		}
	}
	for _, p := range later {
		d.r.Seek(p.pos)
		d.body(p.key)
	}
}

func (d *decoder) body(key string) {
	switch key {
	case keyResources:
		if !token.TakeNull(d.r) {
			for _, c := range d.values(keyResources, "", nil) {
				d.add(0, c)
			}
		}
	case keyEntities:
		if !token.TakeNull(d.r) && token.Open(d.r, token.Array) && !d.shareEntities() {
			for d.r.More() {
				d.entity(0)
			}
		}
	case keyCommands:
		for i := range token.Elements(d.r) {
			pos := d.r.Pos()
			if cells := d.values(keyCommands, "", nil); len(cells) == 1 {
				d.add(archive.ID(i), cells[0])
			} else {
				token.FailAt(d.r, pos, "a command is an object with one key, which names its type")
			}
		}
	case keyPrefabStates:
		d.prefabStates()
	case keyAllocator:
		d.allocator()
	default:
		d.readOrder()
	}
}

// values reads an object of values by their schemas, and calls read for the one other key that it
// may have. The cells are valid until the next call.
func (d *decoder) values(section, other string, read func()) []entities.Cell {
	d.object++
	d.cells = d.cells[:0]
	d.row = d.row[:0]
	seen := false
	token.Open(d.r, token.Object)
	for {
		key, ok := d.nextKey(!seen && len(d.cells) == 0)
		if !ok {
			return d.cells
		}
		if read != nil && string(key) == other {
			if seen {
				token.Failf(d.r, "the key %q occurs twice; remove one", other)
			}
			seen = true
			read()
		} else if k := d.lookup(key, section); k != nil {
			from := len(d.row)
			d.value(k, key)
			d.cells = append(d.cells, entities.Cell{Schema: k.Schema, Row: d.row[from:]})
		}
	}
}

// nextKey consumes the next key of an object, or else its end.
func (d *decoder) nextKey(first bool) ([]byte, bool) {
	if d.quick != nil && !first {
		if key, ok := d.quick.NextKey(); ok {
			return key, true
		}
	}
	if !d.r.More() {
		return nil, false
	}
	return d.r.Key(), true
}

// value appends the value after a key to d.row.
func (d *decoder) value(k *known, key []byte) {
	if d.quick != nil && !k.sought {
		k.sought = true
		k.quick = d.quick.RowFunc(k.Type)
	}
	if k.quick != nil {
		if row, ok := k.quick(d.row); ok {
			d.row = row
			return
		}
	}
	d.row = d.rows.Read(d.row, d.r, k.Type)
	if d.r.Err() != nil {
		token.Within(d.r.Err(), string(key))
	}
}

func (d *decoder) prefabStates() {
	type state struct {
		prefab archive.ID
		schema *archive.Schema
	}
	seen := map[state]bool{}
	for range token.Elements(d.r) {
		pos, prefab := d.r.Pos(), archive.ID(0)
		cells := d.values(keyPrefabStates, keyPrefab, func() { _, prefab = d.prefab() })
		if prefab == 0 {
			token.FailAt(d.r, pos, "the key %q is missing", keyPrefab)
		}
		for _, c := range cells {
			if seen[state{prefab, c.Schema}] {
				token.FailAt(d.r, pos, "%s occurs twice for this prefab; remove one", c.Schema.Name)
			}
			seen[state{prefab, c.Schema}] = true
			d.memory.Charge(overhead.Key)
			d.add(prefab, c)
		}
	}
}
