//go:build !js

package persist_test

import (
	"errors"
	"sync"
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
	throughExport := func(t *testing.T, s store.Store, _ ...persist.Option) (string, error) {
		export, err := persist.Export(t.Context(), s, "w")
		noError(t, err)
		w, _ := newDiary()
		imported := mem.New()
		noError(t, persist.Import(t.Context(), w, imported, "w", export))
		return readDiary(t, imported)
	}
	for name, read := range map[string]func(*testing.T, store.Store, ...persist.Option) (string, error){"load": readDiary, "export": throughExport} {
		synctest.Test(t, func(t *testing.T) {
			if got, err := read(t, freeingItsLastChunk(t)); got != "abcd" || err != nil {
				t.Errorf("the %s gets %q and %v", name, got, err)
			}
		})
	}
}

// freeingItsLastChunk returns a diary of "abc". Just as its last chunk is read, a writer adds "d" and folds, and
// a stalled one puts "X" in that chunk's number.
func freeingItsLastChunk(t *testing.T) store.Store {
	saves := mem.New()
	flushLetters(t, saves, "ab")
	stalled := cloneStore(t, saves)
	flushLetters(t, stalled, "X")
	flushLetters(t, saves, "c")
	chunks := chunkNames(t, saves)
	last := chunks[len(chunks)-1]
	raced := false
	return storehook.Wrap(saves, true, func(c storehook.Call) error {
		if c.Op == "get" && c.Name == last && !raced {
			raced = true
			_, err := writeDiary(t, saves, "d", 1, false)
			noError(t, err)
			_, err = saves.Put(c.Ctx, last, []byte(storeContents(t, stalled)[last]), store.IfAbsent())
			noError(t, err)
		}
		return c.Run(c.Ctx)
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

func TestALogOutlastsAFoldWhosePutFailed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The second fold's put of NAME lands and reports failure. From then on the store is full.
		var mu sync.Mutex
		var heads, refused int
		var folded, copied uint64 // the chunk of the last NAME that was put with success, and of the last that was copied
		saves := storehook.Wrap(mem.New(), true, func(c storehook.Call) error {
			mu.Lock()
			defer mu.Unlock()
			b, isBlob := slot.ParseBlob(c.Name)
			switch {
			case c.Op == "put" && heads >= 3 && !b.Chunk:
				refused++
				return store.ErrFull
			case c.Op == "put" && isBlob && !b.Chunk:
				copied = b.Seq
			case c.Op == "put" && !isBlob:
				heads++
				if heads == 3 {
					folded = copied
					return errors.Join(c.Run(c.Ctx), store.ErrUnavailable)
				}
			case c.Op == "delete" && heads >= 3 && b.Chunk && b.Seq > folded:
				t.Errorf("%s is deleted, and the last durable checkpoint ends at chunk %d", c.Name, folded)
			}
			return c.Run(c.Ctx)
		})
		w, d := newDiary()
		open, err := persist.Open(t.Context(), w, saves, "w", persist.Tune(slot.Tuning{FoldChunks: 2}), persist.OnError(func(error) {}))
		noError(t, err)
		defer persist.Abandon(open)
		for range 6 {
			d.Text += "a"
			noError(t, open.Flush(t.Context()))
			time.Sleep(time.Minute)
		}
		w.Reset() // A new lineage needs room too.
		if err := open.Flush(t.Context()); !errors.Is(err, persist.ErrFull) {
			t.Errorf("the new game is saved with %v", err)
		}
		time.Sleep(time.Minute)
		mu.Lock()
		defer mu.Unlock()
		if refused == 0 {
			t.Error("no put was refused")
		}
	})
}
