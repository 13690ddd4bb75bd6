//go:build !js

package main

import (
	"fmt"
	"time"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

// reach returns nil for a save that has no log of format 2.
func (o *opened) reach(c *console) (*inspect.Reach, error) {
	if !o.HasPast(c.ctx) {
		return nil, nil
	}
	h, err := o.History(c.ctx)
	if err != nil {
		return nil, o.explain(err)
	}
	if reach, ok := h.Reach(); ok {
		return &reach, nil
	}
	return nil, nil
}

// describeReach reads as "59m58s of play, to tick 120, in 212 commits".
func describeReach(r inspect.Reach) string {
	return fmt.Sprintf("%s of play, to tick %d, in %s", rounded(r.Played), r.Oldest.Tick, count(r.Commits, "commit", "commits"))
}

// describeGrain says where the history is coarse.
func describeGrain(r inspect.Reach) string {
	if r.Fine == r.Oldest {
		return "has every commit"
	}
	return fmt.Sprintf("is coarse before tick %d, with up to %s between two moments", r.Fine.Tick, rounded(r.WidestGap))
}

func rounded(d time.Duration) time.Duration {
	if d < 10*time.Second {
		return d.Round(100 * time.Millisecond)
	}
	return d.Round(time.Second)
}

type reachObject struct {
	Commits      int     `json:"commits"`
	OldestTick   uint64  `json:"oldestTick"`
	Played       float64 `json:"played"`                 // seconds
	CoarseBefore uint64  `json:"coarseBefore,omitempty"` // a tick
	WidestGap    float64 `json:"widestGap,omitempty"`    // seconds
}

func objectOfReach(r *inspect.Reach) *reachObject {
	if r == nil {
		return nil
	}
	o := &reachObject{Commits: r.Commits, OldestTick: r.Oldest.Tick, Played: r.Played.Seconds(), WidestGap: r.WidestGap.Seconds()}
	if r.Fine != r.Oldest {
		o.CoarseBefore = r.Fine.Tick
	}
	return o
}
