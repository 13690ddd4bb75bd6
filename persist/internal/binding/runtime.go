package binding

import (
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// unknownData is a copy of a binding's unknown types and their carried tables.
type unknownData struct {
	types   []*Bound
	carried []*archive.Table
}

// IsUnknown implements [storage.Unknown].
func (*unknownData) IsUnknown() {}

// Unknown implements [storage.Binding].
func (b *Binding) Unknown() storage.Unknown {
	if len(b.unknown) == 0 {
		return nil
	}
	return &unknownData{slices.Clone(b.unknown), cloneTables(b.carried)}
}

// SetUnknown implements [storage.Binding].
func (b *Binding) SetUnknown(unknown storage.Unknown) {
	data, _ := unknown.(*unknownData)
	if data == nil && len(b.unknown) == 0 {
		return
	}
	b.unknown = nil
	b.carried = nil
	b.view.all = nil
	if data != nil {
		b.unknown = slices.Clone(data.types)
		b.carried = cloneTables(data.carried)
	}
}

func cloneTables(tables []*archive.Table) []*archive.Table {
	var clones []*archive.Table
	for _, t := range tables {
		clones = append(clones, t.Clone())
	}
	return clones
}

// unlimited leaves it to a slot's options how large a world may be.
var unlimited = archive.Limits{Bytes: math.MaxInt, Entities: math.MaxInt}

// Digest implements [storage.Binding].
func (b *Binding) Digest() (digest uint64, size int, err error) {
	if err := b.compile(); err != nil {
		return 0, 0, err
	}
	a, _, err := b.start(unlimited)
	if err != nil {
		return 0, 0, err
	}
	return hashArchive(a), a.Size(), nil
}

// hashArchive hashes the tick, the prefab keys and the tables. Recordings hold its results, so it must never change.
func hashArchive(a *archive.Archive) uint64 {
	outline := wire.AppendUint(make([]byte, 0, 1024), a.Tick, 8)
	outline = wire.AppendInt(outline, len(a.Prefabs))
	for _, key := range a.Prefabs {
		outline = wire.AppendText(outline, key)
	}
	for _, t := range a.Tables {
		ids := wire.WordBytes(t.IDs)
		if !wire.LittleEndian {
			ids = wire.AppendWords(nil, t.IDs)
		}
		outline = append(outline, byte(t.Role))
		outline = wire.AppendUint(outline, xxhash.Sum64(ids), 8)
		outline = wire.AppendInt(outline, len(t.Columns))
		for _, c := range t.Columns {
			outline = wire.AppendText(outline, c.Schema.Name)
			outline = wire.AppendUint(outline, xxhash.Sum64(c.Data), 8)
		}
	}
	return xxhash.Sum64(outline)
}
