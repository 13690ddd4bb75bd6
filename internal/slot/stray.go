package slot

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Likeness says whether a blob that cannot be read was ever a save.
type Likeness int

// The likenesses.
const (
	LikeSave  Likeness = iota // it has a log or a history, or shows traces of a save
	LikeOther                 // it is a sound file of another kind
	Unclear                   // only its name can tell
)

// saveMagic starts a binary save.
const saveMagic = "\x89CAIRN\r\n"

// Likeness judges a slot that is [Unreadable]. In doubt it gives LikeSave, so that a player sees the damage.
func (s *Slot) Likeness(ctx context.Context) (Likeness, error) {
	blobs, err := s.Blobs(ctx)
	if err != nil || len(blobs) > 0 {
		return LikeSave, err
	}
	env := s.env()
	info, err := s.Store.Stat(ctx, s.Name)
	if err != nil {
		return LikeSave, err
	}
	if info.Size > int64(env.Limits.WithDefaults().Bytes) {
		return Unclear, nil
	}
	data, _, err := s.Store.Get(ctx, s.Name)
	if err != nil {
		return LikeSave, err
	}
	return s.likenessOf(data, env), nil
}

func (f *Formats) likenessOf(stored []byte, env archive.Env) Likeness {
	data, err := f.Expand(stored, env)
	if err != nil {
		return LikeSave
	}
	if len(data) == 0 {
		return Unclear
	}
	if IsExport(data) || isImage(data) {
		return LikeOther
	}
	_, err = f.Decode(stored, env)
	if errors.Is(err, errors.ErrUnsupported) {
		return LikeOther
	}
	detects := func(c archive.Codec) bool { return c != nil && c.Detect(data) }
	claimed := detects(f.Codec) || slices.ContainsFunc(f.Codecs, detects)
	if claimed || !errors.Is(err, fault.ErrCorrupt) || hasTraces(data) {
		return LikeSave
	}
	return Unclear
}

// hasTraces reports whether data looks like a save whose start is damaged.
func hasTraces(data []byte) bool {
	same := 0
	for i := range min(len(data), len(saveMagic)) {
		if data[i] == saveMagic[i] {
			same++
		}
	}
	zeroed := bytes.HasPrefix(data, make([]byte, 16)) // as a loss of power leaves a file
	return same >= len(saveMagic)/2 || wire.HasMagic(data, saveMagic) || zeroed || bytes.Contains(data, []byte(`"schemas"`))
}

// isImage knows the pictures that games keep beside their saves.
func isImage(data []byte) bool {
	magics := []string{"\x89PNG\r\n", "\xff\xd8\xff", "GIF8", "RIFF"}
	return slices.ContainsFunc(magics, func(magic string) bool { return bytes.HasPrefix(data, []byte(magic)) })
}
