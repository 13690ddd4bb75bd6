package idb_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/idb"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// Package e2e runs these tests in Chromium.

func TestKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return idb.New(t.Name()) })
}
