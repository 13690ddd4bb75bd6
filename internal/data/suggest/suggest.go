// Package suggest finds the name that a person probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// longest bounds the part of a name that is compared, since comparing takes quadratic time.
const longest = 64

// Name returns the candidate that is closest to name, or "" if there are none. Case counts for
// little, and so does a missing qualifier: "position" is close to "game.Position".
func Name(name string, candidates []string) string {
	best, least := "", 0
	name = strings.ToLower(name)
	for i, candidate := range candidates {
		c := strings.ToLower(candidate)
		cost := min(2*distance(name, c), 2*distance(lastPart(name), lastPart(c))+1)
		if i == 0 || cost < least {
			best, least = candidate, cost
		}
	}
	return best
}

// Hint returns the end of a message about an unknown name, such as `; the nearest is "HP"`. It is
// empty if there are no candidates.
func Hint(name string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return fmt.Sprintf("; the nearest is %q", Name(name, candidates))
}

func lastPart(s string) string { return s[strings.LastIndexAny(s, "./:")+1:] }

// distance counts the insertions, deletions, replacements and swaps of neighbours between a and b.
func distance(a, b string) int {
	a = a[max(0, len(a)-longest):]
	b = b[max(0, len(b)-longest):]
	var older, old, row [longest + 1]int
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old = old, row
		row[0] = i + 1
		for j := range len(b) {
			cost := old[j]
			if a[i] != b[j] {
				cost = 1 + min(cost, old[j+1], row[j])
			}
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				cost = min(cost, older[j-1]+1)
			}
			row[j+1] = cost
		}
	}
	return row[len(b)]
}
