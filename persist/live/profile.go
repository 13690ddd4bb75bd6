package live

import (
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// window is how many ticks, and how many seconds, a profile keeps.
const window = 240

// A profile measures a game while a page is open. It implements [binding.Meter].
type profile struct {
	count    int // how many ticks have been noted; the arrays hold the nth at n%window
	ticks    [window]uint64
	captures [window]time.Duration
	systems  map[*ecs.System]*[window]time.Duration
	capture  time.Duration // since the last tick was noted

	lastTick time.Time
	slot     binding.OpenSlot
	written  int64 // the bytes that the slot had written when the last tick was noted
	seconds  []link.Second
	second   link.Second // the one that is under way
	total    link.Second

	writing sync.Mutex
	writers map[string]uint64
}

func newProfile() *profile {
	return &profile{systems: map[*ecs.System]*[window]time.Duration{}, writers: map[string]uint64{}, lastTick: time.Now()}
}

// Captured implements [binding.Meter].
func (p *profile) Captured(took time.Duration) { p.capture += took }

// Wrote implements [binding.Meter].
func (p *profile) Wrote(s *archive.Schema, bytes int) {
	p.writing.Lock()
	defer p.writing.Unlock()
	name := ""
	if s != nil {
		name = s.Name
	}
	p.writers[name] += uint64(bytes)
}

// noteTick takes the measures of the tick that has ended. slot may be nil.
func (p *profile) noteTick(w *ecs.World, slot binding.OpenSlot) {
	at := p.count % window
	p.count++
	p.ticks[at] = w.Tick()
	p.captures[at] = p.capture
	p.capture = 0
	for s := range w.Systems() {
		if p.systems[s] == nil {
			p.systems[s] = new([window]time.Duration)
		}
		p.systems[s][at] = s.Elapsed()
	}
	if at == 0 {
		p.forgetRemoved(w)
	}
	p.noteWrites(slot)
}

func (p *profile) forgetRemoved(w *ecs.World) {
	kept := map[*ecs.System]*[window]time.Duration{}
	for s := range w.Systems() {
		kept[s] = p.systems[s]
	}
	p.systems = kept
}

// noteWrites counts play as a slot does: a gap between ticks is a second at most.
func (p *profile) noteWrites(slot binding.OpenSlot) {
	now := time.Now()
	passed := link.Second{Played: microseconds(min(now.Sub(p.lastTick), time.Second))}
	p.lastTick = now
	if slot != nil {
		written := slot.Written()
		if slot == p.slot {
			passed.Bytes = uint64(written - p.written)
		}
		p.written = written
	}
	p.slot = slot
	for _, sum := range []*link.Second{&p.second, &p.total} {
		sum.Played += passed.Played
		sum.Bytes += passed.Bytes
	}
	if p.second.Played >= microseconds(time.Second) {
		p.seconds = append(p.seconds[max(0, len(p.seconds)-window+1):], p.second)
		p.second = link.Second{}
	}
}

func microseconds(d time.Duration) uint64 { return uint64(max(d.Microseconds(), 0)) }

// report returns the measures, in memory of their own.
func (p *profile) report(w *ecs.World) link.Profile {
	r := link.Profile{Capture: p.inOrder(&p.captures), Seconds: append([]link.Second(nil), p.seconds...), Total: p.total}
	for n := max(0, p.count-window); n < p.count; n++ {
		r.Ticks = append(r.Ticks, p.ticks[n%window])
	}
	for s := range w.Systems() {
		r.Systems = append(r.Systems, link.System{Name: s.Name(), Enabled: s.Enabled(), Times: p.inOrder(p.systems[s])})
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	for name, bytes := range p.writers {
		r.Writers = append(r.Writers, link.Writer{Name: name, Bytes: bytes})
	}
	return r
}

// inOrder returns the times of the ticks that are kept, oldest first. They are all 0 if times is nil.
func (p *profile) inOrder(times *[window]time.Duration) []uint64 {
	first := max(0, p.count-window)
	ordered := make([]uint64, p.count-first)
	if times == nil {
		return ordered
	}
	for i := range ordered {
		ordered[i] = microseconds(times[(first+i)%window])
	}
	return ordered
}
