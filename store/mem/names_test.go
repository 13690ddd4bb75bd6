package mem_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func TestListsFollowAModelAsTheStoreGrowsAndEmpties(t *testing.T) {
	s := mem.New()
	model := map[string]bool{}
	r := rand.New(rand.NewPCG(3, 4))
	for step := range 30_000 {
		name := fmt.Sprint(r.IntN(3000))
		var err error
		if step < 5000 || r.IntN(100) == 0 {
			model[name] = true
			_, err = s.Put(t.Context(), name, nil, store.Always())
		} else {
			delete(model, name)
			err = s.Delete(t.Context(), name)
		}
		if err != nil {
			t.Fatal(err)
		}
		if step%250 != 0 {
			continue
		}
		prefix := name[:r.IntN(len(name)+1)]
		want := slices.DeleteFunc(slices.Sorted(maps.Keys(model)), func(name string) bool { return !strings.HasPrefix(name, prefix) })
		got, _ := s.List(t.Context(), prefix)
		if !slices.EqualFunc(got, want, func(info store.Info, name string) bool { return info.Name == name }) {
			t.Fatalf("step %d: %d names start with %q, want %d", step, len(got), prefix, len(want))
		}
	}
}
