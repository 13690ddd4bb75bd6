package tabular

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Loader makes an archive of tables that may have been edited. It takes them in the order of [Rank].
type Loader struct {
	Env    archive.Env
	Values jsonvalue.Decoder // which also keeps the prefab keys
	Size   *quota.Quota      // of the rows
	Memory *overhead.Budget  // of all else that grows with the tables
	// Unpacked is for what a format decompresses. It is a multiple of the limit because Parquet
	// widens a byte to four, and adds levels.
	Unpacked *quota.Quota

	a       *archive.Archive
	catalog *Catalog
	used    map[*archive.Schema]bool
	builder entities.Builder

	saved, highest uint32 // the highest index when the save was written, and now
	living, free   origins
	attached       attachments
	fresh          [][]entities.Cell // entities that asked for an id
	commands       []command
}

// These are the costs, for [Loader].Memory, of what is held until the archive is finished.
const (
	sinkCost     = 512
	columnCost   = 192
	heldCellCost = 128 // a cell of a new entity or of a command, without its row
)

// An origin is the row that an ID came from.
type origin struct {
	sink *Sink
	at   int
	id   archive.ID
}

// twice returns the error for a second row like this one. The origin is zero if it was not kept.
func (o origin) twice(what string) error {
	if o.sink == nil {
		return fault.Corrupt("%s is also in an earlier row", what)
	}
	place := o.sink.Place(o.at)
	if name, _ := o.sink.Locate(); name != "" {
		place = name + ", " + place
	}
	return fault.Corrupt("%s is also at %s", what, place)
}

// origins is keyed by index. It is paged so that one high index costs little.
type origins map[uint32]*[64]origin

func (m origins) get(index uint32) origin {
	if page := m[index/64]; page != nil {
		return page[index%64]
	}
	return origin{}
}

func (m origins) slot(index uint32) *origin {
	page := m[index/64]
	if page == nil {
		page = new([64]origin)
		m[index/64] = page
	}
	return &page[index%64]
}

type command struct {
	number archive.ID
	cell   entities.Cell
}

// NewLoader returns a loader of the tables of a, whose allocator had handed out indices up to highest.
func NewLoader(a *archive.Archive, highest uint32, env archive.Env, memory *overhead.Budget) *Loader {
	env.Limits = env.Limits.WithDefaults()
	l := &Loader{
		Env: env, Memory: memory, builder: entities.Builder{Memory: memory},
		Size: quota.New(env.Limits, 1), Unpacked: quota.New(env.Limits, 8),
		a: a, catalog: NewCatalog(a.Schemas, env.Schemas, memory), used: map[*archive.Schema]bool{},
		saved: highest, highest: highest, living: origins{}, free: origins{}, attached: newAttachments(memory),
	}
	l.Values.Prefabs = a.Prefabs
	l.Values.Limits = env.Limits
	l.Values.Memory = memory
	for _, s := range a.Schemas {
		l.used[s] = true
	}
	return l
}

// Rank orders tables, so that it is known which entities live before anything is attached to them.
func Rank(role archive.Role) int {
	if role == archive.Component || role == archive.Free {
		return 0
	}
	return 1
}

