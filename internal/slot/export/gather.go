package export

import (
	"context"
	"math"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
)

// Gather reads the whole slot. It needs no lock, and a writer may be at work meanwhile.
func Gather(ctx context.Context, s *slot.Slot) (*slot.Bundle, error) {
	// Blobs never change, so each attempt reads only what is new, and catches up with a writer.
	seen := map[slot.Blob][]byte{}
	var b *slot.Bundle
	var survey *slot.Survey
	err := slot.UntilStable(func() error {
		v, err := s.Survey(ctx, survey)
		if err != nil {
			return err
		}
		survey = v
		b = &slot.Bundle{Name: s.Name, Head: v.Head}
		for _, blob := range v.Blobs {
			if _, ok := seen[blob]; !ok {
				data, err := s.Fetch(ctx, blob)
				if err != nil {
					return err
				}
				seen[blob] = data
			}
			b.Files = append(b.Files, slot.File{Blob: blob, Data: seen[blob]})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	b.Attachments, _, err = s.ReadAttachments(ctx)
	return b, err
}

// An Extent says how much history an export takes. A field that is negative sets no bound.
type Extent struct {
	For   time.Duration // of play
	Bytes int64         // for the whole export; the newest state is taken in any case
	// Beyond is a bound on the bytes besides those of NAME.
	Beyond int64
}

// Whole takes all that a slot holds.
var Whole = Extent{For: -1, Bytes: -1, Beyond: -1}

// room returns how many bytes the blobs besides a checkpoint may take.
func (x Extent) room(checkpoint int) int64 {
	room := int64(math.MaxInt64)
	if x.Beyond >= 0 {
		room = x.Beyond
	}
	if x.Bytes >= 0 {
		room = min(room, max(x.Bytes-int64(checkpoint), 0))
	}
	return room
}

// File returns a slot as one file, and holds little more than that in memory. A slot that does not load is taken
// whole, whatever the extent.
func File(ctx context.Context, s *slot.Slot, x Extent) ([]byte, error) {
	attached, _, err := s.ReadAttachments(ctx)
	if err != nil {
		return nil, err
	}
	var file []byte
	tries := 0
	err = slot.UntilStable(func() error {
		v, err := s.Survey(ctx, nil)
		if err != nil {
			return err
		}
		recent, err := trim(ctx, s, v, x)
		if err != nil && !slot.Unreadable(err) {
			return err
		}
		if recent != nil {
			recent.Attachments = attached
			file = Encode(recent, s.Env.Pause)
			return nil
		}
		tries++
		if tries > 2 { // The writer is quicker than a reading of the whole slot.
			b, err := Gather(ctx, s)
			if err == nil {
				file = Encode(b, s.Env.Pause)
			}
			return err
		}
		file, err = stream(ctx, s, v, attached)
		return err
	})
	return file, err
}

func stream(ctx context.Context, s *slot.Slot, v *slot.Survey, attached []byte) ([]byte, error) {
	blobs := v.Blobs
	if len(attached) > 0 {
		b := slot.AttachmentsOf(s.Name)
		b.Size = int64(len(attached))
		blobs = append(blobs, b)
	}
	return encode(s.Name, v.Head, blobs, func(b slot.Blob) ([]byte, error) {
		if b.IsAttachments() {
			return attached, nil
		}
		return s.Fetch(ctx, b)
	}, s.Env.Pause)
}
