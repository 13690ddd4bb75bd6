package slot

import "sort"

// SortStably is slices.SortStableFunc for short lists. Each element type of that function adds some 20 KB to a
// game's wasm, whereas package sort has one copy for all.
func SortStably[E any](list []E, compare func(a, b E) int) {
	sort.SliceStable(list, func(i, j int) bool { return compare(list[i], list[j]) < 0 })
}
