package raw

import (
	"maps"
	"reflect"
	"strconv"
	"testing"
)

func TestMapIterGivesEachEntryWithItsShortcutAndWithout(t *testing.T) {
	if !iterFields.found {
		t.Error("this release of Go keeps a map's entries elsewhere, so maps are captured slowly")
	}
	defer func(found bool) { iterFields.found = found }(iterFields.found)
	want := map[string][40]int{}
	for i := range 100 {
		want[strconv.Itoa(i)] = [40]int{39: i}
	}
	for _, found := range []bool{iterFields.found, false} {
		iterFields.found = found
		got := map[string][40]int{}
		var it MapIter
		for it.Reset(reflect.ValueOf(want)); it.Next(); {
			key, elem := it.Entry()
			got[*As[string](key)] = *As[[40]int](elem)
		}
		if !maps.Equal(got, want) {
			t.Errorf("with the shortcut %v, it gives other entries", found)
		}
	}
}
