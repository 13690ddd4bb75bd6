package bevy

import (
	"cmp"
	"math"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// A world is a file that is being read. Its tables are read twice, first for their types and ids and
// then for their values, because a tree of values is a hundred times the size of its row.
type world struct {
	*foreign.Import
	tables    []*table
	resources []cell
	kept      token.Trees // the values of the resources

	rows    map[uint32]*table // by id
	highest uint32
	row     []byte
}

// A table is some of a world's entities.
type table struct {
	name       string // for messages; empty if the table is the whole file
	format     string
	components []string // as a manifest lists them

	data []byte
	// within is not nil if the table is a value in the world's own file, at pos. It then has no data.
	within token.Reader
	pos    int
}

// The formats of tables. A manifest names all but the last.
const (
	formatCSV        = "csv"
	formatJSON       = "json"
	formatMsgPack    = "msgpack"
	formatCSVMsgPack = "csv.msgpack"
	formatParquet    = "parquet"
	formatEntities   = "entities" // the list in a WorldSnapshot
)

// These are the memory of one entry in a world's rows, and of one in its resources with room for their list to grow.
const rowCost, resourceCost = 48, 768

// A cell is the value of a component or resource.
type cell struct {
	name  string
	value token.Node
}

func newWorld(options *foreign.Options, env archive.Env) *world {
	w := &world{Import: foreign.NewImport(options, env), rows: map[uint32]*table{}}
	w.kept.Memory = w.Memory
	w.Dialect = w.convert
	return w
}

func (w *world) addTable(t *table) error {
	w.tables = append(w.tables, t)
	return w.Memory.Take(overhead.Table)
}

// readResource consumes the value of a resource.
func (w *world) readResource(r token.Reader, name string) {
	token.Check(r, w.Memory.Take(resourceCost))
	w.resources = append(w.resources, cell{name, w.kept.Read(r)})
}

// addPackedResource adds a resource that is a MessagePack file of its own.
func (w *world) addPackedResource(name string, data []byte) error {
	r := msgpackvalue.NewReader(data, w.Env)
	w.readResource(r, name)
	return r.End()
}

func (w *world) build() (*archive.Archive, error) {
	if err := w.scan(w.survey); err != nil {
		return nil, err
	}
	if err := w.observe(w.resources, true); err != nil {
		return nil, err
	}
	if err := w.Match(); err != nil {
		return nil, err
	}
	if err := w.Define(); err != nil {
		return nil, err
	}
	if err := w.scan(w.spawn); err != nil {
		return nil, err
	}
	if err := w.add(w.resources, true); err != nil {
		return nil, err
	}
	return w.Finish()
}

// survey is the first pass over one row.
func (w *world) survey(t *table, id uint32, cells []cell) error {
	if first := w.rows[id]; first != nil {
		return fault.Corrupt("the id %d is also in %s; remove one", id, cmp.Or(first.name, "an earlier entity"))
	}
	if id == math.MaxUint32 { // Entity 0 needs the index after the highest.
		return archive.Exceeded("Entities", w.Env.Limits.Entities)
	}
	if err := quota.CheckIndex(&w.Env.Limits, uint64(id)); err != nil {
		return err
	}
	w.Memory.Charge(rowCost)
	w.rows[id] = t
	w.highest = max(w.highest, id)
	return cmp.Or(w.observe(cells, false), w.Memory.Err())
}

func (w *world) observe(cells []cell, resource bool) error {
	for i := range cells {
		t, err := w.Declare(cells[i].name, resource)
		if err != nil {
			return err
		}
		if err := w.Observe(t, &cells[i].value); err != nil {
			return err
		}
	}
	return nil
}

// spawn is the second pass over one row.
func (w *world) spawn(_ *table, id uint32, cells []cell) error {
	if err := w.add(cells, false); err != nil {
		return err
	}
	return w.Spawn(w.entity(id))
}

func (w *world) add(cells []cell, resource bool) error {
	for i := range cells {
		t, err := w.Declare(cells[i].name, resource)
		if err != nil {
			return err
		}
		w.row, err = w.Encode(w.row[:0], t, &cells[i].value)
		if err != nil {
			return foreign.Within(err, t.Name)
		}
		if err := w.Add(t, w.row); err != nil {
			return err
		}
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
