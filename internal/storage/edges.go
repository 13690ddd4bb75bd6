package storage

import (
	"cmp"
	"slices"
	"sort"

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
	count    int               // of edges
	expected map[Entity]Entity // if Acyclic: the targets that queued changes will leave sources with
	awaited  map[Entity]bool   // every entity that has been a value of expected
	scratch  raw.Pointer       // one edge, which is zero but for its target
}

// An EdgeList has the layout of a slice of edges.
type EdgeList struct {
	Data     raw.Pointer
	Len, cap int
}

// TargetOf returns the target of an edge.
func TargetOf(edge raw.Pointer) Entity { return *raw.As[Entity](edge) }

// From returns the edges of a source, sorted by the index of the target.
func (t *Type) From(source Entity) EdgeList {
	if row := t.Get(source); row != nil {
		return t.EdgesIn(row)
	}
	return EdgeList{}
}

// EdgesIn returns the edges in a row of a relation.
func (t *Type) EdgesIn(row raw.Pointer) EdgeList {
	if t.Edges.Many {
		return *raw.As[EdgeList](row)
	}
	return EdgeList{row, 1, 1}
}

// Target returns the first target of a source, or 0.
func (t *Type) Target(source Entity) Entity {
	if list := t.From(source); list.Len > 0 {
		return TargetOf(list.Data)
	}
	return 0
}

// Edge returns the edge between two entities, or nil.
func (t *Type) Edge(source, target Entity) raw.Pointer {
	list := t.From(source)
	if i, found := t.Edges.search(list, target); found {
		return t.Edges.At(list.Data, i)
	}
	return nil
}

// Sources returns the sources of a living target, sorted by index. The caller must not change them.
func (w *World) Sources(t *Type, target Entity) []Entity {
	if lists := *t.Edges.listsOf(target); uint(target.slot()) < uint(len(lists)) && w.Find(target) != nil {
		return lists[target.slot()]
	}
	return nil
}

// listsOf returns the lists of sources for the targets of one kind.
func (x *Edges) listsOf(target Entity) *[][]Entity { return &x.sources[target.Index()/transientBit] }

func (x *Edges) search(list EdgeList, target Entity) (int, bool) {
	i := sort.Search(list.Len, func(i int) bool { return TargetOf(x.At(list.Data, i)).Index() >= target.Index() })
	return i, i < list.Len && TargetOf(x.At(list.Data, i)) == target
}

// insert opens place i of a list, which the caller must write whole.
func (x *Edges) insert(list *EdgeList, i int) raw.Pointer {
	if list.Len == list.cap {
		list.cap = max(2*list.cap, 2)
		list.Data = x.Regrow(list.Data, list.Len, list.cap)
	}
	if i < list.Len {
		x.CopyAll(x.At(list.Data, i+1), x.At(list.Data, i), list.Len-i)
	}
	list.Len++
	return x.At(list.Data, i)
}

// longList is the length from which a gap is closed from the nearer end, so that emptying a list in either order
// takes linear time.
const longList = 64

func (x *Edges) delete(list *EdgeList, i int) {
	list.Len--
	if list.Len > longList && i < list.Len/2 {
		x.CopyAll(x.At(list.Data, 1), list.Data, i)
		x.Release(list.Data, 1)
		list.Data = x.At(list.Data, 1)
		list.cap--
		return
	}
	if i < list.Len {
		x.CopyAll(x.At(list.Data, i), x.At(list.Data, i+1), list.Len-i)
	}
	x.Release(x.At(list.Data, list.Len), 1)
}

func compareIndices(a, b Entity) int { return cmp.Compare(a.Index(), b.Index()) }

// sourcesOf returns the list of a target, for which it makes room.
func (x *Edges) sourcesOf(target Entity) *[]Entity {
	lists := x.listsOf(target)
	if need := int(target.slot()) + 1 - len(*lists); need > 0 {
		*lists = append(*lists, make([][]Entity, need)...)
	}
	return &(*lists)[target.slot()]
}

func (w *World) addSource(x *Edges, source, target Entity) {
	list := x.sourcesOf(target)
	i := len(*list)
	if i > 0 && (*list)[i-1].Index() > source.Index() {
		i, _ = slices.BinarySearchFunc(*list, source, compareIndices)
	}
	*list = slices.Insert(*list, i, source)
	x.count++
	w.dependents++
}

func (w *World) removeSource(x *Edges, source, target Entity) {
	list := x.sourcesOf(target)
	if i, _ := slices.BinarySearchFunc(*list, source, compareIndices); len(*list) > longList && i < len(*list)/2 {
		copy((*list)[1:], (*list)[:i])
		*list = (*list)[1:]
	} else {
		*list = slices.Delete(*list, i, i+1)
	}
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
