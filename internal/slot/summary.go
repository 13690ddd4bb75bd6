package slot

import (
	"cmp"
	"context"

	"github.com/cairn-ecs/cairn/persist/archive"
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
	st, err := steadily(func(st *State) error {
		env := s.env()
		err := s.fetch(ctx, st, env)
		sum = Summary{Size: int64(len(st.data))}
		for _, b := range st.Blobs {
			sum.Size += b.Size
		}
		if err != nil || st.Fresh() {
			return err
		}
		if st.Archive, err = s.head(st.data, s.WithFiles(ctx, env)); st.Archive == nil {
			return err
		}
		a := st.Archive
		sum.Game, sum.GameVersion, sum.Stamp = a.Game, a.GameVersion, stampOf(a)
		log, logErr := s.following(st)
		if err != nil || logErr != nil || len(log) == 0 {
			return cmp.Or(err, logErr)
		}
		c, err := s.ReadChunk(ctx, log[len(log)-1], env)
		if err == nil {
			sum.Stamp = c.Stamp
		}
		return err
	})
	if err == nil && st.Fresh() {
		return Summary{}, ErrAbsent
	}
	return sum, err
}

func stampOf(a *archive.Archive) Stamp { return Stamp{a.Tick, a.Envelope.Time, a.Envelope.Label} }

// head returns a checkpoint with at least its envelope, game and tick. If only later parts of it are
// damaged, it may return both that and an error.
func (f *Formats) head(data []byte, env archive.Env) (*archive.Archive, error) {
	data, err := f.Expand(data, env)
	if err != nil {
		return nil, err
	}
	if archive.Binary.Detect(data) {
		return archive.DecodeHead(data, env)
	}
	c, err := f.Decode(data, env)
	return c.Archive, err
}
