package persisttest_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/persisttest"
)

// This is the body of a test in the game's own repository.
func ExampleCheckSchemas() {
	type Wallet struct{ Gold int64 }
	_ = func(t *testing.T) {
		w := ecs.NewWorld()
		ecs.Register[Wallet](w, ecs.Name("Wallet"))
		persisttest.CheckSchemas(t, w, 3, "testdata/schemas.txt")
	}
}
