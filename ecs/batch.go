package ecs

import (
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Selection is the entities that a batch changes: any query, or [Entities]. A batch has the same result
// as one call for each entity, but over a query of table components it moves whole tables at once.
type Selection interface{ selection() storage.Selection }

// Entities selects the listed entities.
type Entities []Entity

func (list Entities) selection() storage.Selection {
	return storage.Selection{IDs: raw.Recast[storage.Entity]([]Entity(list))}
}

// SpawnBatch makes n entities, each with its own deep copy of the parts. Then, unless each is nil, it
// loops over them, so that each can give them values of their own with [Component.Set].
func (w *World) SpawnBatch(n int, each func(i int, e Entity), parts ...Part) {
	if n < 0 {
		panic("ecs: SpawnBatch is given a negative number of entities")
	}
	ids := w.s.SpawnBatch(n, rawParts(parts))
	if each != nil {
		w.s.BeginLoop()
		for i, id := range ids {
			each(i, Entity{id})
		}
		w.s.EndLoop()
	}
}

// DespawnBatch despawns the selected entities.
func (w *World) DespawnBatch(s Selection) { w.s.DespawnBatch(s.selection()) }

// SetBatch gives each selected entity its own deep copy of v, adding the component where it is missing.
func (c *Component[T]) SetBatch(s Selection, v T) {
	c.w.SetBatch(c.t, s.selection(), raw.Of(&v))
}

// RemoveBatch takes the component from the selected entities.
func (c *Component[T]) RemoveBatch(s Selection) { c.w.RemoveBatch(c.t, s.selection()) }
