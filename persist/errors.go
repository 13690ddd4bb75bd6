package persist

import (
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// The kinds of failure, for [errors.Is].
var (
	ErrNotFound    = store.ErrNotFound    // there is no such save
	ErrExists      = slot.ErrExists       // there is one, and the call does not replace it
	ErrCorrupt     = fault.ErrCorrupt     // it is damaged, cut short, or not a save
	ErrTooNew      = fault.ErrTooNew      // a later format, game version or type version wrote it
	ErrWrongGame   = fault.ErrWrongGame   // it has another game's name, or none of this game's types
	ErrSchema      = fault.ErrSchema      // a type cannot be saved, or saved data has no place in it
	ErrCodec       = fault.ErrCodec       // its codec or compression was not given
	ErrLimit       = fault.ErrLimit       // it is past one of the limits; see [WithLimits]
	ErrDiverged    = fault.ErrDiverged    // the checkpoint was swapped or edited under its log
	ErrLocked      = store.ErrLocked      // another process or tab has the slot open
	ErrFenced      = fault.ErrFenced      // another writer has taken over; this one saves no more
	ErrFull        = store.ErrFull        // the disk or quota is full
	ErrUnavailable = store.ErrUnavailable // the store fails or does not answer
)

var (
	errBusy    = errors.New("it was called inside a tick or a query loop; call it between ticks, or use Slot.Commit")
	errTorn    = errors.New("the last tick panicked, so the world is not at a whole tick; run another tick, or load")
	errLoading = errors.New("the slot is loading; wait for Slot.Load to return")
	errClosed  = errors.New("the slot is closed")
	errManual  = errors.New("the slot was opened with persist.Manual(), so only Slot.Save writes")
	errAbsent  = slot.ErrAbsent
)

// failed puts the operation and the slot's name before an error, if there is one.
func failed(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("persist: %s %q: %w", op, name, err)
}
