package inspect

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// A Source is where a save is read from: a slot with its log, a plain save, or an export. It takes no
// lock and writes nothing, and each call reads the store anew.
type Source struct {
	slot slot.Slot
	last atomic.Pointer[history.History] // the last reading of its history, which spares the next the blobs that it knows
}

// FromStore returns the source with the given name. log is the store of its chunks, if that is another.
func FromStore(s, log store.Store, name string, formats slot.Formats) *Source {
	return &Source{slot: slot.Slot{Store: s, Log: log, Name: name, Formats: formats}}
}

// Name returns the name of the slot in its store.
func (s *Source) Name() string { return s.slot.Name }

// HasPast reports whether the slot has chunks or earlier checkpoints, in either of its stores.
func (s *Source) HasPast(ctx context.Context) bool {
	blobs, _ := s.slot.Blobs(ctx)
	return len(blobs) > 0
}

// Stamp reads no blob, and returns text that changes whenever the slot does.
func (s *Source) Stamp(ctx context.Context) (string, error) {
	info, err := s.slot.Store.Stat(ctx, s.slot.Name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	blobs, err := s.slot.Blobs(ctx)
	return decimal(xxhash.Sum64(fmt.Append(nil, info.Version, blobs))), err
}

// A reading is a slot and what replaying it gave.
type reading struct {
	slot  *slot.Slot
	state *slot.State
	cause error // why it cannot be recovered
	inner bool  // the slot is that inside an export
}

func (s *Source) paced(pause func()) *slot.Slot {
	paced := s.slot
	paced.Env.Pause = pause
	return &paced
}

// readHistory verifies every blob of from, which is the source's slot or the one inside it.
func (s *Source) readHistory(ctx context.Context, from *slot.Slot, inner bool) (*history.History, error) {
	if inner {
		return history.Read(ctx, from, history.Options{Thorough: true})
	}
	h, err := history.Read(ctx, from, history.Options{Thorough: true, Earlier: s.last.Load()})
	if err == nil {
		s.last.Store(h)
	}
	return h, err
}

// read recovers the slot, or the one inside it if it is an export.
func (s *Source) read(ctx context.Context, pause func()) (reading, error) {
	r := reading{slot: s.paced(pause)}
	r.state, r.cause = r.slot.Recover(ctx)
	if errors.Is(r.cause, fault.ErrCorrupt) && r.state != nil && r.state.Archive == nil {
		inner, err := unbundled(ctx, r.slot)
		if err != nil {
			return r, err
		}
		if inner != nil {
			r.slot = inner
			r.inner = true
			r.state, r.cause = inner.Recover(ctx)
		}
	}
	switch {
	case r.cause == nil && r.state.Fresh():
		return r, slot.ErrAbsent
	// A log that was not given is whole somewhere, so going on without it would lose play for no reason.
	case r.cause == nil, slot.Salvageable(r.cause) && (r.slot.Log != nil || !errors.Is(r.cause, store.ErrNotFound)):
		return r, nil
	}
	return r, r.cause
}

// unbundled returns the slot inside an export, or nil if the blob is none.
func unbundled(ctx context.Context, from *slot.Slot) (*slot.Slot, error) {
	data, _, err := from.Store.Get(ctx, from.Name)
	if err == nil {
		data, err = from.Expand(data, from.Env)
	}
	if err != nil || !slot.IsExport(data) {
		return nil, nil //nolint:nilerr // the caller has the error of its own attempt
	}
	bundle, err := export.Decode(data, from.Env.Pause)
	if err != nil {
		return nil, err
	}
	return export.Mount(ctx, bundle, from.Formats)
}

// Open returns the newest state. The error for a damaged save is a fault.ErrCorrupt or
// fault.ErrDiverged that says where.
func (s *Source) Open(ctx context.Context) (w *World, err error) {
	err = work(ctx, "reading", 0, func(j *job) error {
		r, err := s.read(ctx, j.pause)
		if err != nil {
			return err
		}
		if r.cause == nil {
			w = worldOf(r.state)
		}
		return r.cause
	})
	return w, err
}

func worldOf(st *slot.State) *World {
	if st.Edited || st.Detached || st.Archive.Envelope.LogElsewhere {
		detach(st.Archive)
	}
	w := NewWorld(st.Archive)
	if st.Codec != nil {
		w.Format = st.Codec.Name()
	}
	return w
}

// detach takes an archive out of its slot. Written to a file with its envelope, it could later be put
// back under a log that does not continue it, and nothing would notice.
func detach(a *archive.Archive) {
	a.Envelope = archive.Envelope{Time: a.Envelope.Time, Label: a.Envelope.Label}
}

// Salvage is [Source.Open], except that from a damaged save it returns the newest state that can be
// proved, with sentences that say what is wrong and, last, what is lost.
func (s *Source) Salvage(ctx context.Context) (w *World, lost []string, err error) {
	err = work(ctx, "reading", 0, func(j *job) error {
		r, err := s.read(ctx, j.pause)
		if err != nil {
			return err
		}
		if r.cause != nil {
			var loss *history.Loss
			if r.state, loss, err = r.salvage(ctx); err != nil {
				return err
			}
			lost = append(sentences(loss.Damage, r.cause), kept(loss))
		}
		w = worldOf(r.state)
		return nil
	})
	return w, lost, err
}

const nothingLeft = "no earlier state is left to salvage"

func (r reading) salvage(ctx context.Context) (*slot.State, *history.Loss, error) {
	st, loss, err := history.Salvage(ctx, r.slot, r.cause)
	if errors.Is(err, r.cause) {
		return nil, nil, fault.Corrupt("%v; %s", r.cause, nothingLeft)
	}
	if err == nil && st.Codec == nil {
		st.Codec = codecOf(ctx, r.slot)
	}
	return st, loss, err
}

func kept(loss *history.Loss) string { return "the newest sound state is " + loss.String() }

// sentences describes each damaged blob. cause, which may be nil, is added unless one of them tells it.
func sentences(damage []history.Damage, cause error) []string {
	var texts []string
	for _, d := range damage {
		texts = append(texts, d.Name+": "+d.Err.Error())
	}
	if cause != nil && (len(texts) == 0 || !errors.Is(cause, fault.ErrCorrupt)) {
		texts = append(texts, cause.Error())
	}
	return texts
}
