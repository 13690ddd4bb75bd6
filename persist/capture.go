package persist

import (
	"errors"
	"slices"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// Update captures as often as these allow, and at least once in maxGap.
const (
	timeShare      = 33 // capturing takes one part in this many of the time
	bytesPerSecond = 1 << 20
	maxGap         = time.Second
	// maxBacklog is how much may wait for a slow store before Update skips captures. The next one
	// covers whatever they missed, so memory stays flat.
	maxBacklog = 1 << 20
)

var (
	errClosedTorn      = errors.New("the last tick panicked, so the slot keeps its last commit, and what came after that is lost")
	errCapturePanicked = errors.New("the game's label or one of its marshalers panicked while the world was captured")
)

// A capturer is the part of a slot that turns the world into commits.
type capturer struct {
	shadow      *patch.Shadow // nil if the next commit must start a lineage
	keys        *binding.Keys
	schemas     []*archive.Schema
	epoch       uint64
	checkedKeys int        // how many prefab keys are known to be good
	pin         bool       // the lineage that is replaced next is never pruned
	last        slot.Stamp // of the last commit
	due         time.Time  // when Update may capture next
	wanted      bool       // Commit was called at a moment when the world could not be captured
	told        bool       // the game has heard that capturing fails
}

var patchPool bytebufferpool.Pool

// A watcher is a slot as its world sees it.
type watcher Slot

func (w *watcher) AtRest(ticked bool) {
	s := (*Slot)(w)
	if s.closing {
		return
	}
	if s.leaving.Load() != nil {
		s.closeForSignal()
		return
	}
	if s.wanted {
		s.Commit()
		return
	}
	if !ticked || s.config.manual || s.loading {
		return
	}
	start := time.Now()
	if start.Before(s.due) {
		return
	}
	status := s.writer.Status()
	if status.Fenced || status.Backlog > maxBacklog {
		return
	}
	size, err := s.capture(status, start, s.config.everyTick)
	s.tellNew(err)
	if !s.config.everyTick {
		s.due = start.Add(min(max(timeShare*time.Since(start), time.Duration(size)*time.Second/bytesPerSecond), maxGap))
	}
}

func (w *watcher) TickPanicked() {
	s := (*Slot)(w)
	if s.closing || s.config.manual {
		return
	}
	s.due = time.Time{} // The next whole tick is captured, which clears the error.
	s.setCaptureErr(errTorn)
	s.tellNew(errTorn)
}

// fallBehind notes that the world has something to save which no commit holds.
func (s *Slot) fallBehind() {
	if s.behindSince.Load() == nil {
		s.behindSince.Store(new(time.Now()))
	}
}

// setCaptureErr tells [Slot.Status] why the world cannot be captured, or with nil that it just was.
func (s *Slot) setCaptureErr(err error) {
	if err == nil {
		s.captureErr.Store(nil)
		s.behindSince.Store(nil)
		return
	}
	s.captureErr.Store(new(err))
	s.fallBehind()
}

func (s *Slot) closeForSignal() {
	if ctx := s.leaving.Swap(nil); ctx != nil {
		if err := s.close(*ctx); err != nil {
			s.tell(err)
		}
		ignoreSignals(s)
	}
}

// commit captures, and asks for it to be written now.
func (s *Slot) commit() error {
	if s.world.Torn {
		return errTorn
	}
	s.wanted = false
	_, err := s.capture(s.writer.Status(), time.Now(), true)
	s.writer.Hurry()
	return err
}

// tellNew reports a failure to capture, unless the capture before failed too.
func (s *Slot) tellNew(err error) {
	if err != nil && !s.told {
		s.tell(err)
	}
	s.told = err != nil
}

// capture queues the difference between the world and the last commit, and returns its size. If only
// the tick differs, that is queued just once in maxGap, unless exact.
func (s *Slot) capture(status slot.Status, now time.Time, exact bool) (size int, err error) {
	returned := false
	defer func() {
		if !returned {
			s.shadow = nil // It may be ahead of the log.
			err = errCapturePanicked
			s.tellNew(err)
		}
		s.setCaptureErr(err)
	}()
	if s.shadow == nil || s.epoch != s.world.Epoch || status.Damaged || !sameSchemas(s.schemas, s.binding.Schemas()) {
		err = s.restart(now)
	} else {
		size, err = s.advance(status, now, exact)
	}
	returned = true
	return size, err
}

func sameSchemas(a, b []*archive.Schema) bool { return slices.EqualFunc(a, b, (*archive.Schema).Equal) }

func (s *Slot) restart(now time.Time) error {
	a, keys, err := s.binding.Start(s.config.slot.Env.Limits)
	if err == nil {
		err = s.config.describe(a)
	}
	if err != nil {
		return err
	}
	s.last = s.config.stamp(a.Tick, now)
	s.writer.Restart(a.Clone(), s.last, s.pin)
	s.checkedKeys = len(a.Prefabs)
	s.config.rewind = nil // from here on, Slot.Load means the newest state
	s.keys, s.schemas, s.epoch, s.pin = keys, a.Schemas, s.world.Epoch, false
	if !s.config.manual {
		s.shadow = patch.NewShadow(a.Clone())
	}
	return nil
}

func (s *Slot) advance(status slot.Status, now time.Time, exact bool) (int, error) {
	a, err := s.binding.Snapshot(s.keys, s.config.slot.Env.Limits)
	if err == nil && len(a.Prefabs) != s.checkedKeys {
		err = s.config.describe(a) // a key that could not be read back would spoil the whole log
	}
	if err != nil {
		return 0, err
	}
	s.checkedKeys = len(a.Prefabs)
	// Commit is never skipped. When commits pile up, one that holds the whole world takes their place.
	whole := status.Backlog > 2*(maxBacklog+s.shadow.Size())
	if whole {
		s.shadow.Forget()
	}
	buf := patchPool.Get()
	defer patchPool.Put(buf)
	var changed bool
	buf.B, changed = s.shadow.Advance(buf.B, a)
	if !changed && !exact && now.Sub(time.UnixMilli(s.last.Time)).Abs() < maxGap {
		return 0, nil
	}
	if stamp := s.config.stamp(a.Tick, now); changed || stamp.Tick != s.last.Tick || stamp.Label != s.last.Label {
		s.writer.Append(buf.B, stamp, whole)
		s.last = stamp
	}
	return buf.Len(), nil
}
