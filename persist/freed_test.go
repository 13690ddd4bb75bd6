//go:build !js

package persist_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// flushLetters adds a chunk for each letter, and leaves the slot as a killed game would.
func flushLetters(t *testing.T, s store.Store, letters string, opts ...persist.Option) {
	t.Helper()
	w, d := newDiary()
	open, err := persist.Open(t.Context(), w, s, "w", append(opts, persist.OnError(func(error) {}))...)
	noError(t, err)
	for _, letter := range letters {
		d.Text += string(letter)
		noError(t, open.Flush(t.Context()))
		time.Sleep(time.Minute) // for the work in the background, and its retries
	}
	persist.Abandon(open)
}

func TestAReaderIsNotMisledByAStalledChunkInAFreedNumber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		saves := mem.New()
		flushLetters(t, saves, "ab")
		stalled := cloneStore(t, saves)
		flushLetters(t, stalled, "X")
		flushLetters(t, saves, "c")
		chunks := chunkNames(t, saves)
		last := chunks[len(chunks)-1]

		raced := false
		reader := storehook.Wrap(saves, true, func(c storehook.Call) error {
			if c.Op == "get" && c.Name == last && !raced {
				raced = true
				_, err := writeDiary(t, saves, "d", 1, false)
				noError(t, err)
				_, err = saves.Put(c.Ctx, last, []byte(storeContents(t, stalled)[last]), store.IfAbsent())
				noError(t, err)
			}
			return c.Run(c.Ctx)
		})
		got, err := readDiary(t, reader)
		if got != "abcd" || err != nil {
			t.Errorf("the reader gets %q and %v", got, err)
		}
	})
}

// A put whose sync fails is visible, and may still be lost with the power.
func TestACompactionsInputsOutlastAnOutputWhosePutFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var doubtful slot.Blob
		var durable bool
		deleted := 0
		saves := storehook.Wrap(mem.New(), true, func(c storehook.Call) error {
			b, _ := slot.ParseBlob(c.Name)
			err := c.Run(c.Ctx)
			switch {
			case err != nil:
			case c.Op == "put" && b.Compacted() && doubtful.Seq == 0:
				doubtful = b
				return store.ErrUnavailable
			case c.Op == "put" && b.Compacted() && b == doubtful:
				durable = true
			case c.Op == "delete" && b.Chunk && doubtful.First() <= b.Seq && b.Seq <= doubtful.Seq:
				deleted++
				if !durable {
					t.Errorf("%s is deleted, and no put of %s has succeeded", c.Name, doubtful.Name())
				}
			}
			return err
		})
		flushLetters(t, saves, "abcdefgh", compacting)
		if deleted == 0 {
			t.Error("the compaction was never finished")
		}
	})
}
