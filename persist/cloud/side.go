package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

// A side is the slot in one of the stores, as a sync found or left it.
type side struct {
	which   string
	slot    slot.Slot
	record  record
	state   *slot.State
	digest  uint64 // of its world; 0 if it has none
	summary persist.Summary
}

func (s *side) failed(err error) error {
	if err == nil {
		return nil
	}
	return s.blame(fmt.Errorf("the %s side: %w", s.which, err))
}

// blame marks an error as this side's, and leaves its text as it is.
func (s *side) blame(err error) error {
	if s.which == "remote" {
		return ofRemote(err)
	}
	return err
}

// ErrRemote tells, with [errors.Is], that a failure lies with the remote store or the save in it. The error has its own kind too.
var ErrRemote = errors.New("the remote side failed")

// ofRemote adds [ErrRemote] to the kinds of an error, if there is one.
func ofRemote(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(ErrRemote, "%w", err)
}

func (s *side) read(ctx context.Context) error {
	if err := s.readRecord(ctx); err != nil {
		return err
	}
	return s.readState(ctx)
}

func (s *side) readState(ctx context.Context) error { return s.recoverFrom(ctx, s.slot.Store) }

// recoverFrom reads the side's slot from its own store, or from a cache of that.
func (s *side) recoverFrom(ctx context.Context, from store.Store) (err error) {
	source := s.slot
	source.Store = from
	if s.state, err = source.Recover(ctx); err != nil || s.state.Fresh() {
		return s.failed(err)
	}
	a := s.state.Archive
	// A side is known by its lineage until it has a record, so a first push need write that only once.
	if s.record.id == 0 {
		s.record.id = a.Envelope.Lineage
	}
	s.digest = a.Digest(s.slot.Env)
	s.summary = persist.Summary{Name: s.slot.Name, Game: a.Game, Version: a.GameVersion, Tick: a.Tick, Label: a.Envelope.Label, Size: int64(a.Size())}
	if a.Envelope.Time != 0 {
		s.summary.Time = time.UnixMilli(a.Envelope.Time)
	}
	return nil
}

func (s *side) checkGame(game string, set settings.Settings) error {
	switch found := s.summary; {
	case found.Game == "" || game == "":
	case found.Game != game:
		return s.blame(fault.New(fault.ErrWrongGame, "wrong game: the %s save is of %q, and this is %q", s.which, found.Game, game))
	case set.Game != "" && found.Version > set.Version:
		return s.blame(fault.New(fault.ErrTooNew, "too new: the %s save is of %s version %d, and this is version %d; update the game", s.which, game, found.Version, set.Version))
	}
	return nil
}

// write makes the world of another side this one's. With a lineage other than 0, it starts that.
func (s *side) write(ctx context.Context, from *side, lineage uint64) (err error) {
	if lineage == 0 {
		s.state, err = s.slot.Advance(ctx, s.state, from.state.Archive)
	} else {
		s.state, err = s.slot.Supersede(ctx, s.state, from.state.Archive, lineage)
	}
	s.digest = from.digest
	s.summary = from.summary
	return s.failed(err)
}

// takeAttachments gives the side the attachments of another, unless it has them.
func (s *side) takeAttachments(ctx context.Context, from *side) error {
	wanted, _, err := from.slot.ReadAttachments(ctx)
	if err != nil {
		return from.failed(err)
	}
	held, _, err := s.slot.ReadAttachments(ctx)
	if err == nil && !bytes.Equal(held, wanted) {
		err = s.slot.ReplaceAttachments(ctx, wanted)
	}
	if errors.Is(err, store.ErrFull) {
		return nil // The world matters, and a picture of it does not.
	}
	return s.failed(err)
}

// describe returns the side's summary, with its attachments if they are wanted.
func (s *side) describe(ctx context.Context, attachments bool) (persist.Summary, error) {
	sum := s.summary
	if !attachments || s.state.Fresh() {
		return sum, nil
	}
	blob, _, err := s.slot.ReadAttachments(ctx)
	settings.Attach(&sum, blob)
	return sum, s.failed(err)
}

// keptMark follows the stem of a slot's name in that of a world which lost a choice.
const keptMark = ".kept-"

// keep copies the side's world into a slot of its own. The name comes from the world, so a choice that is
// made again after a failure finds its copy.
func (s *side) keep(ctx context.Context) (string, error) {
	ext := path.Ext(s.slot.Name)
	stem := strings.TrimSuffix(s.slot.Name, ext) + keptMark + fmt.Sprintf("%08x", s.digest>>32)
	for n := 1; ; n++ {
		copied := &side{which: s.which, slot: s.slot}
		copied.slot.Name = stem + ext
		if n > 1 {
			copied.slot.Name = stem + "-" + strconv.Itoa(n) + ext
		}
		if err := slot.CheckName(copied.slot.Name); err != nil {
			return "", fault.New(store.ErrName, "the slot's name is too long to add .kept- and a number to; copy it to a shorter one")
		}
		switch err := copied.readState(ctx); {
		case err != nil && !slot.Unreadable(err):
			return "", err
		case err == nil && copied.state.Fresh():
			if err := copied.write(ctx, s, slot.NewLineage()); err != nil {
				return "", err
			}
			return copied.slot.Name, copied.takeAttachments(ctx, s)
		case err == nil && copied.digest == s.digest:
			return copied.slot.Name, copied.takeAttachments(ctx, s)
		}
	}
}
