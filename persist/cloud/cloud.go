// Package cloud keeps a slot in step between two stores: usually the one that a game plays on, offline
// too, and a server that package store/remote reaches.
//
//   - Keep the game that is being played saved and synced: [Session].
//   - Push or pull once, whichever is due: [Sync].
//   - See what happened: [Result], [Outcome].
//   - Settle two devices that have both played: [Result.ChooseLocal], [Result.ChooseRemote].
//
// In a browser these wait for the network, so call them from a goroutine and not from a JavaScript callback.
package cloud

import (
	"context"
	"fmt"
	"slices"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

// An Outcome is what a sync found or did.
type Outcome string

// The outcomes. Only Pushed and Pulled change a save.
const (
	Same     Outcome = "same"     // both sides hold the same world, or neither has one
	Pushed   Outcome = "pushed"   // the remote side now holds the local world
	Pulled   Outcome = "pulled"   // the local side now holds the remote world
	Behind   Outcome = "behind"   // a pull is due, but the local slot is open: close it and sync again
	Diverged Outcome = "diverged" // each side has play that the other lacks: choose one
)

// A Result is the outcome of a sync.
type Result struct {
	Outcome Outcome
	// Local and Remote describe the sides after the sync. One that has no save is zero. Size is that of
	// the world, without its history. They have their attachments when there is a choice to make.
	Local, Remote persist.Summary
	// Kept, after a choice, names the slot that holds the world which was not chosen. It is in the store
	// where that world was.
	Kept string

	job   *job
	shown uint64 // the digest of the remote world
}

// A job is the arguments of a [Sync].
type job struct {
	local, remote store.Store
	name          string
	opts          []persist.Option
	// mayPull, if not nil, can forbid a pull that the player has not chosen. The outcome is then Behind.
	mayPull func(local, remote persist.Summary) bool
}

// Sync brings whichever side of a slot is behind up to date with the other, sending only the difference
// where it can. If both have changed since they last agreed, it changes neither.
//
// Call it before [persist.Open], and then as often as the game likes. It may run on any goroutine while
// the slot is open, and pushes what is durable. If it fails or is interrupted, each side holds either
// its old world or the new one, and the next call finishes the work. A deletion is not synced.
//
// Pass the options that the slot is opened with. With [persist.Game], a save of another game or of a
// later version is refused. [persist.WithLog] concerns only the local side.
func Sync(ctx context.Context, local, remote store.Store, name string, opts ...persist.Option) (Result, error) {
	j := &job{local: local, remote: remote, name: name, opts: slices.Clone(opts)}
	return j.run(ctx, choice{})
}

// ChooseLocal settles a sync that has [Diverged] by pushing the local world, as it is by now. The remote
// one is kept as a slot of its own. If that has changed again, the new result has diverged too.
// Both choices also settle a sync that is [Behind], for a player who may not want the other device's game.
func (r Result) ChooseLocal(ctx context.Context) (Result, error) { return r.choose(ctx, Pushed) }

// ChooseRemote settles a sync that has [Diverged] by pulling the remote world, if it is still the one
// described. The local one is kept as a slot of its own. Close the slot first, and open it again after.
func (r Result) ChooseRemote(ctx context.Context) (Result, error) { return r.choose(ctx, Pulled) }

func (r Result) choose(ctx context.Context, outcome Outcome) (Result, error) {
	if r.Outcome != Diverged && r.Outcome != Behind || r.job == nil {
		return Result{}, fmt.Errorf("cloud: there is nothing to choose: the outcome of the sync is %q", r.Outcome)
	}
	return r.job.run(ctx, choice{outcome, r.shown})
}
