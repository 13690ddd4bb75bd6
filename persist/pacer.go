package persist

import (
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
)

// Update captures as often as these allow, and at least once in maxGap.
const (
	timeShare      = 33 // capturing takes one part in this many of the time
	bytesPerSecond = 16_000
	commitOverhead = 16 // about the bytes that a commit takes besides its patch
	maxGap         = time.Second
)

// A pacer decides which ticks Update captures, and measures play time.
type pacer struct {
	played    time.Duration // in this lineage
	lastTick  time.Time
	tickGap   time.Duration // between the last two ticks
	committed time.Time     // when Update last queued a commit

	due      time.Time // the first tick from this time on is captured
	latest   time.Time // the last tick before this time is captured, even if that is not due
	earliest time.Time // no tick before this time is captured
}

// start is called when the slot is open. A log that is being upgraded gets a moment for that, since its first commit
// is much smaller in format 2.
func (p *pacer) start(now time.Time, upgrading bool) {
	p.lastTick = now
	if upgrading {
		p.earliest = now.Add(maxGap / 2)
	}
}

// ticked notes the end of a tick, and reports whether to capture it. A gap between ticks counts as a second of play at
// most, so a pause does not age the history.
func (p *pacer) ticked(now time.Time) bool {
	p.tickGap = min(now.Sub(p.lastTick), maxGap)
	p.played += p.tickGap
	p.lastTick = now
	if now.Before(p.earliest) {
		return false
	}
	return !now.Before(p.due) || now.Add(p.tickGap).After(p.latest)
}

// overdue reports whether the next tick is likely to come more than maxGap after the last commit.
func (p *pacer) overdue(now time.Time) bool { return now.Add(p.tickGap).Sub(p.committed) > maxGap }

// captured sets the time of the next capture, given the size of the commit that this one queued, if any. It reports
// whether that commit is to be written without waiting for more: none would come, or it has waited long already.
func (p *pacer) captured(start time.Time, size int, every time.Duration) (urgent bool) {
	gap := timeShare * time.Since(start)
	if size > 0 {
		gap = max(gap, time.Duration(size+commitOverhead)*time.Second/bytesPerSecond)
		urgent = p.overdue(start)
		p.committed = start
	}
	gap = max(gap, every)
	p.due = start.Add(gap)
	p.earliest = start.Add(every)
	p.latest = start.Add(maxGap)
	if deadline := p.committed.Add(maxGap); deadline.After(start) {
		p.latest = deadline
	}
	return size > 0 && (urgent || gap >= slot.DefaultChunkWait)
}
