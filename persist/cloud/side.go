package cloud

import (
	"context"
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
	cache   *cache // nil if the checkpoint is read from the store
	record  record
	state   *slot.State
	digest  uint64 // of its world; 0 if it has none
	summary persist.Summary
}

func (s *side) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the %s side: %w", s.which, err)
}

// log returns the slot to read and write. Its store may hide the locks.
func (s *side) log() *slot.Slot {
	slot := s.slot
	if s.cache != nil {
		slot.Store = s.cache
	}
	return &slot
}

func (s *side) read(ctx context.Context) error {
	if err := s.readRecord(ctx); err != nil {
		return err
	}
	return s.readState(ctx)
}

func (s *side) readState(ctx context.Context) (err error) {
	if s.state, err = s.log().Recover(ctx); err != nil || s.state.Fresh() {
		return s.failed(err)
	}
	a := s.state.Archive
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
		return fault.New(fault.ErrWrongGame, "wrong game: the %s save is of %q, and this is %q", s.which, found.Game, game)
	case set.Game != "" && found.Version > set.Version:
		return fault.New(fault.ErrTooNew, "too new: the %s save is of %s version %d, and this is version %d; update the game", s.which, game, found.Version, set.Version)
	}
	return nil
}

// write makes the world of another side this one's.
func (s *side) write(ctx context.Context, from *side, whole bool) (err error) {
	s.state, err = s.log().Advance(ctx, s.state, from.state.Archive, whole)
	s.digest, s.summary = from.digest, from.summary
	return s.failed(err)
}

// keep copies the side's world into a slot of its own. The name comes from the world, so a choice that is
// made again after a failure finds its copy.
func (s *side) keep(ctx context.Context) (string, error) {
	ext := path.Ext(s.slot.Name)
	stem := strings.TrimSuffix(s.slot.Name, ext) + fmt.Sprintf(".kept-%08x", s.digest>>32)
	for n := 1; ; n++ {
		copied := &side{which: s.which, slot: s.slot}
		if copied.slot.Name = stem + ext; n > 1 {
			copied.slot.Name = stem + "-" + strconv.Itoa(n) + ext
		}
		if err := slot.CheckName(copied.slot.Name); err != nil {
			return "", fault.New(store.ErrName, "the slot's name is too long to add .kept- and a number to; copy it to a shorter one")
		}
		switch err := copied.readState(ctx); {
		case err != nil && !slot.Unreadable(err):
			return "", err
		case err == nil && copied.state.Fresh():
			return copied.slot.Name, copied.write(ctx, s, true)
		case err == nil && copied.digest == s.digest:
			return copied.slot.Name, nil
		}
	}
}
