package engine

import (
	"errors"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
)

// commitKey names a commit by its tick and time.
func commitKey(tick uint64, time int64) string { return momentKey(tick, strconv.FormatInt(time, 36)) }

// commitKeys gives each commit its key, with a count after any pair that occurred before.
func commitKeys(commits []inspect.Commit) []string {
	keys := make([]string, len(commits))
	seen := make(map[string]int, len(commits))
	for i, commit := range commits {
		key := commitKey(commit.Tick, commit.Time)
		keys[i] = key
		if seen[key] > 0 {
			keys[i] += "-" + strconv.Itoa(seen[key])
		}
		seen[key]++
	}
	return keys
}

// marks returns the stretches of the log in which commits do not follow each other directly.
func (s *save) marks() []message.Mark {
	var marks []message.Mark
	for i := 1; i < len(s.keys); i++ {
		kind := s.history.Commits[i].Link
		last := len(marks) - 1
		switch {
		case kind == inspect.Direct:
		case kind == inspect.Coarse && last >= 0 && marks[last].Kind == string(kind) && marks[last].To == i-1:
			marks[last].To = i
		default:
			marks = append(marks, message.Mark{Kind: string(kind), From: i - 1, To: i})
		}
	}
	return marks
}

func (s *save) tick(i int) string { return strconv.FormatUint(s.history.Commits[i].Tick, 10) }

func (s *save) commit(i int) message.Commit {
	c := s.history.Commits[i]
	r := message.Commit{
		Key: s.keys[i], Index: i, Tick: s.tick(i), Time: c.Time, Bytes: c.Bytes, Checkpoint: c.Checkpoint,
		Generation: c.Generation, Link: string(c.Link),
	}
	if i > 0 {
		r.After = s.tick(i - 1)
	}
	return r
}

// logged returns the request's save, if it has a log.
func (c *call) logged() (*save, error) {
	s, err := c.save(c.Moment.Save)
	if err == nil && len(s.keys) == 0 {
		err = errors.New("this save has no log; open the slot's folder, or all its files together")
	}
	return s, err
}

func (c *call) commits() (result, error) {
	s, err := c.logged()
	if err != nil {
		return nil, err
	}
	r := message.Commits{Total: len(s.keys)}
	from, to := c.page(r.Total)
	for i := from; i < to; i++ {
		r.Commits = append(r.Commits, s.commit(i))
	}
	return r, nil
}

func (c *call) first() (result, error) {
	s, err := c.logged()
	if err != nil {
		return nil, err
	}
	commit, ids, err := s.history.First(c.ctx, c.Query)
	if err != nil {
		return nil, c.placeFault(err)
	}
	r := message.Match{Last: s.tick(len(s.keys) - 1)}
	passed := s.history.Commits
	if commit >= 0 {
		if r.Commit, err = c.asSearched(s, commit); err != nil {
			return nil, err
		}
		passed = passed[:commit]
	}
	for i, earlier := range passed {
		switch earlier.Link {
		case inspect.Gap:
			r.Gaps++
		case inspect.Coarse:
			r.Coarse = s.tick(i)
		default:
		}
	}
	if len(ids) > 0 && ids[0] != 0 {
		r.Entity = ids[0].String()
	}
	return r, nil
}

// asSearched describes commit i as a search met it. A search passes over the commits that a running game has dropped since
// the log was read, so the one that i follows is the last that can still be read.
func (c *call) asSearched(s *save, i int) (*message.Commit, error) {
	r := s.commit(i)
	for before := i - 1; before >= 0; before-- {
		_, err := s.history.At(c.ctx, before)
		if !errors.Is(err, history.ErrGone) {
			r.After = s.tick(before)
			return &r, err
		}
		if r.Link == string(inspect.Direct) {
			r.Link = string(inspect.Coarse)
		}
	}
	r.Link = string(inspect.Start)
	r.After = ""
	return &r, nil
}
