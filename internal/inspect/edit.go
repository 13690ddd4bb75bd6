package inspect

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// EditText returns the text from which [World.Set] would make the same value again, but for a string
// that is not UTF-8 or the bits of a NaN, which only the value around them gives exactly.
func (w *World) EditText(n Node) string {
	if encoded.IsScalar(n.Type) {
		return strings.ToValidUTF8(w.Text(n, 0), string(utf8.RuneError))
	}
	if isTime(n.Type) {
		if text, exact := appendTime(nil, n.Data); exact {
			return string(text)
		}
	}
	e := jsonvalue.Encoder{Prefabs: w.Archive.Prefabs, BareIntegers: true}
	return string(e.Append(nil, n.Type, n.Data))
}

// Set returns a world in which the value at a path is what text spells: a scalar or a time as [World.Text] shows
// it, and anything else as a JSON save has it. A path that is only a name adds the component or resource
// if it is missing; for a relation, the text may be just the target.
//
// Like every edit, it leaves w as it was and shares all that it does not change. To undo it, keep w.
func (w *World) Set(id archive.ID, path, text string) (*World, error) {
	p, err := w.Path(path)
	if err != nil {
		return nil, err
	}
	if p.many || p.counted != nil {
		return nil, fmt.Errorf("%s is not one value; name an element by its index", p)
	}
	d := w.draft()
	old, _ := p.Get(id)
	data, err := d.parse(p, text, old.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	row, found := w.Cell(id, p.Schema)
	if len(p.steps) > 0 {
		found = found && follow(p.steps, row, func(rest []byte) bool {
			data = slices.Concat(row[:len(row)-len(rest)], data, rest[len(old.Data):])
			return true
		})
		if !found {
			return nil, fmt.Errorf("%s has no %s; set the value that would hold it", w.Subject(p.Schema.Role, id), p)
		}
	}
	// A row that is already wrong in several places can be mended one place at a time.
	if bad := badTimes(p.Schema.Type, data); bad > 0 && (!found || bad > badTimes(p.Schema.Type, row)) {
		return nil, fmt.Errorf("%s: the Nanos of a time must be below 1000000000, or the game refuses the save", p)
	}
	if p.Schema.Role == archive.Relation {
		if data, err = w.orderEdges(p.Schema, data); err != nil {
			return nil, fmt.Errorf("%s: %w", p, err)
		}
	}
	if p.Schema.Name == parentRelation && len(data) == 8 {
		if parent := entities.Edge(data).Target(); parent == id || slices.Contains(w.Hierarchy().Ancestors(parent), id) {
			return nil, fmt.Errorf("%s: with the parent %s, entity %s would be its own ancestor", p, parent, id)
		}
	}
	switch {
	case p.Schema.Role == archive.Relation && data == nil:
		return w.Remove(id, p.Schema)
	case found:
		d.replace(id, p.Schema, data)
		return d.finish()
	}
	return d.add(id, entities.Cell{Schema: p.Schema, Row: data})
}

// parse encodes the value that text spells. old is the value that it replaces, if there is one.
func (d *draft) parse(p *Path, text string, old []byte) ([]byte, error) {
	if p.Type.Kind == archive.String {
		return d.w.parseScalar(p.Type, text)
	}
	text = strings.TrimSpace(text)
	if isTime(p.Type) && !strings.HasPrefix(text, "{") {
		return parseTime(text, old)
	}
	if p.Type.Kind == archive.Pointer && isTime(p.Type.Elem) && !strings.HasPrefix(text, "{") && text != "null" {
		if len(old) > 0 {
			old = old[1:]
		}
		data, err := parseTime(text, old)
		return append([]byte{1}, data...), err
	}
	if encoded.IsScalar(p.Type) && (p.Type.Kind != archive.Prefab || !strings.HasPrefix(text, `"`)) {
		data, err := d.w.parseScalar(p.Type, text)
		if err != nil && p.Type.Kind == archive.Prefab {
			err = fmt.Errorf("%w; put a new key in double quotes", err)
		}
		return data, err
	}
	if target, err := archive.ParseID(strings.TrimPrefix(text, "#")); err == nil && len(p.steps) == 0 && p.Schema.Edge() != nil {
		edge := make([]byte, p.Schema.Edge().MinSize())
		wire.AppendUint(edge[:0], uint64(target), 8)
		return entities.JoinEdges(nil, p.Schema, []entities.Edge{edge}), nil
	}
	var decoder jsonvalue.Decoder
	decoder.Prefabs = slices.Clip(d.a.Prefabs)
	data, err := decoder.Parse(nil, p.Type, []byte(text))
	d.a.Prefabs = decoder.Prefabs
	return data, err
}

// orderEdges makes a relation's row one that a game can load.
func (w *World) orderEdges(s *archive.Schema, row []byte) ([]byte, error) {
	edges := entities.SplitEdges(nil, s, row)
	slices.SortFunc(edges, func(a, b entities.Edge) int { return cmp.Compare(a.Target().Index(), b.Target().Index()) })
	for i, edge := range edges {
		switch target := edge.Target(); {
		case !w.Index().Alive(target):
			return nil, fmt.Errorf("the target of a relation must be alive, and %s is not", target)
		case i > 0 && edges[i-1].Target() == target:
			return nil, fmt.Errorf("there are two edges to %s", target)
		}
	}
	return entities.JoinEdges(nil, s, edges), nil
}

// Add returns a world in which an entity has the zero value of a component. It adds a missing resource,
// too. A relation needs a target, so [World.Set] adds those.
func (w *World) Add(id archive.ID, s *archive.Schema) (*World, error) {
	s, err := w.Schema(s.Name)
	if err != nil {
		return nil, err
	}
	if _, has := w.Cell(id, s); has {
		return nil, fmt.Errorf("%s already has %s", w.Subject(s.Role, id), w.Name(s))
	}
	if s.Role == archive.Relation {
		return nil, fmt.Errorf("%s is a relation, and needs a target; set it to an entity", w.Name(s))
	}
	return w.draft().add(id, entities.Cell{Schema: s, Row: make([]byte, s.Type.MinSize())})
}

// Remove returns a world without one component, relation, resource or prefab state.
func (w *World) Remove(id archive.ID, s *archive.Schema) (*World, error) {
	if _, has := w.Cell(id, s); !has {
		return nil, fmt.Errorf("%s has no %s", w.Subject(s.Role, id), w.Name(s))
	}
	d := w.draft()
	switch s.Role {
	case archive.Command:
		return nil, errors.New("a queued command can be changed, but not removed")
	case archive.Component:
		d.insert(s.Role, id, slices.DeleteFunc(d.takeEntity(id), func(c entities.Cell) bool { return c.Schema.Name == s.Name })...)
	default:
		d.drop(id, s)
	}
	return d.finish()
}

// Spawn returns a world with one more entity, which has no components and the ID that the game would
// have given it.
func (w *World) Spawn() (*World, archive.ID, error) {
	d := w.draft()
	id := archive.NewID(uint32(w.indices()), 0)
	if free := counterpart(w, &archive.Table{Role: archive.Free}); free != nil {
		last := len(free.IDs) - 1
		id = free.IDs[last]
		d.rewrite(free, func(row int, _ [][]byte) bool { return row != last })
	}
	d.insert(archive.Component, id)
	next, err := d.finish()
	return next, id, err
}

// Despawn returns a world without some entities and the edges that lead to them. Other references to
// them stay, and are dead. The entities must be distinct.
func (w *World) Despawn(ids ...archive.ID) (*World, error) {
	dying := map[archive.ID]bool{}
	for _, id := range ids {
		if !w.Index().Alive(id) {
			return nil, notAlive(id)
		}
		dying[id] = true
	}
	dies := func(id archive.ID) bool { return dying[id] }
	d := w.draft()
	for _, t := range w.Archive.Tables {
		if t.Role == archive.Relation {
			mended, _ := entities.MendEdges(t, func(target archive.ID) bool { return !dies(target) }, archive.Env{})
			d.swap(t, mended)
			t = mended
		}
		if t.Role.OnEntities() && slices.ContainsFunc(t.IDs, dies) {
			d.rewrite(t, func(row int, _ [][]byte) bool { return !dies(t.IDs[row]) })
		}
	}
	d.free(ids)
	return d.finish()
}

func notAlive(id archive.ID) error { return fmt.Errorf("entity %s is not alive", id) }
