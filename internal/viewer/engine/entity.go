package engine

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const maxAncestors = 20

func (c *call) entity(v *view) (result, error) {
	id, err := archive.ParseID(c.Entity)
	if err != nil {
		return nil, err
	}
	r := message.Entity{ID: id.String(), Label: v.label(id), Alive: v.Index().Alive(id)}
	for _, s := range v.Archive.Schemas {
		if !s.Role.OnEntities() {
			continue
		}
		if _, has := v.Cell(id, s); has {
			r.Parts = append(r.Parts, v.part(id, s))
		} else {
			r.Absent = append(r.Absent, v.schema(s))
		}
	}
	slices.SortStableFunc(r.Parts, func(a, b message.Part) int { return strings.Compare(a.Short, b.Short) })
	slices.SortStableFunc(r.Absent, func(a, b message.Schema) int { return strings.Compare(a.Short, b.Short) })
	line, hierarchy := []archive.ID{id}, v.hierarchy()
	for p := v.parent(hierarchy, id); p != 0 && len(line) <= maxAncestors && !slices.Contains(line, p); p = v.parent(hierarchy, p) {
		line = append(line, p)
		r.Ancestors = slices.Insert(r.Ancestors, 0, message.Reference{Entity: p.String(), Label: v.label(p)})
	}
	return r, nil
}

func (c *call) references(v *view) (result, error) {
	id, err := archive.ParseID(c.Entity)
	if err != nil {
		return nil, err
	}
	found, total, err := v.Referrers(c.ctx, id, c.limit())
	r := message.References{Total: total}
	for _, ref := range found {
		entity, label := v.owner(ref.Schema.Role, ref.ID)
		r.References = append(r.References, message.Reference{Entity: entity, Label: label, Field: ref.Path, Relation: ref.Schema.Role == archive.Relation})
	}
	return r, err
}
