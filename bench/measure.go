package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// A work is one job, and the peers that do it too. Sides are built only when needed.
type work struct {
	name  string
	ours  func() side
	peers []peer
}

type peer struct {
	name   string
	target float64 // the most that Cairn's time may be, over the peer's; 0 for none
	side   func() side
}

// A side is one way to do a job.
type side struct {
	before func() // prepares a run, untimed; if nil, runs are repeated within a sample
	run    func()
	// result summarises what a run computes, and may run it again. It is nil for a baseline, such as a
	// memory copy, that does not do the job.
	result func() uint64
}

type measurement struct {
	times  [2]time.Duration
	allocs [2]uint64
}

const (
	minRounds, maxRounds = 5, 301
	minSample            = 2 * time.Millisecond
)

func compare(ours, theirs side, budget time.Duration) (m measurement, err error) {
	sides := [2]side{ours, theirs}
	var samples [2][]time.Duration
	var allocs [2][]uint64
	var repeats [2]int
	for i, s := range sides {
		s.sample(1)
		once, _ := s.sample(1)
		repeats[i] = 1
		if s.before == nil {
			repeats[i] += int(minSample / max(once, time.Microsecond))
		}
	}
	start := time.Now()
	for round := range maxRounds {
		if round >= minRounds && time.Since(start) >= budget {
			break
		}
		for i, s := range sides {
			took, n := s.sample(repeats[i])
			samples[i] = append(samples[i], took)
			allocs[i] = append(allocs[i], n)
		}
	}
	for i := range sides {
		m.times[i] = median(samples[i])
		m.allocs[i] = median(allocs[i])
	}
	if theirs.result != nil {
		if a, b := ours.result(), theirs.result(); a != b || a == 0 {
			return m, fmt.Errorf("the results differ, or are empty: %x and %x", a, b)
		}
	}
	return m, nil
}

// garbage is how many bytes had been allocated at the last collection.
var garbage uint64

// sample returns the time and the allocations of one run. Neither side collects the other's garbage.
func (s side) sample(repeats int) (time.Duration, uint64) {
	if s.before != nil {
		s.before()
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	if before.TotalAlloc-garbage > 1<<20 {
		runtime.GC()
		runtime.ReadMemStats(&before)
		garbage = before.TotalAlloc
	}
	start := time.Now()
	for range repeats {
		s.run()
	}
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	return took / time.Duration(repeats), (after.Mallocs - before.Mallocs) / uint64(repeats)
}

func median[T time.Duration | uint64](values []T) T {
	slices.Sort(values)
	return values[len(values)/2]
}

func (m measurement) ratio() float64 { return float64(m.times[0]) / float64(m.times[1]) }

// cells describes the run with the median ratio.
func cells(runs []measurement, target float64) string {
	slices.SortFunc(runs, func(a, b measurement) int { return cmp.Compare(a.ratio(), b.ratio()) })
	m := runs[len(runs)/2]
	ratio := formatRatio(m.ratio())
	if len(runs) > 1 {
		ratio += fmt.Sprintf(" (%s to %s)", formatRatio(runs[0].ratio()), formatRatio(runs[len(runs)-1].ratio()))
	}
	goal := ""
	if target > 0 {
		goal = formatRatio(target)
		if m.ratio() > target {
			goal += " **missed**"
		}
	}
	return fmt.Sprintf("%s | %s | %s | %s | %d : %d", formatTime(m.times[0]), formatTime(m.times[1]), ratio, goal, m.allocs[0], m.allocs[1])
}

func formatRatio(r float64) string {
	if r < 0.05 {
		return fmt.Sprintf("1/%.0f", 1/r)
	}
	return strconv.FormatFloat(r, 'f', 2, 64)
}

func formatTime(d time.Duration) string {
	switch ms := d.Seconds() * 1000; {
	case ms < 1:
		return fmt.Sprintf("%.0f µs", ms*1000)
	case ms < 100:
		return fmt.Sprintf("%.1f ms", ms)
	default:
		return fmt.Sprintf("%.0f ms", ms)
	}
}
