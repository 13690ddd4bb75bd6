package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/eventloop"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

// The two sides share no log. Each has lineages and chunks of its own, and a world is known by the digest
// of its body. So folding and pruning on one side mean nothing to the other, and a push is one chunk however
// much play it covers, which makes it atomic and one upload.
//
// A side may be written over only if the other side's record says that it has held that very world. A record
// is written only once it is true, so one that is lost or late can only lead to a choice that was not needed.

// A choice is the player's answer to a divergence.
type choice struct {
	outcome Outcome
	shown   uint64
}

// attempts is how often a sync starts over because another writer got in between.
const attempts = 10

func (j *job) run(ctx context.Context, c choice) (Result, error) {
	for tries := 1; ; tries++ {
		result, err := j.attempt(ctx, c)
		if errors.Is(err, store.ErrConflict) {
			if tries < attempts {
				continue
			}
			remote := errors.Is(err, ErrRemote)
			err = fault.New(store.ErrUnavailable, "another writer keeps changing the slot; try again")
			if remote {
				err = ofRemote(err)
			}
		}
		if err != nil {
			return Result{}, fmt.Errorf("cloud: sync %q: %w", j.name, err)
		}
		return result, nil
	}
}

func (j *job) attempt(ctx context.Context, c choice) (Result, error) {
	set, err := settings.Of(j.local, j.name, j.opts)
	if err != nil {
		return Result{}, err
	}
	set.Slot.Env.Pause = eventloop.Slices()
	local := &side{which: "local", slot: set.Slot}
	remote := &side{which: "remote", slot: set.Slot}
	remote.slot.Store = deadline.Wrap(j.remote, deadline.Default)
	remote.slot.Log = nil
	if err := local.read(ctx); err != nil {
		return Result{}, err
	}
	cached, err := remote.readThrough(ctx, local.slot.Store)
	if err != nil {
		return Result{}, err
	}
	game := cmp.Or(set.Game, local.summary.Game)
	if err := cmp.Or(local.checkGame(game, set), remote.checkGame(game, set)); err != nil {
		return Result{}, err
	}

	r := Result{Outcome: due(local, remote), job: j, shown: remote.digest}
	// A choice is never answered with a pull that the player has not asked for.
	if c.outcome != "" && r.Outcome == Pulled && !local.state.Fresh() {
		r.Outcome = Diverged
	}
	if c.outcome == "" && r.Outcome == Pulled && j.mayPull != nil && !j.mayPull(local.summary, remote.summary) {
		r.Outcome = Behind
	}
	chosen := r.Outcome == Diverged && c.outcome != "" && c.shown == remote.digest
	if chosen {
		r.Outcome = c.outcome
	}
	switch r.Outcome {
	case Same:
		err = agree(ctx, local, remote)
	case Pushed:
		r.Kept, err = transfer(ctx, local, remote, chosen)
	case Pulled:
		r.Kept, err = transfer(ctx, remote, local, chosen)
		if errors.Is(err, store.ErrLocked) && !chosen {
			r.Outcome = Behind
			err = nil
		}
	}
	if err != nil {
		return Result{}, err
	}
	cached.update(ctx, remote)
	offersChoice := r.Outcome == Diverged || r.Outcome == Behind
	if r.Local, err = local.describe(ctx, offersChoice); err != nil {
		return Result{}, err
	}
	if r.Remote, err = remote.describe(ctx, offersChoice); err != nil {
		return Result{}, err
	}
	return r, nil
}

// due says what to do without a choice.
func due(local, remote *side) Outcome {
	push := local.hasHeld(remote)
	pull := remote.hasHeld(local)
	switch {
	case local.state.Fresh() == remote.state.Fresh() && local.digest == remote.digest:
		return Same
	case remote.state.Fresh(), push && !pull:
		return Pushed
	case local.state.Fresh(), pull && !push:
		return Pulled
	}
	return Diverged
}

// transfer gives one side the other's world. After a choice it first keeps the world that loses.
func transfer(ctx context.Context, from, to *side, chosen bool) (kept string, err error) {
	unlock, err := to.slot.Lock(ctx)
	if errors.Is(err, store.ErrLocked) {
		return "", to.blame(fmt.Errorf("the %s slot is open; close it first: %w", to.which, err))
	} else if err != nil {
		return "", to.failed(err)
	}
	defer unlock()
	if chosen {
		if kept, err = to.keep(ctx); err != nil {
			return "", err
		}
	}
	// A pull starts a lineage, which is cheap there and leaves the world that it replaces in the slot's history.
	var lineage uint64
	if chosen || to.which == "local" || to.state.Fresh() {
		lineage = slot.NewLineage()
	}
	// Should the call end just after the write, this is how the next one knows the world that it finds there.
	if to.state.Fresh() && to.record.version == "" {
		to.record.id = lineage
	} else if err := to.identify(ctx); err != nil {
		return "", err
	}
	if err := from.remember(ctx, to, false); err != nil {
		return "", err
	}
	if err := to.write(ctx, from, lineage); err != nil {
		return "", err
	}
	if err := to.takeAttachments(ctx, from); err != nil {
		return "", err
	}
	return kept, agree(ctx, to, from)
}

// agree records on both sides that they hold the same world.
func agree(ctx context.Context, a, b *side) error {
	if a.state.Fresh() {
		return nil
	}
	if err := b.identify(ctx); err != nil {
		return err
	}
	if err := a.remember(ctx, b, true); err != nil {
		return err
	}
	return b.remember(ctx, a, true)
}
