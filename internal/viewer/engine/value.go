package engine

import (
	"fmt"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	valuePage  = 100     // children of a value in one result
	valueBytes = 2000    // of a value's text
	editBytes  = 1 << 20 // of a value that is edited whole
)

func (v *view) cell(n inspect.Node, limit int) message.Cell {
	n = n.Target()
	c := message.Cell{Kind: n.Type.Kind.String(), Text: v.Text(n, limit)}
	switch t := n.Type; {
	case len(t.Members) > 0:
		c.Kind = "enum"
	case t.Kind == archive.Struct && len(t.Fields) == 0:
		c.Kind = "tag"
		c.Text = "✓"
	case n.IsTime():
		c.Kind = "time"
	case t.Kind == archive.Entity:
		if id := archive.ID(wire.Uint(n.Data[:t.Size()])); v.Index().Alive(id) {
			c.Ref = c.Text
		} else if id != 0 {
			c.Kind = "dangling"
		}
	}
	return c
}

// describe makes the tree of a value, with a page of children from offset on, down to depth more
// levels. Below the top, only structs come with their children: the rest start folded.
func (v *view) describe(n inspect.Node, offset, depth int) message.Value {
	limit := cellBytes
	if encoded.IsScalar(n.Type) {
		limit = valueBytes
	}
	cell := v.cell(n, limit)
	r := message.Value{Name: n.Name, Path: n.Path, Type: clipped(n.Type.String()), Text: cell.Text, Kind: cell.Kind, Ref: cell.Ref}
	if cell.Ref != "" {
		id, _ := archive.ParseID(cell.Ref)
		r.Text = v.label(id)
	}
	for _, m := range n.Type.Members {
		r.Options = append(r.Options, m.Name)
	}
	switch n.Type.Kind {
	case archive.Bool:
		r.Options = []string{"true", "false"}
	case archive.Prefab:
		r.Options = v.Archive.Prefabs[:min(len(v.Archive.Prefabs), maxPage)]
	default:
	}
	list := n.Type.Kind == archive.Array || n.Type.Kind == archive.Slice || n.Type.Kind == archive.Map
	if list {
		r.Count = max(0, encoded.Len(&wire.Reader{Data: n.Data}, n.Type))
	}
	position := 0
	for child := range v.Children(n) {
		wanted := depth > 0 && position < offset+valuePage
		if list && !wanted {
			return r // a long list is not walked just to be counted
		}
		if wanted && position >= offset {
			below := 0
			if child.Type.Kind == archive.Struct && !list {
				below = depth - 1
			}
			r.Children = append(r.Children, v.describe(child, 0, below))
		}
		position++
	}
	r.Count = position
	return r
}

func clipped(text string) string {
	if runes := []rune(text); len(runes) > cellBytes {
		return string(runes[:cellBytes]) + "…"
	}
	return text
}

func (v *view) part(id archive.ID, s *archive.Schema) message.Part {
	root, _ := v.Root(id, s)
	return message.Part{Schema: s.Name, Short: v.Name(s), Role: s.Role.String(), Entity: v.rowName(s.Role, id), Value: v.describe(root, 0, 3)}
}

// node finds the value that the request names.
func (c *call) node(v *view) (inspect.Node, error) {
	id, err := rowID(v.World, c.Entity)
	if err != nil {
		return inspect.Node{}, err
	}
	p, err := v.Path(c.Path)
	if err != nil {
		return inspect.Node{}, err
	}
	n, ok := p.Get(id)
	n.Path = c.Path
	if !ok {
		return n, fmt.Errorf("%s has no %s at this moment; go to one at which it has", v.Subject(p.Schema.Role, id), p)
	}
	return n, nil
}

func (c *call) value(v *view) (result, error) {
	n, err := c.node(v)
	if err != nil {
		return nil, err
	}
	return v.describe(n, max(c.Offset, 0), 2), nil
}

func (c *call) literal(v *view) (result, error) {
	n, err := c.node(v)
	if err != nil {
		return nil, err
	}
	if len(n.Data) > editBytes {
		return nil, fmt.Errorf("%s is too large to edit as a whole; unfold it, and edit a part", c.Path)
	}
	if n.Target().IsTime() {
		n = n.Target()
	}
	return message.Literal{Text: v.EditText(n), Lossy: n.Type.Kind == archive.String && !utf8.ValidString(v.Text(n, 0))}, nil
}
