package inspect

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A ChangeKind says on which sides of a comparison a thing is.
type ChangeKind string

// The kinds of change.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
)

// A Change is one difference between two worlds.
type Change struct {
	Kind     ChangeKind
	Subject  string     // "world", "schema", or what [World.Subject] returns
	ID       archive.ID // the entity, if the subject is one
	Path     string     // empty for an entity that was added or removed; its components follow
	Old, New string     // as [World.Literal] shows them
}

// A differ walks two worlds side by side.
type differ struct {
	a, b    *World
	job     *job
	yield   func(Change) bool
	stopped bool
	emitted int
	subject Change
	// samePrefabs means that equal prefab references have equal keys.
	samePrefabs bool
	reshaped    bool // entities or components came or went, which explains any change of order
}

// Diff yields what differs between two worlds, field by field, until yield returns false: the world's
// own facts, schemas, resources, prefab state, commands, and entities by rising index. Envelopes are no
// part of a world. It yields nothing only if a game would go on the same way from both.
func Diff(ctx context.Context, a, b *World, yield func(Change) bool) error {
	return work(ctx, "comparing", 0, func(j *job) error {
		shared := min(len(a.Archive.Prefabs), len(b.Archive.Prefabs))
		d := &differ{a: a, b: b, job: j, yield: yield, samePrefabs: slices.Equal(a.Archive.Prefabs[:shared], b.Archive.Prefabs[:shared])}
		d.facts()
		for _, role := range []archive.Role{archive.Resource, archive.PrefabState, archive.Command} {
			d.unattached(role)
		}
		d.entities()
		d.order()
		return nil
	})
}

func (d *differ) emit(kind ChangeKind, path, before, after string) {
	c := d.subject
	c.Kind = kind
	c.Path = path
	c.Old = before
	c.New = after
	d.emitted++
	d.stopped = d.stopped || !d.yield(c)
}

func (d *differ) fact(path, before, after string) {
	switch {
	case before == after:
	case before == "":
		d.emit(Added, path, "", after)
	case after == "":
		d.emit(Removed, path, before, "")
	default:
		d.emit(Changed, path, before, after)
	}
}

func (d *differ) facts() {
	a, b := d.a.Archive, d.b.Archive
	d.subject = Change{Subject: "world"}
	d.fact("game", strconv.Quote(a.Game), strconv.Quote(b.Game))
	d.fact("version", strconv.Itoa(a.GameVersion), strconv.Itoa(b.GameVersion))
	d.fact("tick", decimal(a.Tick), decimal(b.Tick))
	d.fact("scene", strconv.FormatBool(a.Scene), strconv.FormatBool(b.Scene))
	d.subject = Change{Subject: "schema"}
	definition := func(s *archive.Schema) string {
		if s == nil {
			return ""
		}
		return s.Role.String() + " v" + strconv.Itoa(s.Version) + " " + s.Type.String()
	}
	for _, s := range a.Schemas {
		if other := b.Schema(s.Name); other == nil || !s.Equal(other) {
			d.fact(s.Name, definition(s), definition(other))
		}
	}
	for _, s := range b.Schemas {
		if a.Schema(s.Name) == nil {
			d.fact(s.Name, "", definition(s))
		}
	}
}

// unattached compares the rows that belong to no entity. They are matched by subject, since prefab
// references may differ between the worlds.
func (d *differ) unattached(role archive.Role) {
	sides := map[string]*[2][]entities.Cell{}
	for side, w := range []*World{d.a, d.b} {
		for _, t := range w.Archive.Tables {
			if t.Role != role {
				continue
			}
			for row := range t.IDs {
				subject := w.Subject(role, t.IDs[row])
				c := &t.Columns[0]
				if sides[subject] == nil {
					sides[subject] = new([2][]entities.Cell)
				}
				sides[subject][side] = append(sides[subject][side], entities.Cell{Schema: c.Schema, Row: c.Row(row)})
			}
		}
	}
	for _, subject := range slices.Sorted(maps.Keys(sides)) {
		d.subject = Change{Subject: subject}
		d.cells(sides[subject][0], sides[subject][1])
	}
}

func counterpart(w *World, t *archive.Table) *archive.Table {
	if i, found := slices.BinarySearchFunc(w.Archive.Tables, t, (*archive.Table).Compare); found {
		return w.Archive.Tables[i]
	}
	return nil
}

