package bevy

import (
	"bytes"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/internal/encoding/tomltext"
)

// A WorldSnapshot lists entities, each with its id and components. A WorldArchSnapshot lists ids, and
// has tables beside them. Either is JSON or TOML:
//
//	{"entities": [{"id": 0, "components": [{"type": "Speed", "value": 1.5}]}]}
//	{"entities": [0], "archetypes": [{"component_types": ["Speed"], "columns": [[1.5]], "entities": [0]}]}

func isSnapshot(data []byte) bool {
	if !isJSON(data) {
		return tomltext.HasLine(data, "[[entities]]", "entities=[") && !tomltext.HasLine(data, "cairn=")
	}
	var entities, archetypes bool
	for key := range jsontext.TopKeys(data) {
		switch key {
		case "entities":
			entities = true
		case "archetypes":
			archetypes = true
		default:
			return false
		}
	}
	// Any program may have a list of entities. Each of bevy_archive's has components.
	text := jsontext.Start(data)
	listed := bytes.Contains(text, []byte(`"components"`)) || !bytes.Contains(text[1:], []byte("{"))
	return entities && (archetypes || listed)
}

func (w *world) openSnapshot(data []byte) error {
	r := w.textReader(data)
	entities, hasTables := -1, false
	for key := range token.Keys(r, "entities", "archetypes") {
		if key == "entities" {
			entities = token.Start(r)
			token.Skip(r)
			continue
		}
		hasTables = true
		for range token.Elements(r) {
			token.Check(r, w.addTable(&table{format: formatJSON, within: r, pos: token.Start(r)}))
			token.Skip(r)
		}
	}
	if entities < 0 {
		token.FailAt(r, 0, `the key "entities" is missing`)
	}
	if err := r.End(); err != nil || hasTables {
		return err
	}
	return w.addTable(&table{format: formatEntities, within: r, pos: entities})
}

func (p *pass) readEntities(t *table) error {
	r := t.within.Fork(t.pos)
	for range token.Elements(r) {
		start := token.Start(r)
		var id token.Node
		var cells []cell
		for key := range token.Keys(r, "id", "components") {
			if key == "id" {
				id = p.trees.Read(r)
			} else {
				cells = p.readComponents(r)
			}
		}
		if err := r.Err(); err != nil {
			return err
		}
		if err := p.visit(t, &id, cells); err != nil {
			return fmt.Errorf("%s: %w", r.Place(start), err)
		}
	}
	return r.Err()
}

func (p *pass) readComponents(r token.Reader) (cells []cell) {
	seen := map[string]bool{}
	for range token.Elements(r) {
		token.Check(r, p.trees.Hold(columnCost))
		start := token.Start(r)
		c := cell{value: token.Node{Kind: token.Null}} // A tag has no value.
		for key := range token.Keys(r, "type", "value") {
			if key == "type" {
				c.name = token.ReadText(r)
			} else {
				c.value = p.trees.Read(r)
			}
		}
		if c.name == "" {
			token.FailAt(r, start, `this component has no "type"`)
		}
		if seen[c.name] {
			token.FailAt(r, start, "the entity has %s twice; remove one", token.Quote(c.name))
		}
		seen[c.name] = true
		cells = append(cells, c)
	}
	return cells
}
