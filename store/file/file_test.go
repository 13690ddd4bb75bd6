//go:build !js

package file_test

import (
	"path/filepath"
	"testing"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/storetest"
)

func TestKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return file.New(filepath.Join(t.TempDir(), "new", "saves")) })
}
