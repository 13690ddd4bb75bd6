package slot

import (
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A thinner replays commits, and makes a patch from each that it keeps to the next.
type thinner struct {
	env    archive.Env
	inputs *Replay
	shadow *patch.Shadow // the last moment that was kept
	check  *Replay       // of the new patches
	keep   []bool
	parent chunk.Commit // the last dropped commit that started a branch
	endSeq uint64       // the number of the last input
	buf    []byte
}

// begin starts a run at the world that a replay has reached. If the last run ended there, its two copies of the world
// serve again.
func (t *thinner) begin(inputs *Replay, start *archive.Archive, keep []bool) {
	if t.inputs != inputs || t.endSeq != start.Envelope.Seq {
		t.shadow = patch.NewShadow(patch.Clone(start, t.env.Pause))
		t.check = NewReplay(patch.Clone(start, t.env.Pause), t.env)
	}
	t.inputs = inputs
	t.keep = keep
}

func (t *thinner) add(into *chunk.Body, input *chunk.Chunk) error {
	if input.Count > len(t.keep) {
		return errMoved // The plan was made for another chunk of this name.
	}
	commits := input.Commits()
	for commit, ok := commits.Next(); ok; commit, ok = commits.Next() {
		if err := t.inputs.Commit(commit); err != nil {
			return err
		}
		kept := t.keep[0]
		t.keep = t.keep[1:]
		if commit.Parent.Known {
			t.parent = commit
		}
		if !kept {
			continue
		}
		if err := t.rewrite(&commit); err != nil {
			return err
		}
		into.Append(&commit)
		t.env.Yield()
	}
	t.endSeq = input.Seq
	return nil
}

// rewrite gives a commit the patch that leads to it from the last one that was kept.
func (t *thinner) rewrite(commit *chunk.Commit) error {
	now, err := t.inputs.Result()
	if err != nil {
		return err
	}
	var result patch.Result
	t.buf, result = t.shadow.Diff(t.buf[:0], now, patch.Options{Pause: t.env.Pause})
	commit.Patch = t.buf
	commit.Cost = result.Cost
	if !commit.Checked {
		commit.Digest = patch.Digest(now, t.env.Pause)
		commit.Checked = true
	}
	if t.parent.Branch == commit.Branch {
		commit.Parent = t.parent.Parent
	}
	t.parent = chunk.Commit{}
	return t.check.Commit(*commit)
}

// verify checks that the new patches lead to the world that the old ones did (rule 10).
func (t *thinner) verify() error {
	if len(t.keep) > 0 {
		return errMoved
	}
	_, err := t.check.Result()
	return err
}
