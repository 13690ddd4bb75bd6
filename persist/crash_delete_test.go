//go:build !js

package persist_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/internal/test/simdisk"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A chunk whose deletion failed in the sync is in no listing, and yet can come back with the power.
func TestChunkOfADeletedSlotDoesNotComeBackInASecondStore(t *testing.T) {
	for _, locks := range []bool{true, false} {
		ctx, setup, disk := t.Context(), crashSetup{locks: locks, twoStores: true}, simdisk.New()
		s, opts := setup.on(disk)
		game, open := openChurn(t, s, opts...)
		for range 2 {
			game.run(1)
			noError(t, open.Flush(ctx))
		}
		persist.Abandon(open)

		chunksLeft := len(storeNames(t, vfs.FileStore(disk, "/var/log"), "w"))
		disk.Before = func(op simdisk.Op) error {
			if op.Kind == "remove" && strings.Contains(op.Path, ".wal.") {
				chunksLeft--
			}
			if chunksLeft == 0 && op.Kind == "syncdir" {
				return syscall.EIO
			}
			return nil
		}
		if err := persist.Delete(ctx, s, "w", opts...); !errors.Is(err, syscall.EIO) {
			t.Fatalf("Delete gave %v", err)
		}
		disk.Before = nil
		noError(t, persist.Save(ctx, newChurn().run(3).World, s, "w", opts...))

		r := rand.New(rand.NewPCG(1, 1))
		for range 20 {
			after, opts := setup.on(disk.Crash(r))
			wantChurnAt(t, after, 3, opts...)
		}
	}
}

// A server puts a player's folder before each name, which can make that of a chunk too long.
func TestSlotIsDeletedThoughItsSecondStoreRefusesTheNamesOfChunks(t *testing.T) {
	s := mem.New()
	withLog := persist.WithLog(storehook.Wrap(mem.New(), true, func(c storehook.Call) error {
		if c.Op == "delete" {
			return store.ErrName
		}
		return c.Run(c.Ctx)
	}))
	noError(t, persist.Save(t.Context(), newChurn().World, s, "w", withLog))
	noError(t, persist.Delete(t.Context(), s, "w", withLog))
	if left := storeNames(t, s, "w"); len(left) > 0 {
		t.Errorf("the store still holds %v", left)
	}
}
