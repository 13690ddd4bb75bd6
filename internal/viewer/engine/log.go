package engine

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// commitKeys names each commit by its tick, with a count after any tick that occurred before.
func commitKeys(commits []inspect.Commit) []string {
	keys, seen := make([]string, len(commits)), make(map[uint64]int, len(commits))
	for i, commit := range commits {
		keys[i] = strconv.FormatUint(commit.Tick, 10)
		if seen[commit.Tick]++; seen[commit.Tick] > 1 {
			keys[i] += "." + strconv.Itoa(seen[commit.Tick])
		}
	}
	return keys
}

func (s *save) commit(i int) message.Commit {
	c := s.history.Commits[i]
	return message.Commit{Key: s.keys[i], Index: i, Tick: strconv.FormatUint(c.Tick, 10), Time: c.Time, Bytes: c.Bytes, Checkpoint: c.Checkpoint}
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
	for i, to := c.page(r.Total); i < to; i++ {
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
	if err != nil || commit < 0 {
		return message.Match{}, c.blame(err)
	}
	r := message.Match{Commit: new(s.commit(commit))}
	if len(ids) > 0 && ids[0] != 0 {
		r.Entity = ids[0].String()
	}
	return r, nil
}

const seriesBuckets = 500

func (c *call) series() (result, error) {
	s, err := c.logged()
	if err != nil {
		return nil, err
	}
	id, err := archive.ParseID(c.Entity)
	if err != nil {
		return nil, err
	}
	samples, err := s.history.Series(c.ctx, id, c.Path)
	if err != nil {
		return nil, err
	}
	p, unknown := s.head.Path(c.Path)
	numeric := unknown != nil || p.Numeric()
	all, levels := make([]message.Sample, len(samples)), map[string]float64{}
	for i, sample := range samples {
		x := sample.Number
		if !numeric && sample.Present { // each text gets a level of its own
			if _, known := levels[sample.Text]; !known {
				levels[sample.Text] = float64(len(levels))
			}
			x = levels[sample.Text]
		}
		all[i] = message.Sample{Commit: s.commit(sample.Commit), Text: clipped(sample.Text), Gap: true}
		if sample.Present && !math.IsNaN(x) && !math.IsInf(x, 0) {
			all[i].Value, all[i].Gap = x, false
		}
	}
	return message.Series{Samples: thinned(all)}, nil
}

// thinned keeps what a chart needs of each run of samples: its ends, its extremes and a gap. A spike
// of one commit is what a developer is looking for.
func thinned(all []message.Sample) (kept []message.Sample) {
	for run := range slices.Chunk(all, len(all)/seriesBuckets+1) {
		low, high, gap := 0, 0, 0
		for i, s := range run {
			switch {
			case s.Gap:
				gap = i
			case run[low].Gap:
				low, high = i, i
			case s.Value < run[low].Value:
				low = i
			case s.Value > run[high].Value:
				high = i
			}
		}
		picks := []int{0, low, high, gap, len(run) - 1}
		slices.Sort(picks)
		for _, i := range slices.Compact(picks) {
			kept = append(kept, run[i])
		}
	}
	return kept
}
