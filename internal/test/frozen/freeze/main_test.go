package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/fakeclock"
	"github.com/cairn-ecs/cairn/internal/test/frozen"
)

func TestFreezeWritesANewFolderAndNeverAnOldOne(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "format")
	fakeclock.Test(t, func(t *testing.T) {
		if err := freeze(t.Context(), dir, true); err != nil {
			t.Fatal(err)
		}
	})
	if err := freeze(t.Context(), dir, true); err == nil || !strings.Contains(err.Error(), "name a new folder") {
		t.Errorf("the second time: %v", err)
	}
	if err := frozen.CheckSums(os.DirFS(dir)); err != nil {
		t.Error(err)
	}
}
