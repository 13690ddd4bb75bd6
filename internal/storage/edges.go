package storage

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Rule says what becomes of a source when its target dies.
type Rule uint8

// The rules.
const (
	KeepSource Rule = iota
	DespawnSource
	DespawnOrphan // if it has no other target
)

// Edges is what a relation has beyond its rows.
//
// Invariant: every edge joins two living entities and is in the reverse index, and no row is empty.
type Edges struct {
	Layout          // of one edge, whose first field is the target
	Payload uintptr // the offset of the payload in an edge
	Many    bool    // a row is a slice of edges, and not one
	Acyclic bool    // only without Many
	Rule    Rule

	sources  [2][][]Entity     // by the kind and slot of the target; each sorted by index
	outgoing sortedLists       // of the rows, if Many
	incoming sortedLists       // of sources
	count    int               // of edges
	expected map[Entity]Entity // if Acyclic: the targets that queued changes will leave sources with
	awaited  map[Entity]bool   // every entity that has been a value of expected
	scratch  raw.Pointer       // one edge, which is zero but for its target
}

var entityLayout = raw.LayoutOf[Entity]()

func (x *Edges) init() {
	x.scratch = x.Make(1)
	x.outgoing.layout = &x.Layout
	x.incoming.layout = &entityLayout
}

// From returns the edges of a source.
func (t *Type) From(source Entity) List {
	row := t.Get(source)
	if row == nil {
		return List{}
	}
	if t.Edges.Many {
		return t.Edges.outgoing.view(source, raw.As[EdgeList](row))
	}
	return t.EdgesIn(row)
}

// EdgesIn returns the edges in a value of a relation. For one of the world's own rows, see [Type.GatherEdges].
func (t *Type) EdgesIn(row raw.Pointer) List {
	slice := EdgeList{row, 1, 1}
	if t.Edges.Many {
		slice = *raw.As[EdgeList](row)
	}
	return List{Len: slice.Len, block: slice, size: t.Edges.Size}
}

// GatherEdges must be called before the rows of a relation are read as whole values, since those with very many edges
// may be out of date. It moves no edge, and does nothing for any other type.
func (t *Type) GatherEdges() {
	if t.Edges == nil {
		return
	}
	for source, b := range t.Edges.outgoing.split {
		t.Edges.outgoing.gather(b, raw.As[EdgeList](t.Get(source)))
	}
}

// joinEdges makes every row of a relation its list again, so that rows can be replaced.
func (t *Type) joinEdges() {
	t.GatherEdges()
	t.Edges.outgoing.split = nil
}

// Target returns the first target of a source, or 0.
func (t *Type) Target(source Entity) Entity {
	row := t.Get(source)
	if row == nil {
		return 0
	}
	if !t.Edges.Many {
		return TargetOf(row)
	}
	edges := t.From(source)
	return edges.PopTarget()
}

// Edge returns the edge between two entities, or nil.
func (t *Type) Edge(source, target Entity) raw.Pointer {
	row := t.Get(source)
	switch {
	case row == nil:
		return nil
	case t.Edges.Many:
		return t.Edges.outgoing.find(source, raw.As[EdgeList](row), target)
	case TargetOf(row) == target:
		return row
	}
	return nil
}

// Sources returns the sources of a living target, each as an edge that leads to it.
func (w *World) Sources(t *Type, target Entity) List {
	lists := *t.Edges.listsOf(target)
	if uint(target.slot()) >= uint(len(lists)) || w.Find(target) == nil {
		return List{}
	}
	return t.Edges.incoming.view(target, asEdges(&lists[target.slot()]))
}

func asEdges(entities *[]Entity) *EdgeList { return raw.As[EdgeList](raw.Of(entities)) }

// listsOf returns the lists of sources for the targets of one kind.
func (x *Edges) listsOf(target Entity) *[][]Entity { return &x.sources[target.Index()/transientBit] }

// sortByIndex sorts living entities. It does so as plain numbers, which is faster and links less than comparing them.
func sortByIndex(entities []Entity) {
	for i, e := range entities {
		entities[i] = e.swapHalves()
	}
	slices.Sort(entities)
	for i, e := range entities {
		entities[i] = e.swapHalves()
	}
}

// sourcesOf returns the list of a target, for which it makes room.
func (x *Edges) sourcesOf(target Entity) *[]Entity {
	lists := x.listsOf(target)
	if need := int(target.slot()) + 1 - len(*lists); need > 0 {
		*lists = append(*lists, make([][]Entity, need)...)
	}
	return &(*lists)[target.slot()]
}

func (w *World) addSource(x *Edges, source, target Entity) {
	*raw.As[Entity](x.incoming.insert(target, asEdges(x.sourcesOf(target)), source)) = source
	x.count++
	w.dependents++
}

func (w *World) removeSource(x *Edges, source, target Entity) {
	x.incoming.delete(target, asEdges(x.sourcesOf(target)), source)
	x.count--
	w.dependents--
}

func (x *Edges) expect(source, target Entity) {
	if x.Acyclic {
		if x.expected == nil {
			x.expected = map[Entity]Entity{}
			x.awaited = map[Entity]bool{}
		}
		x.expected[source] = target
		x.awaited[target] = true
	}
}
