package persist

import (
	"context"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/history"
)

// The tests of damage read the loss from the error, in wasm too.
func init() { trialSalvage = history.Salvage }

// WithoutTrialSalvage words errors as a browser does, until the test ends.
func WithoutTrialSalvage(t *testing.T) {
	trialSalvage = nil
	t.Cleanup(func() { trialSalvage = history.Salvage })
}

// Tune changes when a slot writes, folds and retries.
func Tune(tuning slot.Tuning) Option { return option(func(c *config) { c.tuning = tuning }) }

// Abandon stops a slot as the end of its process would: nothing more is written, and its lock is free.
func Abandon(s *Slot) {
	s.detach()
	_ = s.writer.Stop(context.Background())
}

// ShowPage does what a page's return from the back/forward cache does.
func ShowPage(s *Slot) { s.writer.Recheck() }
