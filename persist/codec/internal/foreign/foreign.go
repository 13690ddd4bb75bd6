// Package foreign is what the importers of other engines' saves share. Such a save has names and
// values, and no schemas. An importer reads it twice:
//
//  1. It declares each type with [Import.Declare], and shows the values to [Import.Observe].
//  2. [Import.Match] finds the game's schema for each type, and [Import.Define] infers the others.
//  3. It turns each value into a row with [Import.Encode], and passes that to [Import.Add].
//
// The importer itself knows only its file's layout, and the forms of value that are peculiar to it.
package foreign

import (
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Import builds the archive of one file.
type Import struct {
	Converter
	Env    archive.Env // its limits have their defaults
	Memory *overhead.Budget

	components, resources map[string]*Type

	archive archive.Archive
	builder entities.Builder
	size    *quota.Quota    // of the rows
	cells   []entities.Cell // of the entity that is being read
	rows    []byte          // the memory of cells
}

// NewImport starts on a file. The caller sets the Dialect before it encodes any value.
func NewImport(options *Options, env archive.Env) *Import {
	env.Limits = env.Limits.WithDefaults()
	memory := overhead.New(env.Limits.Bytes)
	im := &Import{
		Env:        env,
		Memory:     memory,
		components: map[string]*Type{},
		resources:  map[string]*Type{},
		builder:    entities.Builder{Memory: memory},
		size:       quota.New(env.Limits, 1),
	}
	im.options = options
	im.limits = env.Limits
	im.prefabs.Memory = memory
	return im
}

// Encode appends a value as a row of its type's schema. Of an inferred relation, it appends only the payload.
func (im *Import) Encode(dst []byte, t *Type, n *token.Node) ([]byte, error) {
	if t.Inferred {
		return t.shape.Append(dst, n), nil
	}
	return im.Convert(dst, t.Target(), n)
}

// idSize is what the ID of a row adds to the size of an archive.
const idSize = 8

// Add copies the row of a resource, or of a component for the next [Import.Spawn].
func (im *Import) Add(t *Type, row []byte) error {
	size := len(row)
	if t.Schema.Role != archive.Component {
		size += idSize // It has a table of its own.
	}
	if err := im.size.Take(int64(size)); err != nil {
		return err
	}
	if t.Resource {
		im.builder.Add(0, entities.Cell{Schema: t.Schema, Row: row})
		return im.Memory.Err()
	}
	start := len(im.rows)
	im.rows = append(im.rows, row...)
	im.cells = append(im.cells, entities.Cell{Schema: t.Schema, Row: im.rows[start:]})
	return nil
}

// Spawn adds an entity with the components that were added since the last one.
func (im *Import) Spawn(id archive.ID) error {
	if err := im.size.Take(idSize); err != nil {
		return err
	}
	im.builder.Spawn(id, im.cells...)
	im.cells = im.cells[:0]
	im.rows = im.rows[:0]
	return im.Memory.Err()
}

// Free adds an entity to those that will be spawned next.
func (im *Import) Free(id archive.ID) { im.builder.Free(id) }

// Finish returns the archive, which is valid.
func (im *Import) Finish() (*archive.Archive, error) {
	a := im.archive
	a.Prefabs = im.prefabs.Prefabs
	if err := im.builder.Finish(&a, im.Env); err != nil {
		return nil, err
	}
	return &a, nil
}
