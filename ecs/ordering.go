package ecs

import (
	"slices"
	"strconv"
	"strings"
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
	if chain := a.chainTo(b, map[*System]bool{}); chain != nil {
		panic("ecs: the order of systems has a cycle: " + strings.Join(append([]string{strconv.Quote(b.path)}, chain...), " after ") + "; drop one After or Before")
	}
	b.follows = append(b.follows, a)
	a.group.sort()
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

// chainTo returns the names from s to a system that it must follow, or nil if it need not.
func (s *System) chainTo(earlier *System, seen map[*System]bool) []string {
	name := strconv.Quote(s.path)
	if s == earlier {
		return []string{name}
	}
	if seen[s] {
		return nil
	}
	seen[s] = true
	for _, before := range s.follows {
		if chain := before.chainTo(earlier, seen); chain != nil {
			return append([]string{name}, chain...)
		}
	}
	return nil
}

// sort puts the members in the order of adding, except that each waits until those that it follows have run.
func (g *Group) sort() {
	waiting := slices.SortedFunc(slices.Values(g.members), func(a, b *System) int { return a.serial - b.serial })
	placed := map[*System]bool{}
	ready := func(s *System) bool {
		return !slices.ContainsFunc(s.follows, func(before *System) bool { return !placed[before] && before.group != nil })
	}
	g.members = nil
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, ready)
		placed[waiting[i]] = true
		g.members = append(g.members, waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
}
