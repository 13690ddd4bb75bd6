// Package entities sees an archive entity by entity, and not table by table: a [Builder] makes one
// that way, and an [Index] reads one.
package entities

import (
	"slices"
	"sort"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Cell is one encoded value.
type Cell struct {
	Schema *archive.Schema
	Row    []byte
}

// A Builder fills the tables of an archive. Rows keep the order in which they are added, and are
// copied. The zero value is ready for use.
type Builder struct {
	// Memory, if not nil, is charged for what tables take besides their IDs and rows. Whoever sets it
	// must check its Err after each entity.
	Memory *overhead.Budget

	roots   [archive.Free + 1]path
	tables  []*archive.Table
	dense   []Cell
	highest uint32
}

// A path leads to a table by the schemas of its columns.
type path struct {
	table *archive.Table
	// Most paths lead on in only a few ways, and a short search is quicker than a map.
	few  [4]branch
	more map[*archive.Schema]*path
}

type branch struct {
	schema *archive.Schema
	next   *path
}

// These are the costs, for [Builder].Memory, of a path with its map, and of the end of a row whose size varies.
const pathCost, rowEndCost = 256, 8

func (p *path) step(s *archive.Schema, memory *overhead.Budget) *path {
	for i := range p.few {
		b := &p.few[i]
		if b.schema == nil {
			memory.Charge(pathCost)
			*b = branch{s, &path{}}
		}
		if b.schema == s {
			return b.next
		}
	}
	if p.more == nil {
		p.more = map[*archive.Schema]*path{}
	}
	if p.more[s] == nil {
		memory.Charge(pathCost)
		p.more[s] = &path{}
	}
	return p.more[s]
}

// existing returns the table that has exactly the schemas of the cells in their order, or nil.
func (p *path) existing(cells []Cell) *archive.Table {
	for _, c := range cells {
		i := 0
		for i < len(p.few) && p.few[i].schema != c.Schema {
			i++
		}
		if i < len(p.few) {
			p = p.few[i].next
		} else {
			p = p.more[c.Schema]
		}
		if p == nil {
			return nil
		}
	}
	return p.table
}

// Spawn adds an entity with its components, sparse components and relations, in any order.
func (b *Builder) Spawn(id archive.ID, cells ...Cell) {
	// Cells usually come in the order of a table that exists, and then need no sorting.
	if t := b.roots[archive.Component].existing(cells); t != nil {
		b.appendRow(t, id, cells)
		return
	}
	b.dense = b.dense[:0]
	for _, c := range cells {
		if c.Schema.Role == archive.Component {
			b.dense = append(b.dense, c)
		} else {
			b.Add(id, c)
		}
	}
	// slices.SortFunc would add a copy of the whole sort to every wasm game. The check spares most entities an allocation.
	if !slices.IsSortedFunc(b.dense, func(x, y Cell) int { return strings.Compare(x.Schema.Name, y.Schema.Name) }) {
		sort.Slice(b.dense, func(i, j int) bool { return b.dense[i].Schema.Name < b.dense[j].Schema.Name })
	}
	b.row(archive.Component, id, b.dense...)
}

// Add adds a row to the table of a schema whose role is not Component.
func (b *Builder) Add(id archive.ID, c Cell) { b.row(c.Schema.Role, id, c) }

// Free adds an entity to the allocator's table.
func (b *Builder) Free(id archive.ID) { b.row(archive.Free, id) }

// Reserve says that the indices up to highest have been handed out. Those that are neither spawned
// nor free then count as removed, so that references to them stay dead.
func (b *Builder) Reserve(highest uint32) { b.highest = max(b.highest, highest) }

func (b *Builder) row(role archive.Role, id archive.ID, cells ...Cell) {
	p := &b.roots[role]
	for _, c := range cells {
		p = p.step(c.Schema, b.Memory)
	}
	t := p.table
	if t == nil {
		b.Memory.Charge(overhead.Table + overhead.Column*len(cells))
		t = &archive.Table{Role: role, Columns: make([]archive.Column, len(cells))}
		for i, c := range cells {
			t.Columns[i].Schema = c.Schema
		}
		p.table = t
		b.tables = append(b.tables, t)
	}
	b.appendRow(t, id, cells)
}

func (b *Builder) appendRow(t *archive.Table, id archive.ID, cells []Cell) {
	if n := len(t.IDs); n == cap(t.IDs) {
		// Append alone would grow large tables by a quarter, and copy them five times over.
		t.IDs = slices.Grow(t.IDs, n)
		for i := range t.Columns {
			t.Columns[i].Data = slices.Grow(t.Columns[i].Data, len(t.Columns[i].Data))
		}
	}
	t.IDs = append(t.IDs, id)
	for i, c := range cells {
		if c.Schema.Type.Size() < 0 {
			b.Memory.Charge(rowEndCost)
		}
		t.Columns[i].Append(c.Row)
	}
}

// Absorb adds the rows of another builder, which must not be used again, after its own.
func (b *Builder) Absorb(other *Builder) {
	for _, from := range other.tables {
		p := &b.roots[from.Role]
		for _, c := range from.Columns {
			p = p.step(c.Schema, b.Memory)
		}
		t := p.table
		if t == nil {
			p.table = from
			b.tables = append(b.tables, from)
			continue
		}
		t.IDs = append(t.IDs, from.IDs...)
		for i := range t.Columns {
			c, more := &t.Columns[i], &from.Columns[i]
			for _, end := range more.Ends {
				c.Ends = append(c.Ends, uint32(len(c.Data))+end)
			}
			c.Data = append(c.Data, more.Data...)
		}
	}
}

// Tables returns the tables so far. Unlike [Builder.Finish], it neither sorts, mends nor checks them.
func (b *Builder) Tables() []*archive.Table { return b.tables }

// Finish makes the rows the tables of a, which has their schemas, and does what [settle] does.
func (b *Builder) Finish(a *archive.Archive, env archive.Env) error {
	a.Tables = slices.Clone(b.tables)
	return settle(a, env, b.highest)
}