// Read adds one table.
func (l *Loader) Read(f Format, data []byte, from Source) error {
	if err := l.Memory.Take(sinkCost); err != nil {
		return err
	}
	err := f.ReadTable(data, &Sink{Loader: l, Source: from, bySchema: map[*archive.Schema]*component{}})
	if err == nil {
		return nil
	}
	if name, _ := from.Locate(); name != "" {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

// add files the row that the sink has put together.
func (s *Sink) add() error {
	here := origin{s, s.id.At, 0}
	switch {
	case s.id.State == Filled:
		here.id = archive.ID(wire.Uint(s.id.Value))
	case s.id.State == Null && s.Role == archive.Component:
		s.fresh = append(s.fresh, s.keepCells())
		return nil
	case s.id.State == Null && s.Role == archive.Command:
		s.queue(math.MaxUint64)
		return nil
	case s.Role == archive.Component || s.Role == archive.Command:
		return fault.Corrupt("it is empty; write new for the next unused one")
	case s.Role != archive.Resource:
		return fault.Corrupt("this row must say what it belongs to")
	}
	switch s.Role {
	case archive.Component, archive.Free:
		return s.allocate(here)
	case archive.Sparse, archive.Relation:
		if alive, err := s.alive(here.id); !alive {
			return err
		}
	case archive.Resource:
		if here.id != 0 {
			return fault.Corrupt("a resource has one row, whose id is 0")
		}
	case archive.PrefabState:
		if here.id == 0 {
			return fault.Corrupt("this row must name its prefab")
		}
	case archive.Command:
		if len(s.cells) > 1 {
			return fault.Corrupt("a row holds one command, and this one has %d", len(s.cells))
		}
		s.queue(here.id)
		return s.attach(nil, here)
	}
	for _, c := range s.cells {
		if err := s.attach(c.Schema, here); err != nil {
			return err
		}
		s.builder.Add(here.id, c)
	}
	return nil
}

// keepCells returns a copy of the current row, for an entity or a command whose id is not yet known.
func (s *Sink) keepCells() []entities.Cell {
	s.Memory.Charge(heldCellCost * max(len(s.cells), 1))
	cells := slices.Clone(s.cells)
	for i := range cells {
		cells[i].Row = slices.Clone(cells[i].Row)
	}
	return cells
}

func (s *Sink) queue(number archive.ID) {
	for _, c := range s.keepCells() {
		s.commands = append(s.commands, command{number, c})
	}
}

func (s *Sink) allocate(here origin) error {
	index, set := here.id.Index(), s.living
	if s.Role == archive.Free {
		set = s.free
	}
	if index == 0 {
		return fault.Corrupt("the indices of entities start at 1")
	}
	if err := quota.CheckIndex(&s.Env.Limits, uint64(index)); err != nil {
		return err
	}
	slot := set.slot(index)
	if slot.sink != nil {
		return fmt.Errorf("%w; remove one, or write new for the next unused id", slot.twice(fmt.Sprint("the index ", index)))
	}
	*slot = here
	s.highest = max(s.highest, index)
	if s.Role == archive.Free {
		s.builder.Free(here.id)
		return nil
	}
	for _, c := range s.cells {
		if c.Schema.Role != archive.Component {
			s.attached.add(c.Schema, here)
		}
	}
	s.builder.Spawn(here.id, s.cells...)
	return nil
}

// alive gives false and no error for an entity whose own row was removed, and takes its others along.
func (l *Loader) alive(id archive.ID) (bool, error) {
	index := id.Index()
	switch owner := l.living.get(index); {
	case owner.sink != nil && owner.id == id:
		return true, nil
	case owner.sink != nil:
		return false, fault.Corrupt("there is no entity %s; the nearest is %s", id, owner.id)
	case index == 0 || index > l.saved || l.free.get(index).sink != nil:
		return false, fault.Corrupt("there is no entity %s; give it a row in a component table, or remove this row", id)
	}
	return false, nil
}

func (l *Loader) attach(schema *archive.Schema, here origin) error {
	first, twice := l.attached.add(schema, here)
	switch {
	case !twice:
		return nil
	case schema == nil:
		return first.twice("this place in the queue")
	}
	return first.twice("its " + schema.Name)
}

// Finish returns the archive, which is valid.
func (l *Loader) Finish() (*archive.Archive, error) {
	if uint64(l.highest)+uint64(len(l.fresh)) > min(uint64(l.Env.Limits.Entities), math.MaxUint32) {
		return nil, archive.Exceeded("Entities", l.Env.Limits.Entities)
	}
	for _, cells := range l.fresh {
		l.highest++
		l.builder.Spawn(archive.NewID(l.highest, 0), cells...)
		if err := l.Memory.Err(); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(l.commands, func(a, b command) int { return cmp.Compare(a.number, b.number) })
	for i, c := range l.commands {
		l.builder.Add(archive.ID(i), c.cell)
	}
	l.a.Prefabs = l.Values.Prefabs
	l.a.Schemas = nil
	for s := range l.used {
		l.a.Schemas = append(l.a.Schemas, s)
	}
	l.builder.Reserve(l.highest)
	if err := l.builder.Finish(l.a, l.Env); err != nil {
		return nil, err
	}
	return l.a, nil
}
