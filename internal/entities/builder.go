// Package entities sees an archive entity by entity, and not table by table: a [Builder] makes one
// that way, and an [Index] reads one.
package entities

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/value"
	"github.com/cairn-ecs/cairn/internal/wire"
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
	tables map[string]*archive.Table
	key    []byte
	dense  []Cell
}

// Spawn adds an entity with its components, sparse components and relations, in any order.
func (b *Builder) Spawn(id archive.ID, cells ...Cell) {
	b.dense = b.dense[:0]
	for _, c := range cells {
		if c.Schema.Role == archive.Component {
			b.dense = append(b.dense, c)
		} else {
			b.Add(id, c)
		}
	}
	slices.SortFunc(b.dense, func(x, y Cell) int { return strings.Compare(x.Schema.Name, y.Schema.Name) })
	b.row(archive.Component, id, b.dense...)
}

// Add adds a row to the table of a schema whose role is not Component.
func (b *Builder) Add(id archive.ID, c Cell) { b.row(c.Schema.Role, id, c) }

// Free adds an entity to the allocator's table.
func (b *Builder) Free(id archive.ID) { b.row(archive.Free, id) }

func (b *Builder) row(role archive.Role, id archive.ID, cells ...Cell) {
	b.key = append(b.key[:0], byte(role))
	for _, c := range cells {
		b.key = wire.AppendText(b.key, c.Schema.Name)
	}
	t := b.tables[string(b.key)]
	if t == nil {
		t = &archive.Table{Role: role, Columns: make([]archive.Column, len(cells))}
		for i, c := range cells {
			t.Columns[i].Schema = c.Schema
		}
		if b.tables == nil {
			b.tables = map[string]*archive.Table{}
		}
		b.tables[string(b.key)] = t
	}
	t.IDs = append(t.IDs, id)
	for i, c := range cells {
		t.Columns[i].Append(c.Row)
	}
}

// Finish makes the rows the tables of a, which has their schemas, and calls [Settle].
func (b *Builder) Finish(a *archive.Archive, env archive.Env) error {
	a.Tables = nil
	for _, t := range b.tables {
		a.Tables = append(a.Tables, t)
	}
	return Settle(a, env)
}

// Settle sorts an archive whose entities were added or removed freely, mends its allocator, and
// validates it. An index that is in use leaves the free list. One that is neither in use nor free
// joins it, to be used last, in a generation above that of any reference to it: such references stay
// dead. An archive that is valid does not change.
func Settle(a *archive.Archive, env archive.Env) error {
	a.Sort()
	limit := env.Limits.WithDefaults().Entities
	var free *archive.Table
	top, listed := uint32(0), 0
	for _, t := range a.Tables {
		if t.Role == archive.Free {
			free = t
		} else if t.Role != archive.Component {
			continue
		}
		listed += len(t.IDs)
		for _, id := range t.IDs {
			top = max(top, id.Index())
		}
	}
	if uint64(top) > uint64(limit) {
		return archive.Exceeded("Entities", limit)
	}
	if gaps := int(top) - listed; gaps > maxGaps && gaps/64 > listed {
		return fault.New(fault.ErrLimit, "its %d entities have indices up to %d; number them closer together", listed, top)
	}
	if free == nil {
		free = &archive.Table{Role: archive.Free}
		a.Tables = append(a.Tables, free)
	}
	gaps := mendFree(a, free, top)
	a.Sort()
	if err := a.Validate(env); err != nil {
		return err
	}
	outliveReferences(a, free.IDs[:gaps])
	return nil
}

// maxGaps is how many unused indices even a tiny file may imply, since each takes memory.
const maxGaps = 1 << 20

// mendFree returns how many indices it put at the start of the free list, highest first.
func mendFree(a *archive.Archive, free *archive.Table, top uint32) int {
	used := make([]bool, int(top)+1)
	for _, t := range a.Tables {
		if t.Role == archive.Component {
			for _, id := range t.IDs {
				used[id.Index()] = true
			}
		}
	}
	kept := slices.DeleteFunc(slices.Clone(free.IDs), func(id archive.ID) bool { return used[id.Index()] })
	for _, id := range kept {
		used[id.Index()] = true
	}
	var gaps []archive.ID
	for i := top; i > 0; i-- {
		if !used[i] {
			gaps = append(gaps, archive.NewID(i, 0))
		}
	}
	free.IDs = slices.Concat(gaps, kept)
	return len(gaps)
}

func outliveReferences(a *archive.Archive, gaps []archive.ID) {
	if len(gaps) == 0 {
		return
	}
	visit := value.Remapper{Kind: archive.Entity, To: func(ref uint64) uint64 {
		id := archive.ID(ref)
		i, found := slices.BinarySearchFunc(gaps, id, func(g, id archive.ID) int { return cmp.Compare(id.Index(), g.Index()) })
		if found && gaps[i].Generation() <= id.Generation() {
			gaps[i] = archive.NewID(id.Index(), id.Generation()+1)
		}
		return ref
	}}
	for _, t := range a.Tables {
		for i := range t.Columns {
			visit.Column(&t.Columns[i], len(t.IDs))
		}
	}
}
