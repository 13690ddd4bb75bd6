package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	maxCommands = 200
	// missingPrefab tags each prefab that the catalogue lacked when the save was written.
	missingPrefab = "cairn.MissingPrefab"
)

func (c *call) resources(v *view) (result, error) {
	type command struct {
		position archive.ID
		schema   *archive.Schema
	}
	var r message.Resources
	var queue []command
	for _, t := range v.Archive.Tables {
		if t.Role == archive.Resource {
			r.Parts = append(r.Parts, v.part(0, t.Columns[0].Schema))
		}
		if t.Role == archive.Command {
			for _, position := range t.IDs {
				queue = append(queue, command{position, t.Columns[0].Schema})
			}
		}
	}
	r.Total = len(r.Parts) + len(queue)
	slices.SortFunc(queue, func(a, b command) int { return cmp.Compare(a.position, b.position) })
	for _, queued := range queue[:min(len(queue), maxCommands)] {
		r.Parts = append(r.Parts, v.part(queued.position, queued.schema))
	}
	return r, nil
}

func (c *call) prefabs(v *view) (result, error) {
	prefabs := make([]message.Prefab, len(v.Archive.Prefabs))
	holders := make([][]*archive.Schema, len(prefabs))
	var holder *archive.Schema // of the column that is being counted
	counter := encoded.Remapper{Kind: archive.Prefab, To: func(ref uint64) uint64 {
		prefabs[ref-1].Uses++
		if !slices.Contains(holders[ref-1], holder) {
			holders[ref-1] = append(holders[ref-1], holder)
		}
		return ref
	}}
	err := inspect.Interruptible(c.ctx, "counting", func(pause func()) error {
		for _, t := range v.Archive.Tables {
			for i := range t.Columns {
				holder = t.Columns[i].Schema
				counter.Column(&t.Columns[i], len(t.IDs))
				pause()
			}
			if t.Role != archive.PrefabState {
				continue
			}
			state := t.Columns[0].Schema
			for _, id := range t.IDs {
				p := &prefabs[id-1]
				if state.Name == missingPrefab {
					p.Missing = true
				} else {
					p.Parts = append(p.Parts, v.part(id, state))
				}
			}
		}
		return nil
	})
	for i, key := range v.Archive.Prefabs {
		prefabs[i].Key = key
		prefabs[i].Query = v.usersOf(key, holders[i])
	}
	slices.SortFunc(prefabs, func(a, b message.Prefab) int { return strings.Compare(a.Key, b.Key) })
	return message.Prefabs{Prefabs: prefabs}, err
}

// usersOf returns a query for the entities that have a prefab in a field of one of the schemas.
func (v *view) usersOf(key string, schemas []*archive.Schema) string {
	var terms []string
	for _, s := range schemas {
		for _, p := range v.Fields(s) {
			if p.Type.Kind == archive.Prefab && s.Role.OnEntities() {
				terms = append(terms, p.String()+" == "+strconv.Quote(key))
			}
		}
	}
	return strings.Join(terms, " || ")
}
