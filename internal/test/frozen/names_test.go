package frozen

import (
	"bytes"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// Games that name no type depend on this rule to find their data again.
func TestADefaultNameIsThePackagePathAndTheTypeName(t *testing.T) {
	w, saves := ecs.NewWorld(), mem.New()
	w.Spawn(ecs.Register[position](w).With(position{}))
	if err := persist.Save(t.Context(), w, saves, "w"); err != nil {
		t.Fatal(err)
	}
	data, _, err := saves.Get(t.Context(), "w")
	if err != nil {
		t.Fatal(err)
	}
	const want = "github.com/cairn-ecs/cairn/internal/test/frozen.position"
	if !bytes.Contains(data, []byte(want)) {
		t.Errorf("the save does not name %s", want)
	}
}
