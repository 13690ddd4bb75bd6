package slot

import (
	"cmp"
	"context"

	"github.com/cairn-ecs/cairn/internal/slot/chunk"
)

// A Summary is what a menu shows of a slot.
type Summary struct {
	Game        string
	GameVersion int
	Stamp             // of the newest commit
	Size        int64 // of all its blobs
}

// Summary reads the head of the checkpoint and the last chunk, and verifies nothing else. A checkpoint
// that is not binary is decoded whole. With an [Unreadable] error it returns what it could find.
func (s *Slot) Summary(ctx context.Context) (Summary, error) {
	var sum Summary
	st, err := readState(func(st *State) (err error) {
		sum, err = s.summarize(ctx, st)
		return err
	})
	if err == nil && st.Fresh() {
		return Summary{}, ErrAbsent
	}
	return sum, err
}

func (s *Slot) summarize(ctx context.Context, st *State) (Summary, error) {
	env := s.env()
	if err := s.fetchHead(ctx, st, env); err != nil || st.deleted {
		return Summary{}, err
	}
	var damage error
	if st.data != nil {
		st.Archive, damage = s.DecodeHead(st.data, s.WithFiles(ctx, env))
	}
	err := s.fetchBlobs(ctx, st, env)
	sum := Summary{Size: int64(len(st.data)) + sizeOf(st.Blobs)}
	for _, b := range st.others {
		if b.IsFloor() {
			sum.Size += b.Size
		}
	}
	if err != nil || st.Archive == nil {
		return sum, cmp.Or(err, damage)
	}
	sum.Game = st.Archive.Game
	sum.GameVersion = st.Archive.GameVersion
	sum.Stamp = chunk.StampOf(st.Archive)
	log, err := s.following(st)
	if err := cmp.Or(damage, err); err != nil || len(log) == 0 {
		return sum, err
	}
	c, err := s.ReadChunk(ctx, log[len(log)-1], env)
	if err == nil {
		sum.Stamp = c.Stamp
	}
	return sum, err
}
