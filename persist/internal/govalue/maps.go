package govalue

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A mapWalker gives the entries of one map at a time.
type mapWalker struct {
	held *scratch // the map
	iter raw.MapIter

	prefetched byte // only keeps the compiler from dropping the reads of prefetchKeys
}

// walk returns a walker of the map at the given address. A recursive type may have several out at once.
func (p *Plan) walk(at raw.Pointer) *mapWalker {
	var w *mapWalker
	if last := len(p.walkers) - 1; last >= 0 {
		w = p.walkers[last]
		p.walkers = p.walkers[:last]
	} else {
		w = &mapWalker{held: p.borrow()}
	}
	*raw.As[raw.Pointer](w.held.at) = *raw.As[raw.Pointer](at) // A map is one pointer.
	return w
}

func (w *mapWalker) start() { w.iter.Reset(w.held.Value) }

// hash returns the sum of the hashes of a map's shallow entries. It takes them out in batches, for [mapWalker.prefetchKeys].
func (w *mapWalker) hash(p *Plan, entries int) (sum uint64) {
	var batch [32]mapEntry
	textKeys := len(p.Key.steps) == 1 && p.Key.steps[0].op == opString && p.Key.steps[0].offset == 0
	w.start()
	for ; entries > 0; entries -= len(batch) {
		taken := batch[:min(entries, len(batch))]
		for i := range taken {
			w.iter.Next()
			taken[i].key, taken[i].elem = w.iter.Entry()
		}
		if textKeys {
			w.prefetchKeys(taken)
		}
		for _, entry := range taken {
			sum += finish(p.Elem.hash(p.Key.hash(mapSeed, entry.key), entry.elem))
		}
	}
	return sum
}

type mapEntry struct{ key, elem raw.Pointer }

// prefetchKeys reads the first byte of each key, which is a string. In so short a loop the processor waits for all of them
// at once, where the hashing would wait for each in turn.
func (w *mapWalker) prefetchKeys(entries []mapEntry) {
	for _, entry := range entries {
		if text := *raw.As[string](entry.key); text != "" {
			w.prefetched += text[0]
		}
	}
}

// endWalk lets go of the map, unless that is so small that letting go would cost more than it frees.
func (p *Plan) endWalk(w *mapWalker, entries int) {
	if entries >= largeMap || !p.Key.shallow || !p.Elem.shallow {
		w.iter.Reset(reflect.Value{})
		w.held.SetZero()
	}
	p.walkers = append(p.walkers, w)
}

// entries encodes the map at the given address, which is not nil.
func (e *Encoder) entries(dst []byte, p *Plan, at raw.Pointer, depth int) []byte {
	w := p.walk(at)
	n := w.held.Len()
	e.Memory += p.mapMemory(n)
	switch {
	case e.Maps == nil || n < largeMap:
		dst = e.sortedEntries(dst, p, w, n, depth)
	case p.Key.shallow && p.Elem.shallow && depth+max(p.Key.reach, p.Elem.reach) <= e.Limits.Depth:
		dst = e.cachedShallowEntries(dst, p, w, n, depth)
	default:
		dst = e.cachedEntries(dst, p, w, n, depth)
	}
	p.endWalk(w, n)
	return dst
}

func (e *Encoder) sortedEntries(dst []byte, p *Plan, w *mapWalker, n, depth int) []byte {
	start, handle := len(dst), e.sorter.Open()
	dst = wire.AppendLen(dst, n, p.Key.Min+p.Elem.Min)
	w.start()
	for i := 0; i < n && e.err == nil && w.iter.Next(); i++ {
		e.sorter.Mark(dst)
		dst = e.entry(dst, p, w, depth)
	}
	e.sort(dst, start, handle, p, n)
	return dst
}

// sort finishes the map whose encoding starts at dst[start].
func (e *Encoder) sort(dst []byte, start, handle int, p *Plan, n int) {
	e.sorter.Sort(dst, handle)
	if p.Key.lossy && n > 1 && e.err == nil {
		e.fail(p.try(dst[start:])) // two keys may load as one
	}
}

// cachedShallowEntries neither encodes nor sorts a map that has not changed.
func (e *Encoder) cachedShallowEntries(dst []byte, p *Plan, w *mapWalker, n, depth int) []byte {
	contents := mapContents{plan: p, entries: n, sum: w.hash(p, n)}
	if sorted := e.Maps.find(contents); sorted != nil {
		return append(dst, sorted...)
	}
	start := len(dst)
	dst = e.sortedEntries(dst, p, w, n, depth)
	if e.err == nil {
		e.Maps.keep(dst[start:], contents)
	}
	return dst
}

// cachedEntries does not sort a map that has not changed. Only encoding its entries can tell.
func (e *Encoder) cachedEntries(dst []byte, p *Plan, w *mapWalker, n, depth int) []byte {
	start, handle := len(dst), e.sorter.Open()
	dst = wire.AppendLen(dst, n, p.Key.Min+p.Elem.Min)
	contents := mapContents{plan: p, entries: n, encoded: true}
	w.start()
	for i := 0; i < n && e.err == nil && w.iter.Next(); i++ {
		e.sorter.Mark(dst)
		entry := len(dst)
		dst = e.entry(dst, p, w, depth)
		contents.sum += finish(hashText(mapSeed, raw.String(dst[entry:])))
	}
	if sorted := e.Maps.find(contents); sorted != nil && e.err == nil {
		e.sorter.Drop(handle)
		return append(dst[:start], sorted...)
	}
	e.sort(dst, start, handle, p, n)
	if e.err == nil {
		e.Maps.keep(dst[start:], contents)
	}
	return dst
}

func (e *Encoder) entry(dst []byte, p *Plan, w *mapWalker, depth int) []byte {
	key, elem := w.iter.Entry()
	dst = e.value(dst, p.Key, key, depth)
	if e.err != nil {
		e.in("[key]")
		return dst
	}
	dst = e.value(dst, p.Elem, elem, depth)
	if e.err != nil {
		e.inEntry(p.Key.At(key))
	}
	return dst
}
