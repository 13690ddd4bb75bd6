//go:build !js

package persist_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store/mem"
)

// blobsOfFormat2 returns the sorted names of the blobs that release 1 cannot read.
func blobsOfFormat2(t *testing.T, s *mem.Store) (names []string) {
	for name, data := range storeContents(t, s) {
		if wire.FormatOf([]byte(data)) == wire.Format2 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestLogStaysInFormat1UntilItsCheckpointIsUpgraded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var foldsFail atomic.Bool
		base := leftSlot(t, 1, 5, persist.WithCodec(ownCodec{archive.Binary}))
		s := storehook.Wrap(base, true, func(c storehook.Call) error {
			if putsHead(c) && foldsFail.Load() {
				return errInjected
			}
			err := c.Run(c.Ctx)
			if c.Op != "put" {
				return err
			}
			if newer := blobsOfFormat2(t, base); len(newer) > 0 && newer[0] != "w" {
				t.Errorf("%q came before the checkpoint", newer)
			}
			return err
		})
		foldsFail.Store(true)
		c, open := openChurn(t, s, persist.OnError(func(error) {}))
		defer persist.Abandon(open)
		play := func() {
			for range 5 {
				c.run(1)
				noError(t, open.Flush(t.Context()))
				time.Sleep(time.Second)
			}
			wantChurnAt(t, base, int(c.Tick()))
		}
		play()
		if newer := blobsOfFormat2(t, base); len(newer) > 0 {
			t.Errorf("%q have format 2", newer)
		}

		foldsFail.Store(false)
		play()
		chunks := chunkNames(t, base)
		if newer := blobsOfFormat2(t, base); !slices.Contains(newer, chunks[len(chunks)-1]) {
			t.Errorf("only %s have format 2", strings.Join(newer, ", "))
		}
	})
}
