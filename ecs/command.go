package ecs

import (
	"unsafe"

	"github.com/cairn-ecs/cairn/internal/storage"
)

// A Command is the handle of a type of request, such as a player's move. Commands of all types wait in one
// queue, which is saved. [World.Update] drains it before the first system and after each, so it is empty
// when a tick ends. Loading replaces the queue, and [World.Reset] empties it.
type Command[T any] struct {
	h       handle
	handler func(T)
}

// A runner is a [Command] of any type.
type runner interface{ run(value unsafe.Pointer) }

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

// Send queues a command from the world's own goroutine. One that a system sends is handled when that
// system returns.
func (c *Command[T]) Send(v T) { *(*T)(c.h.w.Commands.Push(c.h.t)) = v }

// Submit queues a command from any goroutine, and never waits for a tick. The command is handled at the
// start of the next one. The caller must not write afterwards to memory that v refers to.
func (c *Command[T]) Submit(v T) { c.h.w.Commands.Submit(c.h.t, unsafe.Pointer(&v)) }

func (c *Command[T]) run(value unsafe.Pointer) {
	if c.handler == nil {
		panic("ecs: the command " + c.h.t.Name + " has no handler; call Handle before the first Update")
	}
	c.handler(*(*T)(value))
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
