package ecs

import (
	"math"

	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

// A Command is the handle of a type of request, such as a player's move. Commands of all types wait in one
// queue, which is saved. [World.Update] drains it before the first system and after each, so it is empty
// when a tick ends. Loading replaces the queue, and [World.Reset] empties it.
type Command[T any] struct {
	h         handle
	handler   func(T)
	listeners []*listener[T] // It is replaced or appended to, so that it can be ranged over meanwhile.
	stopped   int            // how many of the listeners have stopped
	listened  bool           // there has been a listener, so a handler is optional
}

type listener[T any] struct {
	Observer
	call func(T)
}

// A runner is a [Command] of any type.
type runner interface{ run(value raw.Pointer) }

// RegisterCommand adds the command T to a world. Give it a handler with [Command.Handle].
func RegisterCommand[T any](w *World, opts ...Option) *Command[T] {
	c := &Command[T]{h: w.register(newType[T](storage.Command, opts))}
	c.h.t.Handle = c
	return c
}

// Handle sets the function that carries out each command. Like a system, it runs outside any loop, and its
// changes are posted when it returns. A command may come from a save or a network, and its entities may have
// died: check it here.
func (c *Command[T]) Handle(handler func(T)) { c.handler = handler }

// Listen calls f with each command, after the handler and the earlier listeners. So a command can be a message that
// any number of parts of a game hear, such as "an enemy died". With a listener, a handler is optional.
func (c *Command[T]) Listen(f func(T)) *Observer {
	c.h.world.refuseInParallel()
	l := &listener[T]{call: f}
	l.w = c.h.world
	l.leave = func() { c.listeners = afterStop(c.listeners, &c.stopped) }
	c.listeners = append(c.listeners, l)
	c.listened = true
	return &l.Observer
}

// Send queues a command from the world's own goroutine. One that a system sends is handled when that
// system returns. Between ticks, commands queue in the order in which they are sent or submitted.
func (c *Command[T]) Send(v T) {
	w := c.h.w
	if w.InParallel() {
		panic("ecs: the command " + c.h.t.Name + " is sent inside Parallel, where it has no order; note it in a row, and send it afterwards")
	}
	if !w.Ticking {
		w.Commands.Admit()
	}
	*raw.As[T](w.Commands.Push(c.h.t)) = v
}

// Submit queues a command from any goroutine, and never waits for a tick. The command is handled at the
// start of the next one. The caller must not write afterwards to memory that v refers to.
func (c *Command[T]) Submit(v T) { c.TrySubmit(v, math.MaxInt) }

// TrySubmit is Submit, unless limit commands of this type have been submitted since the last tick began. Then it drops
// the command and returns false. It bounds the memory that a network can take while the game is paused or slow.
func (c *Command[T]) TrySubmit(v T, limit int) bool {
	return c.h.w.Commands.Submit(c.h.t, raw.Of(&v), limit)
}

func (c *Command[T]) run(value raw.Pointer) {
	if c.handler == nil && !c.listened {
		panic("ecs: the command " + c.h.t.Name + " has no handler; call Handle before the first Update")
	}
	v := *raw.As[T](value)
	if c.handler != nil {
		c.handler(v)
	}
	for _, l := range c.listeners {
		if !l.done {
			l.call(v)
		}
	}
}

// drain handles the commands that are waiting, but not those that they lead to. Observers hear of each before
// the next is handled, so the outcome does not depend on how a network happened to group them into ticks.
func (w *World) drain() {
	queue := &w.s.Commands
	for range len(queue.Waiting()) {
		next := queue.Take()
		next.Type.Handle.(runner).run(next.Value())
		w.publish("the handler of", next.Type.Name)
	}
}
