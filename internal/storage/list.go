package storage

import (
	"slices"
	"sort"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// An EdgeList has the layout of a slice of edges. An edge is any value that starts with an entity, its target.
type EdgeList struct {
	Data     raw.Pointer
	Len, cap int
}

// TargetOf returns the target of an edge.
func TargetOf(edge raw.Pointer) Entity { return *raw.As[Entity](edge) }

// A List gives edges in the order of their targets' indices. It is good until the next structural change.
type List struct {
	Len int // how many are left

	block EdgeList
	next  int        // in block
	rest  []EdgeList // the later blocks
	size  uintptr    // of an edge
}

// Pop returns the first edge, and takes it from the view. Len must not be 0.
func (l *List) Pop() raw.Pointer {
	if l.next == l.block.Len {
		l.block, l.rest = l.rest[0], l.rest[1:]
		l.next = 0
	}
	l.Len--
	l.next++
	return raw.Add(l.block.Data, uintptr(l.next-1)*l.size)
}

// PopTarget is Pop for the target alone.
func (l *List) PopTarget() Entity { return TargetOf(l.Pop()) }

// lastTarget returns the target of the last edge. Len must not be 0.
func (l *List) lastTarget() Entity {
	block := l.block
	if len(l.rest) > 0 {
		block = l.rest[len(l.rest)-1]
	}
	return TargetOf(raw.Add(block.Data, uintptr(block.Len-1)*l.size))
}

// Targets returns the targets that are left, in a new slice.
func (l List) Targets() []Entity {
	all := make([]Entity, 0, l.Len)
	for l.Len > 0 {
		all = append(all, l.PopTarget())
	}
	return all
}

// sortedLists changes lists of edges of one layout, each of which has an owner and is kept in a slice.
//
// A change in the middle of a long slice would move much of it. So the first such change splits the list into blocks,
// which are the list from then on. Its slice is then out of date, and stays longer than joinedEdges to show that.
type sortedLists struct {
	layout *Layout
	split  map[Entity]*blocks // by owner
}

type blocks struct {
	all   []EdgeList // none is empty
	count int
}

const (
	blockEdges  = 256            // the most in a block, and the most that one change moves
	joinedEdges = blockEdges / 2 // a list that has shrunk to this is a slice again
)

// blocksOf returns nil if the slice is the list.
func (s *sortedLists) blocksOf(owner Entity, slice *EdgeList) *blocks {
	if slice.Len <= joinedEdges {
		return nil
	}
	return s.split[owner]
}

func (s *sortedLists) view(owner Entity, slice *EdgeList) List {
	if b := s.blocksOf(owner, slice); b != nil {
		return List{Len: b.count, rest: b.all, size: s.layout.Size}
	}
	return List{Len: slice.Len, block: *slice, size: s.layout.Size}
}

// search returns the place in a block that an edge to the target has, or would have.
func (s *sortedLists) search(block *EdgeList, target Entity) int {
	low, high := 0, block.Len
	for low < high {
		middle := (low + high) / 2
		if TargetOf(s.layout.At(block.Data, middle)).Index() < target.Index() {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// search returns the block in which an edge to the target is, or would be.
func (b *blocks) search(target Entity) int {
	return sort.Search(len(b.all)-1, func(i int) bool { return TargetOf(b.all[i+1].Data).Index() > target.Index() })
}

// find returns the edge to a target, or nil.
func (s *sortedLists) find(owner Entity, slice *EdgeList, target Entity) raw.Pointer {
	block := slice
	if b := s.blocksOf(owner, slice); b != nil {
		block = &b.all[b.search(target)]
	}
	i := s.search(block, target)
	if i == block.Len || TargetOf(s.layout.At(block.Data, i)) != target {
		return nil
	}
	return s.layout.At(block.Data, i)
}

// insert opens a place for an edge to a new target, which the caller must write whole.
func (s *sortedLists) insert(owner Entity, slice *EdgeList, target Entity) raw.Pointer {
	b := s.blocksOf(owner, slice)
	if b == nil {
		i := s.search(slice, target)
		if slice.Len-i <= blockEdges {
			return s.insertAt(slice, i)
		}
		b = s.splitUp(owner, slice)
	}
	n := b.search(target)
	if full := b.all[n]; full.Len == blockEdges {
		b.all = append(b.all, EdgeList{})
		copy(b.all[n+1:], b.all[n:])
		b.all[n] = s.newBlock(&full, 0)
		b.all[n+1] = s.newBlock(&full, blockEdges/2)
		n = b.search(target)
	}
	b.count++
	return s.insertAt(&b.all[n], s.search(&b.all[n], target))
}

// delete takes away the edge to a target, which must be there.
func (s *sortedLists) delete(owner Entity, slice *EdgeList, target Entity) {
	b := s.blocksOf(owner, slice)
	if b == nil {
		i := s.search(slice, target)
		if min(i, slice.Len-i) <= blockEdges {
			s.deleteAt(slice, i)
			return
		}
		b = s.splitUp(owner, slice)
	}
	n := b.search(target)
	s.deleteAt(&b.all[n], s.search(&b.all[n], target))
	if b.all[n].Len == 0 {
		b.all = slices.Delete(b.all, n, n+1)
	}
	b.count--
	if b.count == joinedEdges {
		*slice = EdgeList{}
		s.gather(b, slice)
		delete(s.split, owner)
	}
}

func (s *sortedLists) insertAt(block *EdgeList, i int) raw.Pointer {
	l := s.layout
	if block.Len == block.cap {
		block.cap = max(2*block.cap, 2)
		block.Data = l.Regrow(block.Data, block.Len, block.cap)
	}
	if i < block.Len {
		l.CopyAll(l.At(block.Data, i+1), l.At(block.Data, i), block.Len-i)
	}
	block.Len++
	return l.At(block.Data, i)
}

// deleteAt closes the gap in a long block from the nearer end, so that emptying one in either order takes linear time.
func (s *sortedLists) deleteAt(block *EdgeList, i int) {
	const long = 64
	l := s.layout
	block.Len--
	if block.Len > long && i < block.Len/2 {
		l.CopyAll(l.At(block.Data, 1), block.Data, i)
		l.Release(block.Data, 1)
		block.Data = l.At(block.Data, 1)
		block.cap--
		return
	}
	if i < block.Len {
		l.CopyAll(l.At(block.Data, i), l.At(block.Data, i+1), block.Len-i)
	}
	l.Release(l.At(block.Data, block.Len), 1)
}

func (s *sortedLists) splitUp(owner Entity, slice *EdgeList) *blocks {
	b := &blocks{count: slice.Len}
	for first := 0; first < slice.Len; first += blockEdges / 2 {
		b.all = append(b.all, s.newBlock(slice, first))
	}
	if s.split == nil {
		s.split = map[Entity]*blocks{}
	}
	s.split[owner] = b
	return b
}

// newBlock returns a block that is at most half full, of the edges from the given one on.
func (s *sortedLists) newBlock(from *EdgeList, first int) EdgeList {
	n := min(from.Len-first, blockEdges/2)
	return EdgeList{s.layout.Regrow(s.layout.At(from.Data, first), n, blockEdges), n, blockEdges}
}

// gather brings the slice of a split list up to date.
func (s *sortedLists) gather(b *blocks, slice *EdgeList) {
	s.layout.Release(slice.Data, slice.Len)
	if slice.cap < b.count {
		slice.cap = b.count + b.count/8
		slice.Data = s.layout.Make(slice.cap)
	}
	slice.Len = 0
	for _, block := range b.all {
		s.layout.CopyAll(s.layout.At(slice.Data, slice.Len), block.Data, block.Len)
		slice.Len += block.Len
	}
}
