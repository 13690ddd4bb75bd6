package storetest_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// This is the body of a test in the store's own package.
func ExampleRun() {
	_ = func(t *testing.T) {
		storetest.Run(t, func(*testing.T) store.Store { return mem.New() })
	}
}
