// Package entitydoc is the layout that JSON and MessagePack saves share: an archive entity by entity,
// in the order of their indices, so that two saves of one world differ only where the world does.
// docs/formats.md describes it.
package entitydoc

import (
	"cmp"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	keyFormat       = "cairn"
	keyGame         = "game"
	keyGameVersion  = "gameVersion"
	keyTick         = "tick"
	keyScene        = "scene"
	keyEnvelope     = "envelope"
	keySchemas      = "schemas"
	keyPrefabs      = "prefabs"
	keyResources    = "resources"
	keyEntities     = "entities"
	keyCommands     = "commands"
	keyPrefabStates = "prefabStates"
	keyAllocator    = "allocator"
	keyOrder        = "order"

	keyID     = "id"
	keyPrefab = "prefab"
)

var (
	uint64Type = encoded.MustParse("uint64")
	int64Type  = encoded.MustParse("int64")
)

type encoder struct {
	w       token.Writer
	a       *archive.Archive
	env     archive.Env
	rows    rowcodec.Encoder
	keys    map[*archive.Schema]string
	index   *entities.Index
	scratch []byte
}

// Write writes a valid archive. quoteLarge is that of [rowcodec.Encoder].
func Write(w token.Writer, a *archive.Archive, env archive.Env, quoteLarge bool) {
	e := newEncoder(w, a, env, quoteLarge)
	e.index = entities.NewIndex(a)
	tables, sets := shuffled(a)
	// There are at most 15 keys, so that a MessagePack save starts with a fixmap.
	writeObject(w, token.Lines, append(e.header(),
		member{keyResources, true, e.resources},
		member{keyEntities, true, e.entities},
		member{keyCommands, len(e.tables(archive.Command)) > 0, e.commands},
		member{keyPrefabStates, len(e.tables(archive.PrefabState)) > 0, e.prefabStates},
		member{keyAllocator, true, e.allocator},
		member{keyOrder, len(tables)+len(sets) > 0, func() { e.order(tables, sets) }},
	)...)
}

// tables returns those of one role, which are adjacent.
func (e *encoder) tables(role archive.Role) []*archive.Table {
	start := func(role archive.Role) int {
		i, _ := slices.BinarySearchFunc(e.a.Tables, role, func(t *archive.Table, r archive.Role) int { return cmp.Compare(t.Role, r) })
		return i
	}
	return e.a.Tables[start(role):start(role+1)]
}

func rowCount(tables []*archive.Table) (n int) {
	for _, t := range tables {
		n += len(t.IDs)
	}
	return n
}

func (e *encoder) integer(t *archive.Type, bits uint64) {
	e.rows.Write(e.w, t, wire.AppendUint(nil, bits, 8))
}

func (e *encoder) id(id archive.ID) {
	e.scratch, _ = id.AppendText(e.scratch[:0])
	e.w.Text(token.View(e.scratch))
}

func (e *encoder) cell(s *archive.Schema, row []byte) {
	e.w.Key(e.keys[s])
	e.rows.Write(e.w, s.Type, row)
}

func (e *encoder) resources() {
	tables := e.tables(archive.Resource)
	e.w.Object(len(tables), token.Lines)
	e.rows.Spread = true
	for _, t := range tables {
		e.cell(t.Columns[0].Schema, t.Columns[0].Row(0))
	}
	e.rows.Spread = false
	e.w.End()
}

func (e *encoder) entities() {
	ids := make([]archive.ID, 0, e.a.Len())
	for i := range e.index.Top() {
		if id := e.index.At(i + 1); id != 0 {
			ids = append(ids, id)
		}
	}
	e.w.Array(len(ids), token.Lines)
	e.shareEntities(ids)
	e.w.End()
}

// A cellWriter is what the values of one schema are written with.
type cellWriter struct {
	key   string
	quick func(row []byte) bool // from [token.RowWriter]; may be nil
}

func (e *encoder) newCellWriter(s *archive.Schema) *cellWriter {
	c := &cellWriter{key: e.keys[s]}
	if w, ok := e.w.(token.RowWriter); ok {
		c.quick = w.RowFunc(c.key, s.Type)
	}
	return c
}

func (e *encoder) entityRun(ids []archive.ID) {
	var cells []entities.Cell
	writers := map[*archive.Schema]*cellWriter{}
	for _, id := range ids {
		cells = e.index.Cells(cells[:0], id)
		e.w.Object(1+len(cells), token.Lines)
		e.w.Key(keyID)
		e.id(id)
		for _, c := range cells {
			w := writers[c.Schema]
			if w == nil {
				w = e.newCellWriter(c.Schema)
				writers[c.Schema] = w
			}
			if w.quick == nil {
				e.w.Key(w.key)
			} else if w.quick(c.Row) {
				continue
			}
			e.rows.Write(e.w, c.Schema.Type, c.Row)
		}
		e.w.End()
	}
}

func (e *encoder) commands() {
	tables := e.tables(archive.Command)
	queue := make([]entities.Cell, rowCount(tables))
	for _, t := range tables {
		for row, position := range t.IDs {
			queue[position] = entities.Cell{Schema: t.Columns[0].Schema, Row: t.Columns[0].Row(row)}
		}
	}
	e.w.Array(len(queue), token.Lines)
	for _, c := range queue {
		e.w.Object(1, token.Inline)
		e.cell(c.Schema, c.Row)
		e.w.End()
	}
	e.w.End()
}

func (e *encoder) prefabStates() {
	tables := e.tables(archive.PrefabState)
	e.w.Array(rowCount(tables), token.Lines)
	for _, t := range tables {
		for row, prefab := range t.IDs {
			e.w.Object(2, token.Inline)
			e.w.Key(keyPrefab)
			e.w.Text(e.a.Prefabs[prefab-1])
			e.cell(t.Columns[0].Schema, t.Columns[0].Row(row))
			e.w.End()
		}
	}
	e.w.End()
}

func (e *encoder) allocator() {
	writeObject(e.w, token.Inline,
		member{"highest", true, func() { e.w.Uint(uint64(e.index.Top())) }},
		member{"free", true, func() {
			tables := e.tables(archive.Free)
			e.w.Array(rowCount(tables), token.Wrapped)
			for _, t := range tables {
				for _, id := range t.IDs {
					e.id(id)
				}
			}
			e.w.End()
		}},
	)
}
