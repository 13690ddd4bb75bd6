package slot

import "slices"

// Thinning drops moments. Two that stay are never further apart than a tenth of their age, unless the slot's room
// demands it. Ages fall into levels, so that a moment is rewritten once for each level and not at every pass.
// Times are milliseconds of play.
const (
	recent      = 10_000 // younger commits all stay
	ageToGap    = 10
	levelFactor = 4
	// gapsPerRun is how many of a level's gaps must have gathered before they are thinned.
	gapsPerRun = 8
	// outputBytes is the size at which a run is cut, where that is possible, so that dropping one more of its
	// moments later does not rewrite many.
	outputBytes = 512 << 10
)

// gapAt returns the gap of the level that an age falls into, or 0 for a recent one.
func gapAt(age int64) int64 {
	if age <= recent {
		return 0
	}
	gap := int64(recent / ageToGap)
	for gap*levelFactor <= age/ageToGap {
		gap *= levelFactor
	}
	return gap
}

// thinnable returns the chunks of a segment that can be thinned. That needs the world at its checkpoint.
func (p *planner) thinnable(seg *segment) []Blob {
	if seg.base != nil && p.outline(*seg.base).damaged {
		return nil
	}
	return p.compactable(seg)
}

// thinByAge returns the runs that hold more moments than their level needs.
func (p *planner) thinByAge() []run {
	var runs []run
	for _, seg := range p.current.segments {
		chunks := p.thinnable(seg)
		for len(chunks) > 0 {
			gap := gapAt(p.now - p.outline(chunks[0]).played)
			n := 1
			for n < len(chunks) && gapAt(p.now-p.outline(chunks[n]).played) == gap {
				n++
			}
			runs = append(runs, p.thinLevel(seg, chunks[:n], gap)...)
			chunks = chunks[n:]
		}
	}
	return runs
}

// thinLevel is given the chunks of one segment whose age is of one level. The older of them were thinned before.
func (p *planner) thinLevel(seg *segment, chunks []Blob, gap int64) []run {
	first := slices.IndexFunc(chunks, func(b Blob) bool {
		// A chunk is too fine if its commits are on average at most half a gap apart.
		o := p.outline(b)
		return len(o.commits) > 0 && 2*(o.played-o.since) <= gap*int64(len(o.commits))
	})
	if gap == 0 || first < 0 {
		return nil
	}
	chunks = chunks[first:]
	last := chunks[len(chunks)-1]
	since := p.outline(chunks[0]).since
	moreWillJoin := seg == p.current.last() || last.Seq != seg.to
	tooEarly := moreWillJoin && p.outline(last).played-since < gapsPerRun*gap
	if tooEarly || !p.worthLoading(chunks) {
		return nil
	}
	commits := p.commitsOf(chunks)
	keep := make([]bool, len(commits))
	kept := 0
	for i, c := range commits {
		// Both ends of a branch stay, so that going back removes no moment that a player chose.
		endsBranch := i == len(commits)-1 || commits[i+1].branch != c.branch
		startsBranch := c.branch > 0 && (i == 0 || commits[i-1].branch != c.branch)
		if endsBranch || startsBranch || c.number == 0 || commits[i+1].played-since > gap {
			keep[i] = true
			kept++
			since = c.played
		}
	}
	if 3*kept > 2*len(commits) {
		return nil // Dropping less than a third does not pay for writing the rest again.
	}
	return p.cut(seg, chunks, keep)
}

// worthLoading reports whether chunks weigh enough to justify loading a world in order to thin them.
func (p *planner) worthLoading(chunks []Blob) bool {
	var total weight
	for _, b := range chunks {
		total.add(p.outline(b).weight)
	}
	world := int64(p.head.size)
	return total.size >= max(world/8, 32<<10) || total.cost >= max(world, 1<<20)
}

func (p *planner) commitsOf(chunks []Blob) []commitOutline {
	var commits []commitOutline
	for _, b := range chunks {
		commits = append(commits, p.outline(b).commits...)
	}
	return commits
}

// cut divides chunks into runs, given which of their commits stay. It leaves out the runs in which all do.
func (p *planner) cut(seg *segment, chunks []Blob, keep []bool) []run {
	var runs []run
	r := run{segment: seg}
	size := 0
	for i, b := range chunks {
		for _, c := range p.outline(b).commits {
			r.keep = append(r.keep, keep[0])
			if keep[0] {
				size += c.size
			}
			keep = keep[1:]
		}
		r.inputs = append(r.inputs, b)
		dropsAny := slices.Contains(r.keep, false)
		endsOnMoment := len(r.keep) == 0 || r.keep[len(r.keep)-1]
		if i == len(chunks)-1 || endsOnMoment && (size >= outputBytes || !dropsAny) {
			if _, ok := r.output(); ok && dropsAny {
				runs = append(runs, r)
			}
			r = run{segment: seg}
			size = 0
		}
	}
	return runs
}

// thinToFree returns runs that free about the given bytes, by widening all gaps in the same proportion to their age.
// It supposes that a dropped patch is saved whole, so it aims higher each time that a step has fallen short.
func (p *planner) thinToFree(bytes int64) []run {
	const (
		widening    = 1.25
		spareRecent = 1.0 // recent commits stay until gaps are as wide as their age
		widest      = 1e7
	)
	bytes <<= min(p.rounds, 16)
	var runs []run
	for gapPerAge := 1.0 / ageToGap; gapPerAge < widest; gapPerAge *= widening {
		runs = nil
		var freed int64
		for _, seg := range p.current.segments {
			chunks := p.thinnable(seg)
			if len(chunks) == 0 {
				continue
			}
			keep, saved := p.widen(chunks, gapPerAge, gapPerAge < spareRecent)
			runs = append(runs, p.cut(seg, chunks, keep)...)
			freed += saved
		}
		if freed >= bytes {
			break
		}
	}
	return runs
}

// widen says which commits of some chunks stay if gaps may be a given multiple of their age, and estimates the bytes
// that this saves. Each commit counts as a millisecond, for the sake of games that commit without ticking.
func (p *planner) widen(chunks []Blob, gapPerAge float64, spareRecent bool) (keep []bool, saved int64) {
	commits := p.commitsOf(chunks)
	keep = make([]bool, len(commits))
	since := p.outline(chunks[0]).since - 1
	for i, c := range commits {
		if i == len(commits)-1 {
			keep[i] = true
			break
		}
		next := commits[i+1]
		gap := next.played + int64(i+1) - since
		age := p.now - next.played + int64(len(commits)-i)
		if spareRecent && p.now-c.played <= recent || float64(gap) > gapPerAge*float64(age) {
			keep[i] = true
			since = c.played + int64(i)
		} else {
			saved += int64(min(c.size, next.size))
		}
	}
	return keep, saved
}
