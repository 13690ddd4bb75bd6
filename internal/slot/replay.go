package slot

import (
	"fmt"

	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Replay applies commits to an archive, in place. After an error it is of no more use.
type Replay struct {
	player   *patch.Player
	envelope *archive.Envelope
	env      archive.Env
	last     chunk.Commit // without its patch
	applied  bool         // a commit was, since the last result
}

// NewReplay returns a replay that changes a, which is valid, and any bytes that a shares.
func NewReplay(a *archive.Archive, env archive.Env) *Replay {
	player := patch.NewPlayer(a)
	player.Env = env
	return &Replay{player: player, envelope: &a.Envelope, env: env}
}

// Commit applies one commit.
func (r *Replay) Commit(c chunk.Commit) error {
	if err := r.player.Apply(c.Patch); err != nil {
		return fmt.Errorf("chunk %d: damaged: %w", c.Seq, err)
	}
	c.Mark(r.envelope)
	c.Patch = nil
	r.last = c
	r.applied = true
	r.env.Yield()
	return nil
}

// Chunk applies every commit of a chunk, and makes the archive's envelope that of a fold after it.
func (r *Replay) Chunk(c *chunk.Chunk) error {
	commits := c.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		if err := r.Commit(commit); err != nil {
			return err
		}
	}
	advanceEnvelope(r.envelope, c)
	return nil
}

// Result returns the archive, having checked that it is valid and has the digest of the last commit (rule 10).
// The next commit changes it again.
func (r *Replay) Result() (*archive.Archive, error) {
	a := r.player.Archive()
	if !r.applied {
		return a, nil
	}
	err := a.Validate(r.env)
	if err == nil && r.last.Checked {
		err = r.player.Verify(r.last.Digest)
	}
	if err != nil {
		return nil, fmt.Errorf("after chunk %d: %w", r.last.Seq, err)
	}
	r.applied = false
	return a, nil
}
