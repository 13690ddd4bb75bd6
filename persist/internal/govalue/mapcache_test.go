package govalue

import (
	"reflect"
	"slices"
	"testing"
)

// A map's hash is a sum, so a save would miss two changes whose effects on it cancel. A change of sign is the hardest case.
func TestTurningTwoSignsInAMapChangesItsHash(t *testing.T) {
	word := &Plan{layout: layout{steps: []step{{op: opCopy, size: 8}}}}
	p := &Plan{Key: word, Elem: word}
	speeds := map[int64]float64{}
	w := &mapWalker{held: &scratch{Value: reflect.ValueOf(speeds)}}
	effects := make([]uint64, 1<<20)
	for i := range effects {
		clear(speeds)
		speeds[int64(i)] = 1.5
		before := w.hash(p, 1)
		speeds[int64(i)] = -1.5
		effect := w.hash(p, 1) - before
		effects[i] = min(effect, -effect)
	}
	slices.Sort(effects)
	if distinct := len(slices.Compact(effects)); distinct < len(effects) {
		t.Errorf("%d changes have the same effect as another, or the opposite", len(effects)-distinct)
	}
}
