package persist

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/valyala/bytebufferpool"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// maxBacklog is how much may wait for a slow store before Update skips captures. The next one
// covers whatever they missed, so memory stays flat.
const maxBacklog = 1 << 20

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
	pacer       pacer
	wanted      bool     // Commit was called at a moment when the world could not be captured
	unannounced []string // the tracked types whose audit has failed
	told        bool     // the game has heard that capturing fails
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
	start := time.Now()
	due := false
	if ticked && !s.config.manual && !s.loading {
		due = s.pacer.ticked(start)
	}
	if s.wanted {
		s.Commit()
		return
	}
	if !due {
		return
	}
	status := s.writer.Status()
	if status.Fenced || status.Backlog > maxBacklog {
		return
	}
	size, err := s.capture(status, start, paced)
	s.tellNew(err)
	if s.config.everyTick {
		return
	}
	if urgent := s.pacer.captured(start, size, s.config.commitEvery); urgent {
		s.writer.Hurry()
	}
}

func (w *watcher) TickSet() { w.writer.WentBack(w.world.Tick) }

func (w *watcher) TickPanicked() {
	s := (*Slot)(w)
	if s.closing || s.config.manual {
		return
	}
	s.pacer.due = time.Time{} // The next whole tick is captured, which clears the error.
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
	_, err := s.capture(s.writer.Status(), time.Now(), exact)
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

// A thoroughness says who asks for a capture.
type thoroughness int

const (
	paced thoroughness = iota // Update does, so tracked types are trusted
	exact                     // the game does
)

// capture queues the difference between the world and the last commit, and returns its size, which is 0 if nothing was
// queued. If only the tick differs, Update queues that just once in maxGap.
func (s *Slot) capture(status slot.Status, now time.Time, how thoroughness) (size int, err error) {
	returned := false
	defer func() {
		if !returned {
			s.shadow = nil // It may be ahead of the log.
			err = errCapturePanicked
			s.tellNew(err)
		}
		s.setCaptureErr(err)
	}()
	if s.followsLog(status) {
		size, err = s.advance(status, now, how)
	} else {
		err = s.restart(now)
	}
	if err == nil {
		s.config.rewind = nil // From here on, Slot.Load means the newest state.
	}
	if meter := s.binding.Meter; meter != nil {
		meter.Captured(time.Since(now))
	}
	returned = true
	return size, err
}

// followsLog reports whether the next commit can be a patch.
func (s *Slot) followsLog(status slot.Status) bool {
	if s.shadow == nil || status.Broken || !sameSchemas(s.schemas, s.binding.Schemas()) {
		return false
	}
	if s.epoch == s.world.Epoch {
		return true
	}
	from := &s.binding.Origin
	return status.Format2 && from.Epoch == s.world.Epoch && from.Slot == s.config.slot.Name && s.writer.Names(from.Lineage)
}

func sameSchemas(a, b []*archive.Schema) bool { return slices.EqualFunc(a, b, (*archive.Schema).Equal) }

func (s *Slot) restart(now time.Time) error {
	if !s.config.manual {
		s.binding.KeepMaps()
	}
	a, keys, err := s.binding.Start(s.config.slot.Env.Limits)
	if err == nil {
		err = s.config.describe(a)
	}
	if err != nil {
		return err
	}
	s.last = s.config.stamp(a.Tick, now)
	s.writer.Restart(a.Clone(), s.last, s.pin)
	s.pin = false
	s.pacer.played = 0
	s.pacer.committed = now
	s.keys = keys
	s.checkedKeys = len(a.Prefabs)
	s.schemas = a.Schemas
	s.epoch = s.world.Epoch
	if !s.config.manual {
		s.shadow = patch.NewShadow(a.Clone())
	}
	return nil
}

func (s *Slot) advance(status slot.Status, now time.Time, how thoroughness) (int, error) {
	// Commit is never skipped. When commits pile up, one that holds the whole world takes their place.
	whole := status.Backlog > maxBacklog && status.Backlog > 2*(maxBacklog+s.shadow.Size())
	readAll := how == exact || whole || !status.Format2
	a, hints, err := s.binding.Changes(s.keys, s.config.slot.Env.Limits, readAll)
	if err == nil && len(a.Prefabs) != s.checkedKeys {
		err = s.config.describe(a) // A key that could not be read back would spoil the whole log.
	}
	if err != nil {
		s.binding.Distrust()
		return 0, err
	}
	s.checkedKeys = len(a.Prefabs)
	if hints != nil {
		s.binding.Audit(s.shadow.Archive(), s.tellUnannounced)
	}
	if whole {
		s.shadow.Forget()
	}
	buf := patchPool.Get()
	defer patchPool.Put(buf)
	commit, changed := s.diff(buf, a, hints, status.Format2)
	branches := s.epoch != s.world.Epoch
	onlyTicked := !changed && !branches
	if onlyTicked && how == paced && !s.config.everyTick && !s.pacer.overdue(now) {
		return 0, nil
	}
	commit.Stamp = s.config.stamp(a.Tick, now)
	if onlyTicked && commit.Tick == s.last.Tick && commit.Label == s.last.Label {
		return 0, nil
	}
	if status.Format2 {
		s.number(&commit, branches, status.Lineage)
	}
	s.writer.Append(commit, whole)
	s.last = commit.Stamp
	s.epoch = s.world.Epoch
	return len(commit.Patch), nil
}

// tellUnannounced reports a tracked type once.
func (s *Slot) tellUnannounced(name string, e archive.ID) {
	if slices.Contains(s.unannounced, name) {
		return
	}
	s.unannounced = append(s.unannounced, name)
	if e != 0 {
		name += " of entity " + e.String()
	}
	s.tell(fmt.Errorf("%s is tracked, and was written without Set or MarkModified, or by a loop with ReadOnly; it is saved now, but such writes are saved late", name))
}

// diff makes the shadow equal to now, and returns the patch as a commit without a stamp.
func (s *Slot) diff(buf *bytebufferpool.ByteBuffer, now *archive.Archive, hints patch.Hints, format2 bool) (commit chunk.Commit, changed bool) {
	if !format2 {
		buf.B, changed = s.shadow.Advance(buf.B, now)
		return chunk.Commit{Patch: buf.B, Cost: len(buf.B)}, changed
	}
	options := patch.Options{Hints: hints}
	if meter := s.binding.Meter; meter != nil {
		options.Tally = meter.Wrote
	}
	var result patch.Result
	buf.B, result = s.shadow.Diff(buf.B, now, options)
	return chunk.Commit{Patch: buf.B, Cost: result.Cost, Digest: s.shadow.Digest(nil), Checked: true}, result.Changed
}

// number gives a commit of format 2 its place in the lineage.
func (s *Slot) number(commit *chunk.Commit, branches bool, lineage uint64) {
	commit.Played = s.pacer.played.Milliseconds()
	commit.Number = s.last.Number + 1
	commit.Branch = s.last.Branch
	if !branches {
		return
	}
	commit.Branch++
	if from := &s.binding.Origin; from.Lineage == lineage {
		commit.Parent = chunk.Parent{Known: true, Branch: from.Branch, Number: from.Commit}
	}
}
