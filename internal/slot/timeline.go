package slot

import (
	"fmt"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Timeline is the kept commits of one lineage. It is not safe for concurrent use.
type Timeline struct {
	Lineage     uint64
	Game        string
	GameVersion int
	Current     bool     // NAME is one of its checkpoints
	Pinned      bool     // it is never pruned
	Moments     []Moment // oldest first; never empty. Where blobs are damaged, commits are left out

	env    archive.Env
	player *patch.Player
	at     int // the moment that player has reached
}

// A Moment is a commit that can be restored. Its label is that of the last commit in its chunk.
type Moment struct {
	Stamp
	Seq  uint64 // of its chunk, or of the last one before it
	Size int    // of its patch; 0 if it is known only from a checkpoint

	hash  uint64 // of chunk Seq
	patch []byte
	base  *archive.Archive // the checkpoint that holds just this moment, if one is kept
}

// Checkpoint reports whether a checkpoint holds just this moment.
func (m *Moment) Checkpoint() bool { return m.base != nil }

// Find returns the position of the last moment at or before a tick, or -1.
func (t *Timeline) Find(tick uint64) int {
	i := len(t.Moments) - 1
	for i >= 0 && t.Moments[i].Tick > tick {
		i--
	}
	return i
}

// At returns the valid archive of Moments[i]. It must not be changed, and the next call changes it:
// clone it to keep it. Going forward applies only the patches between; going back starts from the
// nearest checkpoint.
func (t *Timeline) At(i int) (*archive.Archive, error) {
	if from := t.base(i); t.player == nil || t.at < from || t.at > i {
		t.player, t.at = patch.NewPlayer(t.Moments[from].base.Clone()), from
	}
	player, m := t.player, &t.Moments[i]
	t.player = nil // until it is known to be sound
	for ; t.at < i; t.at++ {
		if err := player.Apply(t.Moments[t.at+1].patch); err != nil {
			return nil, fmt.Errorf("chunk %d: damaged: %w", t.Moments[t.at+1].Seq, err)
		}
		t.env.Yield()
	}
	a := player.Archive()
	if m.base == nil {
		e := &a.Envelope
		e.Seq, e.Hash, e.Time, e.Label = m.Seq, m.hash, m.Time, m.Label
		if err := a.Validate(t.env); err != nil {
			return nil, fmt.Errorf("in chunk %d: %w", m.Seq, err)
		}
	}
	t.player = player
	return a, nil
}

// base returns the position of the last checkpoint at or before moment i.
func (t *Timeline) base(i int) int {
	for t.Moments[i].base == nil {
		i--
	}
	return i
}
