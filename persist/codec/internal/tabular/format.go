// Package tabular sees an archive's tables as flat rows under named columns, which is what CSV,
// MessagePack and Parquet tables have in common. A [View] writes that way, and a [Loader] reads.
package tabular

import (
	"iter"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Format holds one table in one file.
type Format interface {
	// Name is the format's name in a manifest, and the ending of its files.
	Name() string
	// WriteTable returns the file.
	WriteTable(v *View) ([]byte, error)
	// ReadTable gives the sink its columns, and then its rows.
	ReadTable(data []byte, s *Sink) error
}

// A Sealed holds a format where a game can pass it around, and nothing more.
type Sealed interface{ open() Format }

type sealed struct{ format Format }

func (s sealed) open() Format { return s.format }

// Seal returns the format sealed.
func Seal(f Format) Sealed { return sealed{f} }

// Open undoes [Seal].
func Open(s Sealed) Format { return s.open() }

// A View is a table that is being written. Its first column is the id.
type View struct {
	Names   []string
	Types   []*archive.Type
	Prefabs []string
	Env     archive.Env

	table  *archive.Table
	leaves [][]leaf // by the table's columns
}

// View returns the view of a table of a.
func (c *Catalog) View(a *archive.Archive, t *archive.Table, env archive.Env) *View {
	v := &View{Names: []string{ID}, Types: []*archive.Type{idType(t.Role)}, Prefabs: a.Prefabs, Env: env, table: t}
	for _, column := range t.Columns {
		leaves := c.layout(column.Schema).leaves
		v.leaves = append(v.leaves, leaves)
		for i, l := range leaves {
			v.Names = append(v.Names, c.name(column.Schema, i))
			v.Types = append(v.Types, l.typ)
		}
	}
	return v
}

// Len returns the number of rows.
func (v *View) Len() int { return len(v.table.IDs) }

// Rows yields the encoded cells of each row, which are valid until the next.
func (v *View) Rows() iter.Seq[[][]byte] {
	return func(yield func([][]byte) bool) {
		cells := make([][]byte, 1, len(v.Types))
		present := []byte{1}
		for row, id := range v.table.IDs {
			cells = append(cells[:0], wire.AppendUint(cells[0][:0], uint64(id), v.Types[0].Size()))
			for i, leaves := range v.leaves {
				r := wire.Reader{Data: v.table.Columns[i].Row(row)}
				for _, l := range leaves {
					if l.tag {
						cells = append(cells, present)
					} else {
						cells = append(cells, encoded.Skip(&r, l.typ))
					}
				}
			}
			if !yield(cells) {
				return
			}
			if row%256 == 255 {
				v.Env.Yield()
			}
		}
	}
}
