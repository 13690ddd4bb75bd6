// Package live lets the viewer inspect a running game: its world with the transient entities, the time that each system
// takes, and the history of its slot, if it has one.
//
//   - In a browser, call [Attach], and open the static viewer on the game's origin at #game=NAME.
//   - Natively, mount web.Live, which calls Attach.
//   - Let the viewer pause, step, edit and rewind the game: [AllowEdits].
//   - Answer while the game does not tick: [Poll].
//
// While no page of the viewer is open, nothing is measured or copied.
package live

import (
	"sync/atomic"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
)

// anchor has an unexported name so that embedding it adds nothing to the API.
type anchor = link.Anchor

// An Attachment is the viewer's way into one world.
type Attachment struct {
	anchor
	probe         *probe
	name          string
	editable      bool
	detached      atomic.Bool
	stopListening func()
}

// An Option changes what [Attach] allows.
type Option interface{ apply(*Attachment) }

type option func(*Attachment)

func (o option) apply(a *Attachment) { o(a) }

// AllowEdits lets the viewer pause and step the game, switch its systems, edit its values, and take it back to a moment
// of its slot. Without it, the viewer can only look.
func AllowEdits() Option { return option(func(a *Attachment) { a.editable = true }) }

// Attach opens a world to the viewer, under a name. Call it on the world's goroutine. In a browser, any page of the
// game's origin can then read the world and its slot. Natively only web.Live can.
//
// The viewer works between ticks. While it has paused the game, and for the moment that an edit takes,
// [ecs.World.Update] returns without a tick. A pause ends when the last page that could end it closes.
func Attach(w *ecs.World, name string, opts ...Option) *Attachment {
	if name == "" {
		panic("live: Attach needs a name, by which the viewer finds the game")
	}
	a := &Attachment{probe: probeOf(w), name: name}
	a.anchor = link.NewAnchor(a.answer)
	for _, o := range opts {
		o.apply(a)
	}
	a.stopListening = a.listen()
	return a
}

// Detach closes the world to the viewer again, and ends any pause. Call it on the world's goroutine.
func (a *Attachment) Detach() {
	if a.detached.Swap(true) {
		return
	}
	a.stopListening()
	for name := range a.probe.pages {
		a.probe.leave(name)
	}
}

// Poll answers the viewer's requests without a tick. Natively those wait for the next call of Update, so a game that
// ticks only now and then, such as one of turns, calls Poll several times a second on the world's goroutine. It does
// nothing inside a tick or a loop, or in a browser, where no call is needed.
func Poll(w *ecs.World) {
	world := storage.Of(w)
	if p, ok := world.Gate.(*probe); ok && !world.Busy() {
		p.turns.give()
	}
}
