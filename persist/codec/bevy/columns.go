package bevy

import (
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// readColumns reads the formats that hold a table column by column. In JSON its parts have names, and
// in MessagePack they may have only their order.
func (p *pass) readColumns(t *table) error {
	defer func(held int) { p.held = held }(p.held)
	var r token.Reader = msgpackvalue.NewReader(t.data, p.env)
	if t.format == "json" {
		r = jsontext.NewReader(t.data, p.env)
	}
	root, flat := p.tree(r), t.format == "csv.msgpack"
	parts := []string{"component_types", "storage_types", "columns", "entities"}
	if flat {
		parts = []string{"headers", "columns", "row_index"}
	}
	part := func(name string) []token.Node {
		n := root.Get(name)
		if i := slices.Index(parts, name); root.Kind == token.Array && i < len(root.Elems) {
			n = &root.Elems[i]
		}
		if n == nil || n.Kind != token.Array {
			token.FailAt(r, root.Pos, "it has no array %q", name)
			return nil
		}
		return n.Elems
	}
	labels, columns, ids := part(parts[0]), part("columns"), part(parts[len(parts)-1])
	if err := r.End(); err != nil {
		return err
	}
	names, err := columnNames(labels, columns, len(ids))
	if err != nil {
		return err
	}
	h := &header{}
	if flat {
		h, err = newHeader(append(names, "id"), t.components, false)
	} else {
		for i, name := range names {
			h.groups = append(h.groups, &group{name: name, whole: i})
		}
	}
	values := make([]token.Node, len(columns))
	for row := 0; row < len(ids) && err == nil; row++ {
		for i := range columns {
			values[i] = columns[i].Elems[row]
		}
		if err = p.visit(t, &ids[row], h.cells(values)); err != nil {
			err = fmt.Errorf("%s: %w", r.Place(ids[row].Pos), err)
		}
	}
	return err
}

func columnNames(labels, columns []token.Node, rows int) (names []string, err error) {
	if len(labels) != len(columns) {
		return nil, fault.Corrupt("it has %d names for %d columns", len(labels), len(columns))
	}
	seen := map[string]bool{}
	for i, label := range labels {
		switch {
		case label.Kind != token.String || seen[label.Text]:
			return nil, fault.Corrupt("column %d has no name of its own", i+1)
		case columns[i].Kind != token.Array || len(columns[i].Elems) != rows:
			return nil, fault.Corrupt("the column %s does not have a value for each of the %d entities", token.Quote(label.Text), rows)
		}
		seen[label.Text], names = true, append(names, label.Text)
	}
	return names, nil
}
