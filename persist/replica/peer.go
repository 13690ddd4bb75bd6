package replica

import (
	"bytes"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// A Peer is what one mirror has been sent. It holds no queue, so one that is not asked costs nothing more.
type Peer struct {
	feed    *Feed
	visible func(ecs.Entity) bool
	stream  uint64
	frame   uint64 // of its last message

	// With a function visible, these are the entities that the mirror has, by index.
	seen, spare []archive.ID
	// These are the edges that the mirror has, and those that it will have after the message under way.
	edges, nextEdges edgeRows
}

// A sight is how an entity stands to the peer whose message is being written.
type sight uint8

const (
	unseen sight = iota
	staying
	arriving
)

// Next appends a message with all that changed since the peer's last one; the first has the whole world.
// Call it between ticks. Every message must reach the mirror, in order. After an error, Next can be called again.
//
// The world is compared when the first peer is asked in a tick, and again if a peer is asked twice. What
// the game changes between the calls for two peers comes with the next message.
func (p *Peer) Next(dst []byte) ([]byte, error) {
	f := p.feed
	if err := f.refresh(p.frame); err != nil {
		return dst, fmt.Errorf("replica: the next message cannot be made: %w", err)
	}
	if p.visible == nil {
		dst = append(dst, f.messageForAll(p.frame)...)
	} else {
		dst = p.appendMessage(dst)
	}
	p.frame = f.shadow.frame
	return dst, nil
}

// look returns the entities that the peer sees now.
func (p *Peer) look() []archive.ID {
	now := p.spare[:0]
	world := p.feed.world
	visible := p.visible
	for _, id := range p.feed.shadow.living {
		// The game may have despawned an entity since the comparison, and visible need not expect that.
		if world.Find(storage.Entity(id)) != nil && visible(binding.Entity(id)) {
			now = append(now, id)
		}
	}
	return now
}

func (p *Peer) appendMessage(dst []byte) []byte {
	f := p.feed
	now := p.look()
	p.markSight(now)
	b := f.begin(dst, p.stream, p.frame)
	if len(f.shadow.entities) > 0 {
		b.changes(0, &f.shadow.entities[0], p.frame)
	}
	p.nextEdges.reset()
	before := p.seen
	for _, id := range now {
		for len(before) > 0 && before[0].Index() <= id.Index() {
			if before[0].Index() < id.Index() {
				b.leave(before[0].Index())
			}
			before = before[1:]
		}
		p.appendEntity(b, id)
	}
	for _, id := range before {
		b.leave(id.Index())
	}
	for _, id := range now {
		f.sight[id.Index()] = unseen
	}
	p.seen, p.spare = now, p.seen
	p.edges, p.nextEdges = p.nextEdges, p.edges
	return b.finish()
}

// markSight fills the feed's scratch for the entities that the peer sees now.
func (p *Peer) markSight(now []archive.ID) {
	f := p.feed
	if missing := len(f.shadow.entities) - len(f.sight); missing > 0 {
		f.sight = append(f.sight, make([]sight, missing)...)
	}
	for _, id := range now {
		f.sight[id.Index()] = arriving
	}
	for _, id := range p.seen {
		i := id.Index()
		if f.sight[i] == arriving && f.shadow.entities[i].arrived <= p.frame {
			f.sight[i] = staying
		}
	}
}

func (p *Peer) appendEntity(b *builder, id archive.ID) {
	f := p.feed
	index := id.Index()
	after := p.frame
	e := &f.shadow.entities[index]
	if f.sight[index] == arriving {
		b.arrive(id)
		after = 0
	}
	if e.changed <= after && !f.source.HasRelations {
		return
	}
	var parentSeen, parentSent bool
	for i := range e.cells {
		c := &e.cells[i]
		switch {
		case c.kind == f.source.Parents:
			parentSeen, parentSent = p.appendEdges(b, index, c)
		case c.kind == f.source.Ranks:
			if parentSeen {
				b.rank(index, c, after, parentSent)
			}
		case f.source.Types[c.kind].Schema.Role == archive.Relation:
			p.appendEdges(b, index, c)
		default:
			// A second edit would show a value from a time when the peer may not have seen the entity.
			b.change(index, c, after, 1)
		}
	}
}

// appendEdges writes the edges of a source whose targets the peer sees, if they are not what its mirror has. It does not
// go by when the cell changed, which would tell the peer about the other edges.
func (p *Peer) appendEdges(b *builder, index uint32, c *cell) (seen, sent bool) {
	var before, now []byte
	if p.feed.sight[index] == staying {
		before = p.edges.find(index, c.kind)
	}
	if c.present {
		now = p.nextEdges.add(index, c, p.feed.source.Types[c.kind].Schema, p.feed.sight)
	}
	if bytes.Equal(now, before) {
		return len(now) > 0, false
	}
	if len(now) == 0 {
		b.remove(index, c.kind)
		return false, true
	}
	b.set(index, c.kind, now)
	return true, true
}
