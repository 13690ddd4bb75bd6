package binding

import (
	"math"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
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
	return patch.Digest(a, nil), a.Size(), nil
}
