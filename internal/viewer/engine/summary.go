package engine

import (
	"strconv"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func (v *view) schema(s *archive.Schema) message.Schema {
	return message.Schema{Name: s.Name, Short: v.Name(s), Role: s.Role.String(), Version: s.Version}
}

func (c *call) summary(v *view) (result, error) {
	sum := v.Summary()
	r := message.Summary{
		Game: sum.Game, Version: sum.GameVersion, Tick: v.tick(), Label: sum.Label, Time: sum.Time,
		Scene: v.Archive.Scene, Entities: sum.Entities, Bytes: sum.Bytes,
	}
	for _, t := range v.Archive.Tables {
		if t.Role == archive.Component {
			r.Tables++
		}
	}
	for _, use := range sum.Components {
		s := v.schema(use.Schema)
		s.Type = use.Schema.Type.String()
		s.Count = use.Count
		s.Bytes = use.Bytes
		r.Schemas = append(r.Schemas, s)
	}
	return r, nil
}

var suspectNames = map[inspect.SuspectKind]string{
	inspect.Dangling: "dangling", inspect.NotFinite: "not finite", inspect.MissingPrefab: "missing prefab", inspect.BadRelation: "bad relation",
}

func (c *call) suspects(v *view) (result, error) {
	found, err := v.suspected.get(strconv.Itoa(c.limit()), func() (inspect.Suspects, error) { return v.Suspects(c.ctx, c.limit()) })
	r := message.Suspects{Total: found.Total()}
	for _, s := range found.List {
		entity, label := v.owner(s.Schema.Role, s.ID)
		r.Suspects = append(r.Suspects, message.Suspect{Kind: suspectNames[s.Kind], Entity: entity, Label: label, Field: s.Path, Message: s.Text})
	}
	return r, err
}
