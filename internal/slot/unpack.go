package slot

import (
	"context"
	"errors"

	"github.com/cairn-ecs/cairn/store"
)

// A Bundle is the blobs of a slot at one moment, byte for byte, whether or not they can be read.
type Bundle struct {
	Name        string
	Head        []byte // NAME; nil if it is missing
	Files       []File
	Attachments []byte // from [Slot.ReadAttachments]
}

// ErrExists is the error for a name that should have been free.
var ErrExists = errors.New("a save with this name exists")

// Unpack makes the slot a copy of b, damage included, or gives [ErrExists]. If it is interrupted, there
// is still no slot. The caller holds the lock.
func (s *Slot) Unpack(ctx context.Context, b *Bundle) error {
	old, err := s.Read(ctx)
	if err != nil && !Unreadable(err) {
		return err
	}
	if !old.Fresh() {
		return ErrExists
	}
	err = s.unpack(ctx, b, old.Version)
	if errors.Is(err, store.ErrConflict) {
		return ErrExists
	}
	return err
}

func (s *Slot) unpack(ctx context.Context, b *Bundle, version store.Version) error {
	head, err := s.adoptHead(b.Head)
	if err != nil {
		return err
	}
	// A tombstone disowns the other blobs until all of them are there.
	if len(b.Files) > 0 || len(b.Attachments) > 0 || version != "" {
		if version, err = put(ctx, s.Store, s.Name, newTombstone(), version); err != nil {
			return err
		}
		if err := s.sweep(ctx, version); err != nil {
			return err
		}
		if err := s.PutFiles(ctx, b.Files); err != nil {
			return err
		}
	}
	if err := s.ReplaceAttachments(ctx, b.Attachments); err != nil {
		return err
	}
	if head == nil {
		return s.Store.Delete(ctx, s.Name)
	}
	_, err = put(ctx, s.Store, s.Name, head, version)
	return err
}

// adoptHead returns a checkpoint that looks for its log where this slot puts it.
func (s *Slot) adoptHead(head []byte) ([]byte, error) {
	env := s.env()
	a, _ := s.DecodeHead(head, env)
	if s.Log != nil || a == nil || !a.Envelope.LogElsewhere {
		return head, nil
	}
	c, err := s.Decode(head, env)
	if err != nil || c.Edited {
		return head, nil //nolint:nilerr // the copy fails to load as the original does
	}
	c.Archive.Envelope.LogElsewhere = false
	formats := Formats{Codec: c.Codec, Compression: s.Compression}
	return formats.Encode(c.Archive, env)
}
