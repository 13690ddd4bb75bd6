package engine

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A forest is the entities that match a query, with their ancestors. Its slices go by entity index,
// and index 0 is the parent of the roots.
type forest struct {
	parents        []uint32
	first, sibling []uint32 // link the children of each entity, by rising index
	children       []uint32 // how many children each entity has
	states         []state
	nested         bool
}

type state uint8

const (
	unseen   state = iota
	climbing       // on the way from a match to its root
	ancestor
	matched
)

func (v *view) newForest(matches []archive.ID, pause func()) *forest {
	n := v.Index().Top() + 1
	hierarchy := v.Hierarchy()
	f := &forest{parents: make([]uint32, n), first: make([]uint32, n), sibling: make([]uint32, n), children: make([]uint32, n), states: make([]state, n)}
	for count, match := range matches {
		for id := match; id != 0 && f.states[id.Index()] == unseen; {
			f.states[id.Index()] = climbing
			parent := hierarchy.Parent(id)
			if f.states[parent.Index()] == climbing {
				break // a cycle, which is shown with this entity as its root
			}
			f.parents[id.Index()] = parent.Index()
			id = parent
		}
		for i := match.Index(); f.states[i] == climbing; i = f.parents[i] {
			f.states[i] = ancestor
		}
		f.states[match.Index()] = matched
		if count%pauseEvery == 0 {
			pause()
		}
	}
	for i := n - 1; i > 0; i-- {
		if parent := f.parents[i]; f.states[i] != unseen {
			f.sibling[i] = f.first[parent]
			f.first[parent] = i
			f.children[parent]++
			f.nested = f.nested || parent != 0
		}
	}
	return f
}

// pauseEvery is how many entities are worked on between two chances to cancel.
const pauseEvery = 1 << 14

// An outline is the lines of a forest that its open branches show.
type outline struct {
	*forest
	lines []outlineLine
}

type outlineLine struct {
	index, depth uint32
	open         bool
}

// newOutline walks without recursion, since a chain of parents may be as long as the world is large.
func newOutline(f *forest, open func(index uint32) bool) *outline {
	o := &outline{forest: f}
	depth := uint32(0)
	i := f.first[0]
	for i != 0 {
		line := outlineLine{i, depth, f.first[i] != 0 && open(i)}
		o.lines = append(o.lines, line)
		if line.open {
			i = f.first[i]
			depth++
			continue
		}
		for i != 0 && f.sibling[i] == 0 {
			i = f.parents[i]
			depth--
		}
		i = f.sibling[i]
	}
	return o
}

func (c *call) tree(v *view) (result, error) {
	matches, err := c.matching(v)
	if err != nil {
		return nil, err
	}
	o, err := v.outlines.get(key(c.Query, c.Toggled), func() (o *outline, err error) {
		toggled := map[uint32]bool{}
		for _, text := range c.Toggled {
			if id, err := archive.ParseID(text); err == nil && v.Index().Alive(id) {
				toggled[id.Index()] = true
			}
		}
		searching := strings.TrimSpace(c.Query) != ""
		err = inspect.Interruptible(c.ctx, "building the tree", func(pause func()) error {
			o = newOutline(v.newForest(matches, pause), func(i uint32) bool { return toggled[i] != searching })
			return nil
		})
		return o, err
	})
	if err != nil {
		return nil, err
	}
	r := message.Tree{Total: len(o.lines), Matches: len(matches), Nested: o.nested, Position: -1}
	if id, err := archive.ParseID(c.Entity); err == nil && v.Index().Alive(id) {
		r.Position = slices.IndexFunc(o.lines, func(line outlineLine) bool { return line.index == id.Index() })
	}
	from, to := c.page(len(o.lines))
	hierarchy := v.Hierarchy().Schema
	for _, line := range o.lines[from:to] {
		id := v.Index().At(line.index)
		var names []string
		for _, cell := range v.Index().Cells(nil, id) {
			if cell.Schema != hierarchy {
				names = append(names, v.Name(cell.Schema))
			}
		}
		r.Branches = append(r.Branches, message.Branch{
			ID: id.String(), Label: v.label(id), Detail: strings.Join(names, ", "),
			Depth: int(line.depth), Children: int(o.children[line.index]), Open: line.open, Match: o.states[line.index] == matched,
		})
	}
	return r, nil
}
