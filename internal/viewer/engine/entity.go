package engine

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// maxAncestors is how many ancestors the page of an entity names.
const maxAncestors = 8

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
	ancestors := v.Hierarchy().Ancestors(id)
	r.Depth = len(ancestors)
	for _, ancestor := range slices.Backward(ancestors[:min(len(ancestors), maxAncestors)]) {
		r.Ancestors = append(r.Ancestors, message.Reference{Entity: ancestor.String(), Label: v.label(ancestor)})
	}
	return r, nil
}

func (c *call) ancestors(v *view) (result, error) {
	id, err := archive.ParseID(c.Entity)
	var r message.Relatives
	for _, ancestor := range v.Hierarchy().Ancestors(id) {
		r.Entities = append(r.Entities, ancestor.String())
	}
	r.Total = len(r.Entities)
	return r, err
}

func (c *call) descendants(v *view) (result, error) {
	id, err := archive.ParseID(c.Entity)
	return message.Relatives{Total: len(v.Hierarchy().Descendants(id))}, err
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
