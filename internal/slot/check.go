package slot

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// CheckOthers verifies the blobs of a checkpoint that hold no play, which recovery never decodes: the
// floor of its lineage, and the attachments. It returns an error for each that is damaged, which starts with its name.
func (s *Slot) CheckOthers(ctx context.Context, e *archive.Envelope) (damage []error, err error) {
	for _, b := range []Blob{s.floorOf(e), AttachmentsOf(s.Name)} {
		data, _, err := s.StoreOf(b).Get(ctx, b.Name())
		switch {
		case errors.Is(err, store.ErrNotFound):
			continue
		case err != nil:
			return nil, err
		case b.IsFloor():
			err = new(floor).decode(data)
		default:
			_, err = DecodeAttachments(data)
		}
		if err != nil {
			damage = append(damage, fmt.Errorf("%s: %w", b.Name(), err))
		}
	}
	return damage, nil
}
