package persist

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
	"github.com/cairn-ecs/cairn/store"
)

// Save writes the world as one blob, which is durable on return. What was under that name is kept as
// an earlier generation. Over a save that is unreadable, too new or another game's, it needs [Replace].
//
// If this world never loaded or wrote the save that it replaces, as after a load that failed, later saves do not
// push that one out of the history. The newest three such saves are kept.
func Save(ctx context.Context, w *ecs.World, s store.Store, name string, opts ...Option) error {
	c, b, err := begin(w, s, name, opts)
	if err == nil {
		err = c.save(ctx, b, func() (*archive.Archive, error) {
			a, _, err := b.Start(c.slot.Env.Limits)
			return a, err
		})
	}
	return failed("save", name, err)
}

// begin makes the checks that every call on a world starts with.
func begin(w *ecs.World, s store.Store, name string, opts []Option) (*config, *binding.Binding, error) {
	c, err := newConfig(s, name, opts)
	if err != nil {
		return nil, nil, err
	}
	b, err := binding.Of(w)
	if err != nil {
		return nil, nil, err
	}
	if b.World.Busy() {
		return nil, nil, errBusy
	}
	c.slot.Env.Schemas = slices.DeleteFunc(slices.Clone(b.Schemas()), func(s *archive.Schema) bool { return b.Known(s.Name) == nil })
	for i, codec := range c.slot.Codecs {
		c.slot.Codecs[i] = b.WithGoTypes(codec, c.slot.Env.Limits)
	}
	return c, b, c.checkRelease(b)
}

// save replaces the slot's contents with what snapshot returns.
func (c *config) save(ctx context.Context, b *binding.Binding, snapshot func() (*archive.Archive, error)) error {
	unlock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	old, keeping, err := c.displace(ctx, b)
	if err != nil {
		return err
	}
	if keeping == slot.Turnover && !b.HasSeen(old.Identity()) {
		keeping = slot.Guarded
	}
	// In a browser the game may have run meanwhile. From here to the encoded bytes, nothing waits.
	if b.World.Torn {
		return errTorn
	}
	a, err := snapshot()
	if err == nil {
		err = c.describe(a)
	}
	if err != nil {
		return err
	}
	stamp := c.stamp(a.Tick, time.Now())
	stamp.Mark(&a.Envelope)
	identity, err := c.slot.Replace(ctx, old, a, keeping)
	b.See(identity) // A put that failed may have landed.
	if err == nil {
		b.Unsee(old.Identity())
	}
	return err
}

// displace reads the save that is about to be replaced. That is pinned if only [Replace] allows it to be replaced, or
// if it is the original of a migration.
func (c *config) displace(ctx context.Context, b *binding.Binding) (*slot.State, slot.Keeping, error) {
	old, refusal := c.slot.Read(ctx)
	if refusal != nil && !slot.Unreadable(refusal) {
		return nil, 0, refusal
	}
	if refusal == nil && !old.Fresh() {
		refusal = c.checkGame(b, old.Archive)
	}
	if refusal != nil && !c.replace {
		return nil, 0, fmt.Errorf("the save that is there is not replaced without persist.Replace(): %w", refusal)
	}
	if refusal != nil || !old.Fresh() && outdated(b, old.Archive) {
		return old, slot.Pinned, nil
	}
	return old, slot.Turnover, nil
}

// describe gives an archive its game, and checks that its names could be read back.
func (c *config) describe(a *archive.Archive) error {
	a.Game = c.game
	a.GameVersion = c.version
	head := *a
	head.Tables = nil
	return head.Validate(c.slot.Env)
}

func (c *config) stamp(tick uint64, now time.Time) slot.Stamp {
	stamp := slot.Stamp{Tick: tick, Time: now.UnixMilli()}
	if c.label != nil {
		label := c.label()
		stamp.Label = strings.ToValidUTF8(label[:min(len(label), c.slot.Env.Limits.WithDefaults().Name)], "")
	}
	return stamp
}
