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

// longestHold is how long a page may keep the game from ticking for one edit, which takes a copy of the world.
const longestHold = 30 * time.Second

// A page is a page of the viewer that has the game open.
type page struct {
	asked     time.Time // when its last request came
	mayEdit   bool
	heldUntil time.Time // the game does not tick before then; see [link.Hold]
}

// A probe is the inspector's part of a world, which all of the world's attachments share. It implements [storage.Gate].
// Except for stored, its fields are used only while the world is at rest; see [turns].
type probe struct {
	owner  *ecs.World
	world  *storage.World
	turns  turns
	stored atomic.Pointer[slot.Slot] // of the open slot, as of the last request

	pages   map[string]*page
	profile *profile // nil while no page is open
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
	p := &probe{owner: w, world: world, pages: map[string]*page{}, transient: map[*storage.Type]*binding.Bound{}}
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
	if p.paused && p.steps == 0 || p.held() {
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
	for name, open := range p.pages {
		if time.Since(open.asked) > lease {
			p.leave(name)
		}
	}
	if p.paused && !p.canBeResumed() {
		p.resume()
	}
}

// canBeResumed reports whether a page is open that may end a pause.
func (p *probe) canBeResumed() bool {
	for _, open := range p.pages {
		if open.mayEdit {
			return true
		}
	}
	return false
}

func (p *probe) resume() {
	p.paused = false
	p.steps = 0
}

// held reports whether some page is in the middle of an edit.
func (p *probe) held() bool {
	for _, open := range p.pages {
		if time.Now().Before(open.heldUntil) {
			return true
		}
	}
	return false
}

// endHold ends the hold of a page, and reports whether it has lasted until now.
func (p *page) endHold() bool {
	lasted := time.Now().Before(p.heldUntil)
	p.heldUntil = time.Time{}
	return lasted
}

// greet renews the lease of a page. With the first, measuring starts.
func (p *probe) greet(name string, mayEdit bool) {
	if p.pages[name] == nil {
		p.pages[name] = &page{}
	}
	p.pages[name].asked = time.Now()
	p.pages[name].mayEdit = mayEdit
	if p.profile == nil {
		p.profile = newProfile()
		p.world.Inspected = true
		binding.Declarations(p.owner).Meter = p.profile
	}
}

// leave ends the lease of a page. With the last, measuring stops and a paused game goes on.
func (p *probe) leave(name string) {
	delete(p.pages, name)
	if len(p.pages) > 0 {
		return
	}
	p.resume()
	p.profile = nil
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
