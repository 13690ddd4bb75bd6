package storage

import (
	"sort"
	"sync"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// Commands is the queue of commands. Their values are in the rows of their types, ready to be saved.
type Commands struct {
	queue   []Queued
	head    int    // those before it have been taken
	saved   int    // how many in the queue are not transient
	tickets uint64 // how many have been admitted

	mu        sync.Mutex // guards what follows, and the pending rows of command types
	submitted []Queued
	unhandled map[*Type]int // how many of each type were submitted since the last tick began
}

// A Queued is one command.
type Queued struct {
	Type   *Type
	row    int
	ticket uint64 // tells apart those that came by Submit, and is 0 for the others
}

// Value returns the address of the command, which is good until the queue changes.
func (q Queued) Value() raw.Pointer { return q.Type.At(q.Type.Set.Base, q.row) }

// Push adds a command, and returns its value, which the caller must write whole.
func (c *Commands) Push(ty *Type) raw.Pointer {
	c.queue = append(c.queue, Queued{Type: ty, row: len(ty.Set.IDs)})
	position := Entity(c.saved)
	if !ty.Transient {
		c.saved++
	}
	return ty.Set.Push(&ty.Layout, position)
}

// Submit keeps a command for [Commands.Admit], unless as many of its type as the limit were submitted since the last
// tick began. Any goroutine may call it.
func (c *Commands) Submit(ty *Type, value raw.Pointer, limit int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unhandled[ty] >= limit {
		return false
	}
	if c.unhandled == nil {
		c.unhandled = map[*Type]int{}
	}
	c.unhandled[ty]++
	c.submitted = append(c.submitted, Queued{Type: ty, row: len(ty.pending.IDs)})
	ty.Copy(ty.pending.Push(&ty.Layout, 0), value)
	return true
}

// Admit moves the submitted commands to the queue. Between ticks it comes before each Push, so that the queue has the
// order in which commands arrived, whenever it is saved.
func (c *Commands) Admit() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit()
}

// AdmitForTick is Admit at the start of a tick.
func (c *Commands) AdmitForTick() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.admit()
	if len(c.unhandled) > 0 {
		clear(c.unhandled)
	}
}

func (c *Commands) admit() {
	for _, q := range c.submitted {
		q.Type.Copy(c.Push(q.Type), q.Type.At(q.Type.pending.Base, q.row))
		c.tickets++
		c.queue[len(c.queue)-1].ticket = c.tickets
	}
	c.dropSubmitted()
}

func (c *Commands) dropSubmitted() {
	for _, q := range c.submitted {
		q.Type.pending.Clear(&q.Type.Layout)
	}
	c.submitted = c.submitted[:0]
}

// Waiting returns the queue, which the caller must not change.
func (c *Commands) Waiting() []Queued { return c.queue[c.head:] }

// Take returns the first command, and removes it from the queue. Positions are not fit to be saved
// again until [Commands.Clear].
func (c *Commands) Take() Queued {
	c.head++
	return c.queue[c.head-1]
}

// Clear empties the queue.
func (c *Commands) Clear() {
	for _, q := range c.queue {
		q.Type.Set.Clear(&q.Type.Layout)
	}
	c.queue = c.queue[:0]
	c.head = 0
	c.saved = 0
}

// reorder makes the queue from rows that were loaded. Commands of unknown types leave gaps, which it closes.
func (c *Commands) reorder(types []*Type) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dropSubmitted()
	clear(c.unhandled)
	c.queue = c.queue[:0]
	c.head = 0
	for _, ty := range types {
		if ty.Role != Command {
			continue
		}
		for row := range ty.Set.IDs {
			c.queue = append(c.queue, Queued{Type: ty, row: row})
		}
	}
	position := func(i int) Entity { return c.queue[i].Type.Set.IDs[c.queue[i].row] }
	sort.SliceStable(c.queue, func(a, b int) bool { return position(a) < position(b) })
	for i, q := range c.queue {
		q.Type.Set.IDs[q.row] = Entity(i)
	}
	c.saved = len(c.queue)
}
