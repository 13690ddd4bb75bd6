package persist_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/persisttest"
)

func TestShippedSavesStillLoad(t *testing.T) {
	w, _, _ := release3()
	persisttest.CheckSchemas(t, w, 3, "testdata/quest-schemas.txt")
}

func TestEachReleaseResumesTheOneBefore(t *testing.T) {
	onEachShelf(t, func(s shelf) {
		w, hero, treasury := release3()
		for i, release := range []*ecs.World{release1(), release2(), w} {
			s.kill(s.open(release, persist.Game("quest", i+1)))
		}
		s.equal([]any{holder[Hero]{w, hero}.values(), *treasury.Get()}, []any{[]Hero{{"Wren", Thief, 0.7, 1}}, Treasury{30}})
		s.failed(s.tryLoad(release2(), persist.Game("quest", 2)), persist.ErrTooNew)
	})
}

func TestCodeInTheManualOnEvolvingIsTheCodeThatIsTested(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		noError(t, err)
		return strings.Join(strings.Fields(string(text)), " ")
	}
	source := read("example_releases_test.go") + read("evolving_manual_test.go") + read("values_test.go") + read("merge_test.go")
	blocks := strings.Split(read("../docs/evolving.md"), "```go ")[1:]
	for _, block := range blocks {
		if code, _, _ := strings.Cut(block, " ```"); !strings.Contains(source, code) {
			t.Errorf("no test has the code %s", code)
		}
	}
	if len(blocks) == 0 {
		t.Error("the manual has no code")
	}
}
