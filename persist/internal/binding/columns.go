package binding

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// A ColumnReader reads single types out of a world as encoded rows. References to prefabs keep the world's numbers.
type ColumnReader struct {
	b       *Binding
	encoder govalue.Encoder
	buffer  archive.Column // its memory is never the world's
}

// NewColumnReader returns a reader whose rows stay within the limits.
func (b *Binding) NewColumnReader(limits archive.Limits) *ColumnReader {
	return &ColumnReader{b: b, encoder: govalue.Encoder{Limits: limits.WithDefaults()}}
}

// Read calls visit with all the saved rows of a type, a run at a time. They are good only during the call.
func (r *ColumnReader) Read(bound *Bound, visit func(ids []archive.ID, rows *archive.Column)) error {
	ty := bound.Type
	r.encoder.Round++
	switch ty.Role {
	case storage.Resource:
		return r.read(bound, resourceIDs, ty.Value, visit)
	case storage.Component:
		for _, t := range r.b.World.LiveTables() {
			if t.Transient || len(t.IDs) == 0 || !t.Has(ty) {
				continue
			}
			if err := r.read(bound, archiveIDs(t.IDs), ty.Base(t.ID), visit); err != nil {
				return err
			}
		}
		return nil
	default:
		ty.GatherEdges()
		return r.read(bound, archiveIDs(ty.Set.IDs), ty.Set.Base, visit)
	}
}

// Row returns one value of a type as an encoded row, which is good until the next call.
func (r *ColumnReader) Row(bound *Bound, value raw.Pointer) ([]byte, error) {
	var row []byte
	err := r.read(bound, resourceIDs, value, func(_ []archive.ID, rows *archive.Column) { row = rows.Row(0) })
	return row, err
}

func (r *ColumnReader) read(bound *Bound, ids []archive.ID, base raw.Pointer, visit func([]archive.ID, *archive.Column)) error {
	r.buffer.Schema = bound.Schema
	r.encoder.Memory = 0
	if row, err := r.encoder.Column(&r.buffer, bound.Plan, base, len(ids)); err != nil {
		return govalue.Locate(err, bound.Schema.Name, bound.Schema.Role, ids[row])
	}
	r.b.scrub(&r.buffer, len(ids))
	visit(ids, &r.buffer)
	return nil
}

// Decoded is values of one of the game's types, in an array of their own.
type Decoded struct {
	ty   *storage.Type
	base raw.Pointer
}

// At returns the address of value i.
func (d Decoded) At(i int) raw.Pointer { return d.ty.At(d.base, i) }

// Decode turns valid rows of the game's schema into values. It changes nothing of the world.
func (b *Binding) Decode(bound *Bound, rows *archive.Column, ids []archive.ID, limits archive.Limits) (Decoded, error) {
	decoder := govalue.Decoder{Loading: &govalue.Loading{Limits: limits}}
	if err := decoder.Reserve(bound.memory(len(ids))); err != nil {
		return Decoded{}, govalue.Locate(err, bound.Schema.Name, bound.Schema.Role, 0)
	}
	d := Decoded{bound.Type, bound.Type.Make(len(ids))}
	if bound.Plan.Flat() {
		bound.Plan.Scatter(d.base, rows.Data, len(ids))
		return d, nil
	}
	return d, decoder.Column(bound.Plan, d.base, rows, ids)
}