// touched marks the entities that are not plainly the same: in the same row, with the same bytes.
func (d *differ) touched(indices int) (marks set, some bool) {
	marks = newSet(indices)
	for side, pair := range [][2]*World{{d.a, d.b}, {d.b, d.a}} {
		for _, t := range pair[0].Archive.Tables {
			if !t.Role.OnEntities() {
				continue
			}
			u := counterpart(pair[1], t)
			alike := u != nil && slices.EqualFunc(t.Columns, u.Columns, func(x, y archive.Column) bool { return d.alike(x.Schema, y.Schema) })
			if alike && slices.Equal(t.IDs, u.IDs) && (side == 1 || slices.EqualFunc(t.Columns, u.Columns, equalColumns)) {
				continue
			}
			for row, id := range t.IDs {
				same := alike && row < len(u.IDs) && u.IDs[row] == id
				for i := 0; same && side == 0 && i < len(t.Columns); i++ {
					same = bytes.Equal(t.Columns[i].Row(row), u.Columns[i].Row(row))
				}
				d.job.rows(1)
				if !same {
					marks.add(id)
					some = true
				}
			}
		}
	}
	return marks, some
}

func equalColumns(x, y archive.Column) bool {
	return bytes.Equal(x.Data, y.Data) && slices.Equal(x.Ends, y.Ends)
}

// alike reports whether equal bytes are equal values.
func (d *differ) alike(x, y *archive.Schema) bool {
	return x.Equal(y) && (d.samePrefabs || !x.Type.Holds(archive.Prefab))
}

func (d *differ) entities() {
	indices := max(d.a.indices(), d.b.indices())
	marks, some := d.touched(indices)
	var before, after []entities.Cell
	for i := 1; some && i < indices && !d.stopped; i++ {
		if !marks.has(archive.ID(i)) {
			continue
		}
		d.job.rows(1)
		x := d.a.Index().At(uint32(i))
		y := d.b.Index().At(uint32(i))
		before = d.a.Index().Cells(before[:0], x)
		after = d.b.Index().Cells(after[:0], y)
		d.subject = (Change{Subject: x.String(), ID: x})
		if x == y {
			d.cells(before, after)
			continue
		}
		d.reshaped = true
		if x != 0 {
			d.emit(Removed, "", "", "")
			d.cells(before, nil)
		}
		d.subject = (Change{Subject: y.String(), ID: y})
		if y != 0 {
			d.emit(Added, "", "", "")
			d.cells(nil, after)
		}
	}
}

func (d *differ) cells(before, after []entities.Cell) {
	named := func(cells []entities.Cell, name string) int {
		return slices.IndexFunc(cells, func(c entities.Cell) bool { return c.Schema.Name == name })
	}
	for _, x := range before {
		old := d.a.root(x.Schema, x.Row)
		if i := named(after, x.Schema.Name); i >= 0 {
			d.values(old, d.b.root(after[i].Schema, after[i].Row), d.alike(x.Schema, after[i].Schema))
		} else {
			d.reshaped = d.reshaped || d.subject.ID != 0
			d.removed(old)
		}
	}
	for _, y := range after {
		if named(before, y.Schema.Name) < 0 {
			d.reshaped = d.reshaped || d.subject.ID != 0
			d.added(d.b.root(y.Schema, y.Row))
		}
	}
}

// order reports what no field shows, and a game still sees: the order of its loops, and its next IDs.
func (d *differ) order() {
	if d.reshaped {
		return
	}
	d.subject = Change{Subject: "world"}
	for _, t := range d.a.Archive.Tables {
		if u := counterpart(d.b, t); u != nil && (t.Role == archive.Component || t.Role == archive.Sparse) {
			d.sequence("order of "+t.String(), t.IDs, u.IDs)
		}
	}
	var next [2][]archive.ID
	for side, w := range []*World{d.a, d.b} {
		if t := counterpart(w, &archive.Table{Role: archive.Free}); t != nil {
			next[side] = slices.Clone(t.IDs)
			slices.Reverse(next[side])
		}
	}
	d.sequence("next entities", next[0], next[1])
}

// sequence shows two lists of IDs from where they part.
func (d *differ) sequence(path string, x, y []archive.ID) {
	from := 0
	for from < min(len(x), len(y)) && x[from] == y[from] {
		from++
	}
	show := func(ids []archive.ID) string {
		text := "["
		if from > 0 {
			text += "… "
		}
		for i, id := range ids[from:] {
			if i > 0 {
				text += " "
			}
			if i == 4 {
				return text + "…]"
			}
			text += id.String()
		}
		return text + "]"
	}
	d.fact(path, show(x), show(y))
}
