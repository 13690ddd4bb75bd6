package ecs

import (
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Change is what an [Event] reports.
type Change uint8

// The changes.
const (
	Added   Change = iota + 1
	Changed        // set or marked, or removed and added again
	Removed
	Reset // the world was loaded or reset, so anything may differ: read it afresh
)

// String returns the name of the constant, in lower case.
func (c Change) String() string {
	switch c {
	case Added:
		return "added"
	case Changed:
		return "changed"
	case Removed:
		return "removed"
	case Reset:
		return "reset"
	}
	return "change " + strconv.Itoa(int(c))
}

// An Event is the net change of one thing since changes were last posted. What was added and then removed
// has none.
type Event struct {
	_      struct{} // so that fields can be added
	Change Change
	Entity Entity // the source, for an edge; none for a resource and a Reset
	Target Entity // for an edge
	Term   Term   // the handle of the component or relation; nil for a query, and for the entity itself
}

// An Observer is a subscription to changes. They are posted inside [World.Update], before the first system,
// and after each system and command: resources first, then entities by index. For one entity, observers are called in the order
// that they subscribed, those of just that entity last. Posting counts as a loop, so the structural changes
// that observers make are queued, and posted in a further round.
//
// A load or [World.Reset] drops the changes that wait, and posts one [Reset] to each observer at once.
type Observer struct {
	w     *World
	call  func(Event, raw.Pointer)
	since uint64 // earlier notes are not for it
	done  bool
	leave func() // of a listener, which the journal knows nothing of

	types  []*storage.Type
	query  *storage.Query
	entity storage.Entity
}

// observers holds slices that are only appended to or replaced, so that posting can range over them.
type observers struct {
	general  []*Observer
	stopped  int // how many in general have stopped
	byEntity map[storage.Entity][]*Observer
	marks    *markChecker
	// These are nil until needed, so that a game with no observers does not link them.
	post, postReset func()
}

func (w *World) subscribe(o *Observer) *Observer {
	w.refuseInParallel()
	if w.post == nil {
		w.post = w.postChanges
		w.postReset = w.postResets
	}
	o.w = w
	o.since = w.s.Journal.Next
	if o.entity == 0 {
		w.general = append(w.general, o)
	} else {
		if w.byEntity == nil {
			w.byEntity = map[storage.Entity][]*Observer{}
		}
		w.byEntity[o.entity] = append(w.byEntity[o.entity], o)
	}
	w.s.Watch(o.types, o.entity, 1)
	return o
}

// Stop unsubscribes, at once. It may be called again, and from inside an observer.
func (o *Observer) Stop() {
	if o.done {
		return
	}
	o.w.refuseInParallel()
	o.done = true
	if o.leave != nil {
		o.leave()
		return
	}
	w := o.w
	w.s.Watch(o.types, o.entity, -1)
	if o.entity == 0 {
		w.general = afterStop(w.general, &w.stopped)
		return
	}
	others := withoutStopped(w.byEntity[o.entity])
	if len(others) == 0 {
		delete(w.byEntity, o.entity)
	} else {
		w.byEntity[o.entity] = others
	}
}

func (o *Observer) isStopped() bool { return o.done }

type stoppable interface{ isStopped() bool }

// afterStop counts one more stopped member of a list, and returns the list without them once they are half of it.
func afterStop[S stoppable](list []S, stopped *int) []S {
	*stopped++
	if *stopped < len(list)/2 {
		return list
	}
	*stopped = 0
	return withoutStopped(list)
}

// withoutStopped returns a new list, since the old may be being ranged over.
func withoutStopped[S stoppable](list []S) []S {
	return slices.DeleteFunc(slices.Clone(list), S.isStopped)
}

func (w *World) refuseInParallel() {
	if w.s.InParallel() {
		panic("ecs: an observer or listener is added or stopped inside Parallel, where it has no order; do that afterwards")
	}
}

// Observe calls f for each component of e, and each edge from it, that is added, changed or removed. When e
// is despawned, the last event is a removal with no Term, and the observer stops. It stops too after a
// [Reset] that leaves e dead. Observing a dead entity does nothing.
func (w *World) Observe(e Entity, f func(Event)) *Observer {
	w.refuseInParallel()
	if !w.Alive(e) && !w.s.Spawning(e.id) {
		return &Observer{done: true}
	}
	return w.subscribe(&Observer{entity: e.id, call: func(ev Event, _ raw.Pointer) { f(ev) }})
}

func observeType[T any](h *handle, f func(Event, *T)) *Observer {
	return h.world.subscribe(&Observer{types: []*storage.Type{h.t}, call: func(ev Event, v raw.Pointer) { f(ev, raw.As[T](v)) }})
}

func (q *query) observe(f func(Event)) *Observer {
	types := q.Types()
	if len(q.With)+len(q.AnyOf) == 0 {
		types = append(types, nil) // an entity with nothing matches
	}
	return q.world.subscribe(&Observer{types: types, query: &q.Query, call: func(ev Event, _ raw.Pointer) { f(ev) }})
}
