package storage

import (
	"sort"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// These are the saved names of the hierarchy and of its order.
const (
	ParentName = "cairn.Parent"
	RankName   = "cairn.Rank"
)

// A Rank places a child among its siblings. Ties go by index.
type Rank struct {
	Number uint64
	// after orders transient children behind the saved one with that number, and takes none of the saved numbers.
	after uint64 `cairn:"-"`
}

// An Order ranks the children in a hierarchy. A child with no rank, as from an earlier release of the game, comes first.
type Order struct {
	Parents *Type
	Ranks   *Type   // a sparse Rank
	last    *uint64 // the highest number so far, in a saved resource
	after   uint64
}

// NewOrder returns the order of a hierarchy, which keeps its data in two types.
func NewOrder(parents, ranks, last *Type) *Order {
	return &Order{Parents: parents, Ranks: ranks, last: raw.As[uint64](last.Value)}
}

func (o *Order) rank(e Entity) Rank {
	if r := raw.As[Rank](o.Ranks.Get(e)); r != nil {
		return *r
	}
	return Rank{}
}

// before reports whether one child comes before another.
func (o *Order) before(a, b Entity) bool {
	x, y := o.rank(a), o.rank(b)
	if x.Number != y.Number {
		return x.Number < y.Number
	}
	if x.after != y.after {
		return x.after < y.after
	}
	return a.Index() < b.Index()
}

// ordered reports whether children are in their order.
func (o *Order) ordered(children List) bool {
	var last Entity
	for children.Len > 0 {
		next := children.PopTarget()
		if last != 0 && o.before(next, last) {
			return false
		}
		last = next
	}
	return true
}

func (o *Order) sorted(children List) []Entity {
	all := children.Targets()
	sort.Slice(all, func(i, j int) bool { return o.before(all[i], all[j]) })
	return all
}

func (o *Order) putLast(w *World, child Entity) {
	rank := raw.As[Rank](w.ensure(o.Ranks, child))
	if child.Transient() {
		o.after++
		*rank = Rank{Number: *o.last, after: o.after}
		return
	}
	*o.last++
	*rank = Rank{Number: *o.last}
}

// Forget takes away the rank of a child.
func (o *Order) Forget(child Entity) { o.Ranks.SetOf(child).drop(&o.Ranks.Layout, child) }

// SetRank gives a saved child the rank that it has in another world.
func (w *World) SetRank(child Entity, rank Rank) {
	o := w.Order
	*raw.As[Rank](w.ensure(o.Ranks, child)) = rank
	*o.last = max(*o.last, rank.Number)
	if parent := o.Parents.Target(child); parent != 0 {
		w.Mark(o.Parents, child, parent)
	}
}

// catchUpOrder keeps the next child behind those that were merged or loaded.
func (w *World) catchUpOrder() {
	if o := w.Order; o != nil {
		for _, e := range o.Ranks.Set.IDs {
			*o.last = max(*o.last, o.rank(e).Number)
		}
	}
}

// Children is [World.Sources] for a hierarchy, in the order of the children.
func (w *World) Children(parents *Type, e Entity) List {
	children := w.Sources(parents, e)
	if w.Order == nil || w.Order.ordered(children) {
		return children
	}
	sorted := w.Order.sorted(children)
	return List{Len: len(sorted), block: *asEdges(&sorted), size: entityLayout.Size}
}

// MoveChild puts a child just before a sibling, or last if that is 0, at once or, inside a loop, when that ends. It
// does nothing if the two have different parents.
func (w *World) MoveChild(child, sibling Entity) {
	if w.Depth > 0 {
		w.enqueue(op{kind: opMove, entity: child, other: sibling})
		return
	}
	o := w.Order
	parent := o.Parents.Target(child)
	if parent == 0 || child == sibling {
		return
	}
	if sibling != 0 && o.Parents.Target(sibling) != parent {
		return
	}
	w.Mark(o.Parents, child, parent)
	if sibling == 0 {
		o.putLast(w, child)
		return
	}
	var moved []Entity
	for _, e := range o.sorted(w.Sources(o.Parents, parent)) {
		if e == sibling {
			moved = append(moved, child)
		}
		if e != child {
			moved = append(moved, e)
		}
	}
	if !child.Transient() {
		for _, e := range moved {
			o.putLast(w, e)
		}
		return
	}
	// The saved siblings keep their ranks.
	var number uint64
	for _, e := range moved {
		if !e.Transient() {
			number = o.rank(e).Number
			continue
		}
		o.after++
		*raw.As[Rank](w.ensure(o.Ranks, e)) = Rank{Number: number, after: o.after}
	}
}
