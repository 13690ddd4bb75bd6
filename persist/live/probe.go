package live

import (
	"sync/atomic"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/storage"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// lease is how long a page counts as open after its last request. A browser lets a hidden page ask once a minute.
const lease = 90 * time.Second

// A probe is the inspector's part of a world, which all of the world's attachments share. It implements [storage.Gate].
// Except for stored, its fields are used only while the world is at rest; see [turns].
type probe struct {
	owner *ecs.World
	world *storage.World
	turns
	stored atomic.Pointer[slot.Slot] // of the open slot, as of the last request

	pages   map[string]time.Time // when each last asked
	profile *profile             // nil while no page is open
	paused  bool
	steps   int  // how many ticks may still run in the pause
	ticked  bool // a tick was let through, and the profile has not heard of it

	numbering numbering
	transient map[*storage.Type]*binding.Bound
}

func probeOf(w *ecs.World) *probe {
	world := storage.Of(w)
	if p, ok := world.Gate.(*probe); ok {
		return p
	}
	p := &probe{owner: w, world: world, pages: map[string]time.Time{}, transient: map[*storage.Type]*binding.Bound{}}
	p.turns.init(world)
	world.Gate = p
	return p
}

// BeforeTick implements [storage.Gate].
func (p *probe) BeforeTick() bool {
	if !p.turns.give() {
		return false
	}
	if p.profile == nil {
		return true
	}
	p.catchUp()
	if p.paused && p.steps == 0 {
		return false
	}
	p.steps = max(p.steps-1, 0)
	p.ticked = p.profile != nil
	return true
}

// catchUp notes the last tick, and forgets the pages that have stopped asking.
func (p *probe) catchUp() {
	if p.ticked {
		p.ticked = false
		p.profile.noteTick(p.owner, p.slot())
		if p.paused {
			p.commit()
		}
	}
	for page, asked := range p.pages {
		if time.Since(asked) > lease {
			p.leave(page)
		}
	}
}

// greet renews the lease of a page. With the first, measuring starts.
func (p *probe) greet(page string) {
	p.pages[page] = time.Now()
	if p.profile == nil {
		p.profile = newProfile()
		p.world.Inspected = true
		binding.Declarations(p.owner).Meter = p.profile
	}
}

// leave ends the lease of a page. With the last, measuring stops and a paused game goes on.
func (p *probe) leave(page string) {
	delete(p.pages, page)
	if len(p.pages) > 0 {
		return
	}
	p.profile = nil
	p.paused = false
	p.steps = 0
	p.ticked = false
	p.world.Inspected = false
	binding.Declarations(p.owner).Meter = nil
}

// slot returns the slot that has been open on the world the longest, or nil.
func (p *probe) slot() binding.OpenSlot {
	if open := binding.Declarations(p.owner).Slots; len(open) > 0 {
		return open[0]
	}
	return nil
}

// commit saves what the inspector has done, since no tick may follow for a long time. The time that this takes is not the game's.
func (p *probe) commit() {
	profile := p.profile
	before := profile.capture
	for _, s := range binding.Declarations(p.owner).Slots {
		s.Commit()
	}
	profile.capture = before
}
