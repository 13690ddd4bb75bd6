package persist

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Recovery is the part of a [Report] that tells how the save was found.
type Recovery struct {
	_ struct{} // so that fields can be added

	// Edited means that a text save was changed by hand since it was written.
	Edited bool
	// Replaced is why [Open] could not load the save that [Replace] let it set aside.
	Replaced error
	// Salvaged is what [Salvage] gave up. It is nil if the save was sound.
	Salvaged *Loss
}

// A Loss says what was wrong with a save, and how much play that cost.
type Loss struct {
	_ struct{} // so that fields can be added

	Cause   error    // what loading gives without [Salvage]
	Damaged []string // the names of the blobs that are damaged or missing
	Tick    uint64   // at which the world resumes
	Ticks   uint64   // how many later ones are known to have been saved
	Exact   bool     // no more than those can have been
	Earlier bool     // the world is from a generation that had been replaced
}

// Salvage lets loading accept a loss. From a save that is damaged, or has diverged from its log, it takes
// the newest state that can be proved, from an earlier generation if need be, and fills
// [Recovery.Salvaged]. A slot then keeps the damaged files for good. It never goes back behind a save
// that is only too new, too large or in a format that was not given.
//
// Without this option, the error for such a save says at which tick a salvage would resume. In a browser it does not,
// so that a game which never salvages need not download the code.
func Salvage() Option { return option(func(c *config) { c.salvage = history.Salvage }) }

// A salvager is [history.Salvage].
type salvager func(ctx context.Context, s *slot.Slot, cause error) (*slot.State, *history.Loss, error)

// recover reads the slot, which may be fresh.
func (c *config) recover(ctx context.Context) (*slot.State, Recovery, error) {
	st, recovery, err := c.find(ctx)
	if err == nil && !st.Fresh() {
		err = c.checkBreadth(st.Archive)
	}
	return st, recovery, err
}

// checkBreadth bounds what types that the game does not know can cost. A world keeps a pointer for each
// pair of a type and a table, so a megabyte that declares many of both would take gigabytes.
func (c *config) checkBreadth(a *archive.Archive) error {
	own := archive.Archive{Schemas: c.slot.Env.Schemas}
	unknown := 0
	for _, s := range a.Schemas {
		if own.Schema(s.Name) == nil {
			unknown++
		}
	}
	limit := max(c.slot.Env.Limits.Bytes, archive.Limits{}.WithDefaults().Bytes)
	if int64(unknown)*int64(unknown+len(a.Tables)) > int64(limit/256) {
		return fmt.Errorf("with %d types that this game does not know and %d tables, %w", unknown, len(a.Tables), archive.Exceeded("Bytes", limit))
	}
	return nil
}

// find returns the newest state, or the one that the options ask for.
func (c *config) find(ctx context.Context) (*slot.State, Recovery, error) {
	if c.rewind != nil {
		st, err := c.rewind(ctx, &c.slot)
		return st, Recovery{}, err
	}
	st, cause := c.slot.Recover(ctx)
	if cause == nil {
		// A file that states no digest, such as another engine's, cannot show an edit.
		edited := st.Edited && st.Archive.Envelope.Digest != 0 && st.Archive.Envelope.Digest != st.Archive.Digest(c.slot.Env)
		return st, Recovery{Edited: edited}, nil
	}
	if !slot.Salvageable(cause) {
		return st, Recovery{}, cause
	}
	if c.salvage == nil {
		return st, Recovery{}, c.withWaysOut(ctx, cause)
	}
	saved, loss, err := c.salvage(ctx, &c.slot, cause)
	if err != nil {
		return st, Recovery{}, err
	}
	public := &Loss{Cause: cause, Tick: loss.Kept.Tick, Ticks: loss.Ticks, Exact: loss.Exact, Earlier: loss.Earlier}
	for _, d := range loss.Damage {
		public.Damaged = append(public.Damaged, d.Name)
	}
	return saved, Recovery{Salvaged: public}, nil
}

// withWaysOut adds to the error for a damaged save what can still be had of it.
func (c *config) withWaysOut(ctx context.Context, damage error) error {
	if trialSalvage == nil && errors.Is(damage, slot.ErrInText) {
		return fmt.Errorf("%w; correct the file if it was edited, or else try persist.Salvage()", damage)
	}
	if trialSalvage == nil {
		return fmt.Errorf("%w; persist.Salvage() resumes from the newest state that is sound, if there is one", damage)
	}
	_, loss, err := trialSalvage(ctx, &c.slot, damage)
	switch {
	case err == nil:
		return fmt.Errorf("%w; persist.Salvage() would resume at %s", damage, loss.String())
	case errors.Is(err, damage): // It says that nothing is left, and what to do then.
		return err
	}
	return damage
}

// recoverExisting is recover for calls that need a save.
func (c *config) recoverExisting(ctx context.Context) (*slot.State, Recovery, error) {
	st, recovery, err := c.recover(ctx)
	if err == nil && st.Fresh() {
		err = errAbsent
	}
	return st, recovery, err
}
