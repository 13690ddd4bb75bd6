package replica

import (
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/replica/internal/exchange"
)

// A Feed finds what changes in the shared part of a world, once for all of its peers. Like its peers, it
// belongs to the world's goroutine.
type Feed struct {
	owner  *ecs.World
	world  *storage.World
	config config
	source *exchange.Source // nil until the first message
	shadow shadow

	// These say when the world was last compared.
	compared moment
	stale    bool

	// Peers that see everything share a stream, and so the bytes of their messages.
	stream   uint64
	messages []sharedMessage // those of the shadow's present frame

	sight   []sight // scratch for one peer, by entity index; all unseen between calls
	builder builder
}

// A moment changes whenever a world ticks, or is loaded or restored.
type moment struct{ tick, epoch, restores uint64 }

func momentOf(w *storage.World) moment { return moment{w.Tick, w.Epoch, w.Restores} }

// A sharedMessage is the message for every peer that sees everything and has the frame that it follows.
type sharedMessage struct {
	follows uint64
	data    []byte
}

// NewFeed returns a feed of what the options [Share]. It panics if that is transient, a command, or of
// another world.
func NewFeed(w *ecs.World, opts ...Option) *Feed {
	f := &Feed{owner: w, world: storage.Of(w), config: newConfig(opts), stream: rand.Uint64()}
	for _, h := range f.config.shared {
		if exchange.TypeOf(f.world, h).Role == storage.Command {
			panic(fmt.Sprintf("replica: %T is a command, which goes from a client to the server; name it in socket.Accept, and not in Share", h))
		}
	}
	return f
}

// World returns the world that the feed reads.
func (f *Feed) World() *ecs.World { return f.owner }

// Join returns a new peer, which sees the entities for which visible is true, or all if it is nil. visible
// is called with each shared entity for each message, and must not change the world. A peer that is no
// longer wanted needs no closing.
func (f *Feed) Join(visible func(ecs.Entity) bool) *Peer {
	f.stale = true
	p := &Peer{feed: f, visible: visible, stream: f.stream}
	if visible != nil {
		p.stream = rand.Uint64()
	}
	return p
}

var (
	errBusy = errors.New("it was asked inside a tick or a query loop; ask between ticks")
	errTorn = errors.New("the last tick panicked, so the world is not at a whole tick")
)

// refresh compares the world again, unless the last comparison is of this tick and still new to a peer
// that has the given frame.
func (f *Feed) refresh(has uint64) error {
	switch {
	case f.world.Busy():
		return errBusy
	case f.world.Torn:
		return errTorn
	case !f.stale && has < f.shadow.frame && f.compared == momentOf(f.world):
		return nil
	}
	if f.source == nil {
		source, err := exchange.NewSource(f.owner, f.config.shared, f.config.limits)
		if err != nil {
			return err
		}
		f.source = source
	}
	f.stale = true // in case of an error or a panic
	clear(f.messages)
	f.messages = f.messages[:0]
	if err := f.shadow.compare(f.source); err != nil {
		return err
	}
	f.compared = momentOf(f.world)
	f.stale = false
	return nil
}

// begin starts the message of a stream that follows a frame.
func (f *Feed) begin(dst []byte, stream, follows uint64) *builder {
	f.builder.begin(dst, f.source, header{stream: stream, follows: follows, number: f.shadow.frame, tick: f.compared.tick})
	return &f.builder
}

// messageForAll returns the message for the peers that see everything and have the given frame.
func (f *Feed) messageForAll(follows uint64) []byte {
	for _, m := range f.messages {
		if m.follows == follows {
			return m.data
		}
	}
	b := f.begin(nil, f.stream, follows)
	for i := range f.shadow.entities {
		e := &f.shadow.entities[i]
		switch {
		case e.changed <= follows:
		case i == 0:
			b.changes(0, e, follows)
		case e.id == 0 && follows > 0:
			b.leave(uint32(i))
		case e.id == 0:
		case e.arrived > follows:
			b.arrive(e.id)
			b.changes(uint32(i), e, 0)
		default:
			b.changes(uint32(i), e, follows)
		}
	}
	message := b.finish()
	f.messages = append(f.messages, sharedMessage{follows, message})
	return message
}
