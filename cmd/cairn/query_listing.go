//go:build !js

package main

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A listing prints the matches of a query.
type listing struct {
	*console
	w         *inspect.World
	ids       []archive.ID // the one ID 0 stands for the resources
	mentioned []*archive.Schema
	chosen    []*inspect.Path // nil leaves the choice to the listing
}

const (
	cellLimit  = 48   // bytes of a value, in a column that was not asked for
	sampleRows = 1000 // decide the widths of a table
	pipeWidth  = 160  // for a table that goes to no terminal
)

// columns returns a group of columns for each chosen path, or else for each schema that the matches have,
// those that the query names first.
func (l *listing) columns() (groups [][]*inspect.Path) {
	for _, p := range l.chosen {
		groups = append(groups, p.Fields())
	}
	if groups != nil {
		return groups
	}
	present := l.w.Present(l.ids)
	for _, s := range l.mentioned {
		if slices.Contains(present, s) || s.Role == archive.Resource {
			groups = append(groups, l.w.Fields(s))
		}
	}
	for _, s := range present {
		if !slices.Contains(l.mentioned, s) {
			groups = append(groups, l.w.Fields(s))
		}
	}
	return groups
}

func (l *listing) appendID(dst []byte, id archive.ID) []byte {
	if id == 0 {
		return append(dst, "resource"...)
	}
	dst, _ = id.AppendText(dst)
	return dst
}

func (l *listing) appendCell(dst []byte, p *inspect.Path, id archive.ID) []byte {
	limit := cellLimit
	if l.chosen != nil {
		limit = 0
	}
	switch text, ok := p.AppendText(dst, id, limit); {
	case !ok:
		return append(dst, '-')
	case p.Type.Kind == archive.Struct && len(p.Type.Fields) == 0 && !p.Many():
		return append(dst, "yes"...)
	case len(text) == len(dst):
		return append(dst, `""`...)
	default:
		return text
	}
}

// fit returns the columns of a table, and the names of the components for which there is no room.
func (l *listing) fit(sample []archive.ID) (paths []*inspect.Path, hidden []string, tooWide bool) {
	room := cmp.Or(l.width, pipeWidth) - len(slices.MaxFunc(sample, byTextLength).String())
	for _, group := range l.columns() {
		need := 0
		for _, p := range group {
			widest := displayWidth(plain(p.String()))
			for _, id := range sample {
				widest = max(widest, displayWidth(plain(string(l.appendCell(nil, p, id)))))
			}
			need += 2 + widest
		}
		if s := group[0].Schema; need <= room || paths == nil || l.chosen != nil || slices.Contains(l.mentioned, s) {
			paths = append(paths, group...)
			room -= need
		} else {
			hidden = append(hidden, l.w.Name(s))
		}
	}
	const most = 8
	if len(hidden) > most {
		hidden = append(hidden[:most], "and "+grouped(len(hidden)-most)+" more")
	}
	return paths, hidden, room < 0
}

func byTextLength(a, b archive.ID) int { return len(a.String()) - len(b.String()) }

func (l *listing) table() (hidden []string, err error) {
	if len(l.ids) == 0 {
		return nil, nil
	}
	sample := l.ids[:min(len(l.ids), sampleRows)]
	paths, hidden, tooWide := l.fit(sample)
	// A script gets a table however many entities match, and however wide it is.
	if l.ids[0] == 0 || l.width > 0 && (tooWide || len(l.ids) == 1) {
		return nil, l.records()
	}
	g := grid{right: []bool{true}}
	head := []string{"id"}
	for _, p := range paths {
		numeric := p.Numeric() != nil && !p.Many()
		g.right = append(g.right, numeric)
		head = append(head, p.String())
	}
	g.add(head...)
	for _, id := range sample {
		row := []string{string(l.appendID(nil, id))}
		for _, p := range paths {
			row = append(row, string(l.appendCell(nil, p, id)))
		}
		g.add(row...)
	}
	g.widths[0] = max(g.widths[0], len(l.ids[len(l.ids)-1].String()))
	g.print(l.out)
	var text []byte
	return hidden, l.each(l.ids[len(sample):], func(id archive.ID) {
		text = l.appendID(text[:0], id)
		g.cell(0, text)
		for i, p := range paths {
			text = l.appendCell(text[:0], p, id)
			g.cell(i+1, text)
		}
		g.endRow(l.out)
	})
}

// records prints each match with a line for each field, which leaves room for them all.
func (l *listing) records() error {
	paths := slices.Concat(l.columns()...)
	limit := 2000
	if l.chosen != nil {
		limit = 0
	}
	var g grid
	return l.each(l.ids, func(id archive.ID) {
		if id != l.ids[0] {
			l.line("")
		}
		if id != 0 {
			g.add("id", id.String())
		}
		for _, p := range paths {
			if text, ok := p.Text(id, limit); ok {
				g.add(p.String(), cmp.Or(text, `""`))
			}
		}
		g.print(l.out)
	})
}

func (l *listing) each(ids []archive.ID, f func(archive.ID)) error {
	for i, id := range ids {
		if i%4096 == 4095 {
			l.meter.show("writing", i, len(ids))
			if l.ctx.Err() != nil {
				return l.ctx.Err()
			}
		}
		f(id)
	}
	return nil
}

// lines prints a JSON object for each match. Values have the form that a JSON save gives them.
func (l *listing) lines() error {
	values := jsonvalue.Encoder{Prefabs: l.w.Archive.Prefabs}
	keys := map[string][]byte{}
	var line []byte
	key := func(name string) {
		if keys[name] == nil {
			quoted, _ := json.Marshal(name) // a string always has a form
			keys[name] = append(quoted, ": "...)
		}
		if line[len(line)-1] != '{' {
			line = append(line, ", "...)
		}
		line = append(line, keys[name]...)
	}
	var cells []entities.Cell
	return l.each(l.ids, func(id archive.ID) {
		line = append(line[:0], '{')
		group := "resources"
		if id != 0 {
			key("id")
			line = append(l.appendID(append(line, '"'), id), '"')
			group = "components"
		}
		for _, p := range l.chosen {
			if _, has := l.w.Cell(id, p.Schema); has {
				if nodes := p.All(id); p.Many() || len(nodes) > 0 {
					key(p.String())
					line = appendValues(line, &values, nodes, p.Many())
				}
			}
		}
		if l.chosen == nil {
			key(group)
			line = append(line, '{')
			cells = l.cells(cells[:0], id)
			for _, c := range cells {
				key(c.Schema.Name)
				line = values.Append(line, c.Schema.Type, c.Row)
			}
			line = append(line, '}')
		}
		line = append(plainJSON(line), "}\n"...)
		_, _ = l.out.Write(line) // an error sticks, and ends the command
	})
}

func (l *listing) cells(dst []entities.Cell, id archive.ID) []entities.Cell {
	if id != 0 {
		return l.w.Index().Cells(dst, id)
	}
	for _, s := range l.mentioned {
		if row, ok := l.w.Cell(0, s); ok {
			dst = append(dst, entities.Cell{Schema: s, Row: row})
		}
	}
	return dst
}

func appendValues(dst []byte, values *jsonvalue.Encoder, nodes []inspect.Node, list bool) []byte {
	if !list {
		return values.Append(dst, nodes[0].Type, nodes[0].Data)
	}
	dst = append(dst, '[')
	for i, n := range nodes {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = values.Append(dst, n.Type, n.Data)
	}
	return append(dst, ']')
}
