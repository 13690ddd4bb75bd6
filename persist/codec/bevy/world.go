package bevy

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/infer"
)

// A world is a file that is being read. Its tables are read twice, first for their types and ids and
// then for their values, because a tree of values is a hundred times the size of its row.
type world struct {
	*codec
	env       archive.Env
	tables    []*table
	resources []cell
	held      int // nodes in memory

	kinds   map[string]*kind
	rows    map[uint32]*table // by id
	highest uint32
	values  rowcodec.Decoder
}

type table struct {
	name, format string
	data         []byte
	components   []string // as the manifest lists them
}

// A cell is the value of a component or resource.
type cell struct {
	name  string
	value token.Node
}

// A kind is a type in the file.
type kind struct {
	name     string
	resource bool
	shape    infer.Shape
	schema   *archive.Schema
	known    bool // the schema is the game's
}

// A pass reads every table once.
type pass struct {
	*world
	each           func(t *table, id uint32, cells []cell) error
	unpacked, work *quota.Quota
	json           jsontext.Reader
	steps          int
}

// hold counts a node that is about to be made.
func (w *world) hold() error {
	const nodeSize, always = 128, 1024
	if w.held++; w.held > always+w.env.Limits.Bytes/nodeSize {
		return archive.Exceeded("Bytes", w.env.Limits.Bytes)
	}
	return nil
}

// tree is [token.ReadNode] within the limits.
func (w *world) tree(r token.Reader) token.Node { return token.ReadNode(counting{r, w}) }

type counting struct {
	token.Reader
	w *world
}

func (c counting) More() bool {
	if err := c.w.hold(); err != nil {
		c.Fail(c.Pos(), err)
	}
	return c.Reader.More()
}

func (w *world) scan(each func(t *table, id uint32, cells []cell) error) error {
	p := &pass{world: w, each: each, unpacked: quota.New(w.env.Limits, 8), work: quota.New(w.env.Limits, 2)}
	for _, t := range w.tables {
		read := p.readColumns
		switch t.format {
		case "csv":
			read = p.readCSV
		case "parquet":
			read = p.readParquet
		}
		err := p.work.Take(int64(len(t.data))) // many tables can name the same data
		if err == nil {
			err = read(t)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
	}
	return nil
}

func (p *pass) visit(t *table, id *token.Node, cells []cell) error {
	if p.steps++; p.steps%64 == 0 {
		p.env.Yield()
	}
	if id.Kind != token.Number {
		return fault.Corrupt("its id is %s, and must be a number", id.Kind)
	}
	index, err := id.Number.Int(4, false)
	if err == nil {
		err = p.work.Take(int64(len(cells)))
	}
	if err == nil {
		err = p.each(t, uint32(index), cells)
	}
	return err
}

// survey is the first pass over one row.
func (w *world) survey(t *table, id uint32, cells []cell) error {
	if first := w.rows[id]; first != nil {
		return fault.Corrupt("the id %d is also in %s; remove one", id, first.name)
	}
	if int64(id) > min(int64(w.env.Limits.Entities), math.MaxUint32-1) {
		return archive.Exceeded("Entities", w.env.Limits.Entities)
	}
	w.rows[id], w.highest = t, max(w.highest, id)
	return w.note(cells, false)
}

func (w *world) note(cells []cell, resource bool) error {
	for i, c := range cells {
		k := w.kinds[c.name]
		if k == nil {
			k = &kind{name: c.name, resource: resource}
			w.kinds[c.name] = k
		} else if k.resource != resource {
			return fault.Corrupt("%s is both a component and a resource; rename one in the file", c.name)
		}
		k.shape.Add(&cells[i].value)
	}
	return nil
}

// entity returns the ID that one of Bevy's has here. Our indices start at 1, so 0 moves to the end.
func (w *world) entity(id uint32) archive.ID {
	switch {
	case w.rows[id] == nil:
		return 0
	case id == 0:
		return archive.NewID(w.highest+1, 0)
	}
	return archive.NewID(id, 0)
}

func (w *world) build() (*archive.Archive, error) {
	if err := w.scan(w.survey); err != nil {
		return nil, err
	}
	if err := w.note(w.resources, true); err != nil {
		return nil, err
	}
	a, owners := &archive.Archive{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(w.kinds)) {
		k := w.kinds[name]
		if err := w.chooseSchema(k); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if other, taken := owners[k.schema.Name]; taken {
			return nil, fault.New(fault.ErrSchema, "both %s and %s would be %s; tell them apart with bevy.RenameType", other, name, k.schema.Name)
		}
		owners[k.schema.Name], a.Schemas = name, append(a.Schemas, k.schema)
	}
	w.values.Limits = w.env.Limits
	e := encoder{world: w, size: quota.New(w.env.Limits, 1)}
	var b entities.Builder
	err := w.scan(func(_ *table, id uint32, cells []cell) error {
		row, err := e.encode(cells)
		b.Spawn(w.entity(id), row...)
		return err
	})
	if err != nil {
		return nil, err
	}
	resources, err := e.encode(w.resources)
	if err != nil {
		return nil, err
	}
	for _, c := range resources {
		b.Add(0, c)
	}
	a.Prefabs = w.values.Prefabs
	if err := b.Finish(a, w.env); err != nil {
		return nil, err
	}
	return a, nil
}

type encoder struct {
	*world
	size  *quota.Quota
	cells []entities.Cell
	row   []byte
}

// encode returns cells that are valid until the next call.
func (e *encoder) encode(cells []cell) (_ []entities.Cell, err error) {
	e.cells, e.row = e.cells[:0], e.row[:0]
	for i := range cells {
		k, from := e.kinds[cells[i].name], len(e.row)
		if !k.known {
			e.row = k.shape.Append(e.row, &cells[i].value)
		} else if e.row, err = e.appendAs(e.row, k, cells[i].value); err != nil {
			return nil, err
		}
		e.cells = append(e.cells, entities.Cell{Schema: k.schema, Row: e.row[from:]})
	}
	return e.cells, e.size.Take(int64(8 + len(e.row)))
}
