//go:build !js

// Package e2e tests Cairn from outside: in real Chromium, and in processes that are killed.
package e2e

import (
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

func TestIndexedDBStorePassesItsTestsInChromium(t *testing.T) { browser.GoTest(t, "./store/idb") }
