package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A view is the world of one moment, with what has been worked out about it.
type view struct {
	*inspect.World
	origin string      // as [save.origin]
	key    string      // of the moment
	edited archive.ID  // the entity of the last edit
	frame  *link.Frame // nil unless it is the world of a running game

	names     []*inspect.Path // where an entity's label may be, the best first
	matches   recent[[]archive.ID]
	layouts   recent[[]*archive.Schema]
	listings  recent[*listing]
	outlines  recent[*outline]
	numbers   recent[*numbers]
	colorings recent[*coloring]
	diffs     recent[*diff]
	suspected recent[inspect.Suspects]
}

func newView(w *inspect.World, origin, key string) *view {
	return &view{World: w, origin: origin, key: key, names: namePaths(w), numbers: recent[*numbers]{most: 3}}
}

func (v *view) tick() string { return strconv.FormatUint(v.Archive.Tick, 10) }

// key joins values into the key of a cache.
func key(values ...any) string { return fmt.Sprintf("%q", values) }

func (c *call) view(m message.Moment) (*view, error) {
	s, err := c.save(m.Save)
	if err != nil {
		return nil, err
	}
	v, err := c.moment(s, m.At)
	if err != nil {
		return nil, err
	}
	if v.frame != nil && len(m.Edits) > 0 {
		return nil, errors.New("the world of a running game is edited in the game, and not as a copy; reload the page")
	}
	// Start from the longest run of edits that is still at hand.
	done := len(m.Edits)
	for ; done > 0; done-- {
		if edited, ok := c.views.find(key(s.origin, v.key, m.Edits[:done])); ok {
			v = edited
			break
		}
	}
	if done == len(m.Edits) {
		return v, nil
	}
	w := v.World
	var id archive.ID
	for _, e := range m.Edits[done:] {
		if w, id, err = apply(w, e); err != nil {
			return nil, err
		}
		if err := c.ctx.Err(); err != nil {
			return nil, err
		}
	}
	v = newView(w, s.origin, v.key)
	v.edited = id
	c.views.add(key(s.origin, v.key, m.Edits), v)
	return v, nil
}

func apply(w *inspect.World, e message.Edit) (*inspect.World, archive.ID, error) {
	if e.Op == "spawn" {
		return w.Spawn()
	}
	id, err := rowID(w, e.Entity)
	if err != nil {
		return nil, 0, err
	}
	switch e.Op {
	case "set":
		w, err = w.Set(id, e.Path, e.Text)
	case "despawn":
		w, err = w.Despawn(id)
	case "despawn-family":
		w, err = w.Despawn(append(w.Hierarchy().Descendants(id), id)...)
	case "add", "remove":
		w, err = addOrRemove(w, id, e)
	default:
		err = fmt.Errorf("there is no edit %q; reload the page", e.Op)
	}
	return w, id, err
}

func addOrRemove(w *inspect.World, id archive.ID, e message.Edit) (*inspect.World, error) {
	s, err := w.Schema(e.Schema)
	if err != nil {
		return nil, err
	}
	if e.Op == "add" {
		return w.Add(id, s)
	}
	return w.Remove(id, s)
}

// edit has nothing left to do: making the view tried the edits.
func (c *call) edit(v *view) (result, error) { return message.Edited{Entity: v.edited.String()}, nil }

// matching returns the entities that the request's query finds. The caller must not change them.
func (c *call) matching(v *view) ([]archive.ID, error) {
	return v.matches.get(c.Query, func() ([]archive.ID, error) {
		ids, err := v.Query(c.ctx, c.Query)
		if len(ids) == 1 && ids[0] == 0 { // a condition on resources holds for every entity
			return v.Query(c.ctx, "")
		}
		return ids, c.placeFault(err)
	})
}

// namePaths guesses what people call an entity: the text of a component or field called Name, or
// else the prefab that a component consists of.
func namePaths(w *inspect.World) []*inspect.Path {
	var components, fields, prefabs []*inspect.Path
	for _, s := range w.Archive.Schemas {
		mayName := s.Type.Holds(archive.String) || s.Type.Holds(archive.Prefab)
		if !s.Role.OnEntities() || !mayName {
			continue
		}
		paths := w.Fields(s)
		for _, p := range paths {
			switch k := p.Type.Kind; {
			case k == archive.String && inspect.EndsIn(s.Name, "name"):
				components = append(components, p)
			case k == archive.String && inspect.EndsIn(p.String(), "name"):
				fields = append(fields, p)
			case k == archive.Prefab && len(paths) == 1:
				prefabs = append(prefabs, p)
			}
		}
	}
	return slices.Concat(components, fields, prefabs)
}

func (v *view) label(id archive.ID) string {
	for _, p := range v.names {
		text, ok := p.Text(id, 60)
		noPrefab := p.Type.Kind == archive.Prefab && text == "none"
		if ok && text != "" && !noPrefab {
			return text
		}
	}
	return ""
}

// owner describes what a row belongs to: an entity and its label, or nothing and a description.
func (v *view) owner(role archive.Role, id archive.ID) (entity, label string) {
	if role.OnEntities() {
		return id.String(), v.label(id)
	}
	return "", v.Subject(role, id)
}
