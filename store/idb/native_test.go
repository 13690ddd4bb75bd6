//go:build !js

package idb_test

import (
	"errors"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/idb"
)

func TestOutsideABrowserTheStoreIsUnavailableAndNotEmpty(t *testing.T) {
	_, err := persist.Load(t.Context(), ecs.NewWorld(), idb.New("game"), "world")
	if !errors.Is(err, persist.ErrUnavailable) || errors.Is(err, persist.ErrNotFound) {
		t.Fatal(err)
	}
}
