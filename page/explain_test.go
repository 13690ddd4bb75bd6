package page_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote"
)

// A refusing store fails every write.
type refusing struct {
	store.Store
	err error
}

func (r refusing) Put(context.Context, string, []byte, store.Condition) (store.Version, error) {
	return "", r.err
}

func TestAFailedSyncIsBlamedOnTheSideThatFailed(t *testing.T) {
	saved, chess := mem.New(), mem.New()
	for game, s := range map[string]store.Store{"go": saved, "chess": chess} {
		if err := persist.Save(t.Context(), ecs.NewWorld(), s, "w", persist.Game(game, 1)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		local, remote store.Store
		want          string
	}{
		{saved, refusing{mem.New(), store.ErrFull}, "There is no room for the game in the cloud."},
		{refusing{mem.New(), store.ErrFull}, saved, "The browser's storage is full."},
		{saved, refusing{mem.New(), store.ErrUnavailable}, "The cloud is out of reach."},
		{refusing{mem.New(), store.ErrUnavailable}, saved, "The browser's storage is unavailable."},
		{saved, refusing{mem.New(), store.ErrConflict}, "The cloud is out of reach."},
		{saved, chess, "The save in the cloud belongs to another game."},
		{saved, refusing{mem.New(), remote.ErrUnauthorized}, "The server refuses the token."},
	} {
		_, err := cloud.Sync(t.Context(), c.local, c.remote, "w")
		if got := page.Explain(err); !strings.HasPrefix(got, c.want) {
			t.Errorf("%v is explained as %q, want %q", err, got, c.want)
		}
	}
}

func TestAPlayerIsToldNothingOfOptions(t *testing.T) {
	saves := mem.New()
	if _, err := saves.Put(t.Context(), "w", []byte("a shopping list"), store.IfAbsent()); err != nil {
		t.Fatal(err)
	}
	_, err := persist.Open(t.Context(), ecs.NewWorld(), saves, "w")
	if !errors.Is(err, persist.ErrCorrupt) || !strings.Contains(err.Error(), "persist.Replace()") {
		t.Fatalf("Open gives %v", err)
	}
	if got := page.Explain(err); got != "That save is damaged, or is not a save." {
		t.Errorf("it is explained as %q", got)
	}
	if got := page.Detail(err); !strings.HasPrefix(got, `open "w": `) || strings.Contains(got, "persist") {
		t.Errorf("its cause is %q", got)
	}
	if got := page.Explain(nil) + page.Detail(nil); got != "" {
		t.Errorf("no failure is explained as %q", got)
	}
}
