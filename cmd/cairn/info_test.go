//go:build !js

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
)

func TestInfoListsABuiltInTypeOnlyIfItIsUsed(t *testing.T) {
	type Idle struct{}
	w, dir := ecs.NewWorld(), t.TempDir()
	ecs.Register[Idle](w)
	w.Spawn(w.ChildOf(w.Spawn()))
	if err := persist.Save(t.Context(), w, file.New(dir), "w.cairn"); err != nil {
		t.Fatal(err)
	}
	out := cairn(t, "info", filepath.Join(dir, "w.cairn")).stdout
	if !strings.Contains(out, "Idle") || !strings.Contains(out, "Parent") || strings.Contains(out, "Schedule") {
		t.Errorf("got\n%s", out)
	}
}
