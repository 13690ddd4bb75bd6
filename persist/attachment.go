package persist

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

// Attach keeps a small blob, such as a thumbnail, with a slot, under a key. Nil data removes it. [List] gives a
// slot's attachments without loading its world, and they go along in [Copy], [Delete], [Export] and a sync.
// They belong to the slot and not to a moment, so saving and going back leave them as they are.
//
// The slot must hold a save, and may be open. Attach waits for the store, and any goroutine may call it. A slot
// can have 64 attachments, of 1 MiB together; more gives [ErrLimit].
func Attach(ctx context.Context, s store.Store, name, key string, data []byte, opts ...Option) error {
	c, err := newConfig(s, name, opts)
	if err == nil {
		err = c.slot.Attach(ctx, key, data)
	}
	if errors.Is(err, slot.ErrAbsent) {
		err = fmt.Errorf("%w; save or flush the slot first", err)
	}
	return failed("attach to", name, err)
}

// Attachment returns what [Attach] keeps under a key. It is nil if there is none, or if the attachments are damaged.
func (s Summary) Attachment(key string) []byte { return s.attachments()[key] }

// Attachments returns the keys of the slot's attachments, sorted.
func (s Summary) Attachments() []string { return slices.Sorted(maps.Keys(s.attachments())) }

func (s Summary) attachments() map[string][]byte {
	attached, _ := slot.DecodeAttachments(settings.AttachedTo(s.attached)) // Damage here does no harm to the save.
	return attached
}

// takeAttachments ends a copy or an import over an existing slot.
func (c *config) takeAttachments(ctx context.Context, from *slot.Bundle) error {
	if err := c.slot.ReplaceAttachments(ctx, from.Attachments); err != nil {
		return fmt.Errorf("the save is in place, but not its attachments: %w", err)
	}
	return nil
}
