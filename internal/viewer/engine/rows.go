package engine

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	cellBytes = 200 // of a cell's text
	cellWidth = 34  // the most characters that a column makes room for
)

func (c *call) columns(v *view, l *listing) (paths []*inspect.Path) {
	for _, s := range l.schemas {
		if !slices.Contains(c.Hidden, v.Name(s)) {
			paths = append(paths, v.Fields(s)...)
		}
	}
	return paths
}

func (v *view) field(p *inspect.Path) message.Field {
	group := v.Name(p.Schema)
	f := message.Field{Key: p.String(), Group: group, Name: strings.TrimPrefix(p.String()[len(group):], "."), Numeric: p.Numeric() != nil}
	f.Width = min(utf8.RuneCountInString(f.Name)+2, cellWidth) // with room for the mark of sorting
	return f
}

func (c *call) rows(v *view) (result, error) {
	_, needed := c.page(v.Archive.Len())
	if c.Entity != "" {
		needed = math.MaxInt
	}
	l, err := c.listing(v, needed)
	if err != nil {
		return nil, err
	}
	r := message.Rows{Total: l.total, Position: -1}
	paths := c.columns(v, l)
	if id, err := archive.ParseID(c.Entity); err == nil {
		r.Position = slices.Index(l.ids, id)
	}
	for _, s := range l.schemas {
		r.Groups = append(r.Groups, v.schema(s))
	}
	for _, p := range paths {
		r.Columns = append(r.Columns, v.field(p))
	}
	row := func(id archive.ID) message.Row {
		row := message.Row{ID: id.String()}
		for i, p := range paths {
			if n, ok := p.Get(id); ok {
				cell := v.cell(n, cellBytes)
				cell.Column = i
				cell.Text = strings.ReplaceAll(cell.Text, "\n", "↵")
				row.Cells = append(row.Cells, cell)
				r.Columns[i].Width = max(r.Columns[i].Width, min(width(cell), cellWidth))
			}
		}
		return row
	}
	from, to := c.page(len(l.ids))
	for _, id := range l.ids[from:to] {
		r.Rows = append(r.Rows, row(id))
	}
	// The last rows of each table show how wide the columns of other pages are.
	for _, t := range v.Archive.Tables[:min(len(v.Archive.Tables), 100)] {
		if !t.Role.OnEntities() {
			continue
		}
		for _, id := range t.IDs[max(0, len(t.IDs)-3):] {
			row(id) // which widens the columns
		}
	}
	fitGroups(r.Columns)
	return r, nil
}

func width(c message.Cell) int {
	switch {
	case c.Kind == "dangling":
		return len(c.Text) + len("# (dead)")
	case c.Ref != "":
		return len(c.Text) + len("#")
	}
	return utf8.RuneCountInString(c.Text)
}

// fitGroups widens the last column of each component until the component's name fits above them.
func fitGroups(columns []message.Field) {
	used := 0
	for i := range columns {
		f := &columns[i]
		used += f.Width
		if i+1 == len(columns) || columns[i+1].Group != f.Group {
			f.Width += max(0, utf8.RuneCountInString(f.Group)+1-used)
			used = 0
		}
	}
}

// fields lists what entities can be placed or coloured by, from the commonest components first.
func (c *call) fields(v *view) (result, error) {
	uses := v.Summary().Components
	slices.SortStableFunc(uses, func(a, b inspect.Usage) int { return b.Count - a.Count })
	var r message.Fields
	for _, use := range uses {
		if use.Count == 0 || !use.Schema.Role.OnEntities() {
			continue
		}
		for _, p := range v.Fields(use.Schema) {
			for _, p := range v.spread(p) {
				if t := p.Type; p.Numeric() != nil || inspect.IsLeaf(t) || t.Size() == 0 {
					r.Fields = append(r.Fields, v.field(p))
				}
			}
		}
	}
	return r, nil
}

// spread takes vectors and complex numbers apart.
func (v *view) spread(p *inspect.Path) (paths []*inspect.Path) {
	var suffixes []string
	switch {
	case encoded.IsComplex(p.Type):
		suffixes = []string{".Real", ".Imag"}
	case p.Type.Kind == archive.Array && p.Type.Len <= 4:
		suffixes = []string{"[0]", "[1]", "[2]", "[3]"}[:p.Type.Len]
	default:
		return []*inspect.Path{p}
	}
	for _, suffix := range suffixes {
		if part, err := v.Path(p.String() + suffix); err == nil {
			paths = append(paths, part)
		}
	}
	return paths
}

func (c *call) csv(v *view) (result, error) {
	l, err := c.listing(v, math.MaxInt)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = v.WriteCSV(c.ctx, &file, l.ids, c.columns(v, l))
	c.output = file.Bytes()
	return message.Done{}, err
}
