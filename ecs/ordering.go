package ecs

import (
	"slices"
	"strconv"
)

// After makes it run after the others, from the next time that its group runs. If one is in another group, the two groups
// are ordered. A cycle panics, with the names of its systems. For a group g, pass &g.System.
func (s *System) After(others ...*System) *System {
	for _, other := range others {
		order(other, s)
	}
	return s
}

// Before is [System.After] the other way round.
func (s *System) Before(others ...*System) *System {
	for _, other := range others {
		order(s, other)
	}
	return s
}

func order(first, second *System) {
	if first.w != second.w {
		panic("ecs: " + strconv.Quote(first.path) + " and " + strconv.Quote(second.path) + " are systems of two worlds, so neither runs after the other")
	}
	if first.group == nil || second.group == nil {
		return // One has been removed.
	}
	a, b := siblingsAbove(first, second)
	if a == b && first != second {
		panic("ecs: of " + strconv.Quote(first.path) + " and " + strconv.Quote(second.path) + ", one is within the other, so neither runs after the other")
	}
	if a == b || b.leads {
		refuseCycle(a, b)
	}
	a.leads = true
	b.follows = append(b.follows, a)
	a.group.reorder = a.group.sort
}

// refuseCycle panics if first must already follow second.
func refuseCycle(first, second *System) {
	chain := first.chainTo(second, map[*System]bool{})
	if chain == nil {
		return
	}
	names := strconv.Quote(second.path)
	for _, s := range slices.Backward(chain) {
		names += " after " + strconv.Quote(s.path)
	}
	panic("ecs: the order of systems has a cycle: " + names + "; drop one After or Before")
}

// siblingsAbove returns the members of one group that are the two systems, or have them within.
func siblingsAbove(a, b *System) (*System, *System) {
	for x := a; x.group != nil; x = &x.group.System {
		for y := b; y.group != nil; y = &y.group.System {
			if x.group == y.group {
				return x, y
			}
		}
	}
	return a, b
}

// chainTo returns the systems from an earlier one to s, each of which follows the one before, or nil if there are none.
func (s *System) chainTo(earlier *System, seen map[*System]bool) []*System {
	if s == earlier {
		return []*System{s}
	}
	if seen[s] {
		return nil
	}
	seen[s] = true
	for _, before := range s.follows {
		if chain := before.chainTo(earlier, seen); chain != nil {
			return append(chain, s)
		}
	}
	return nil
}

// sort puts the members in the order of adding, except that each waits until those that it follows have run.
func (g *Group) sort() {
	awaited := map[*System]int{} // how many each is still waiting for
	followers := map[*System][]*System{}
	var ready []*System // the first to have been added is last
	for _, s := range g.members {
		for _, before := range s.follows {
			if before.group != nil {
				awaited[s]++
				followers[before] = append(followers[before], s)
			}
		}
		if awaited[s] == 0 {
			ready = append(ready, s)
		}
	}
	latestFirst := func(a, b *System) int { return b.serial - a.serial }
	slices.SortFunc(ready, latestFirst)
	g.members = nil
	for len(ready) > 0 {
		next := ready[len(ready)-1]
		ready = ready[:len(ready)-1]
		g.members = append(g.members, next)
		for _, s := range followers[next] {
			awaited[s]--
			if awaited[s] == 0 {
				at, _ := slices.BinarySearchFunc(ready, s, latestFirst)
				ready = slices.Insert(ready, at, s)
			}
		}
	}
}
