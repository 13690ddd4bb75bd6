//go:build !js

package persist_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A world whose checkpoint is refused must not keep a later one from being saved.
func TestSavingResumesOnceTheWorldCanBeWrittenAgain(t *testing.T) {
	limited := []persist.Option{persist.WithCodec(jsoncodec.Codec), persist.WithLimits(archive.Limits{Bytes: 100_000})}
	for name, c := range map[string]struct {
		opts []persist.Option
		room int64
		want error
	}{
		"over the limit":         {limited, 1 << 30, persist.ErrLimit},
		"over the limit, manual": {append(limited, persist.Manual()), 1 << 30, persist.ErrLimit},
		"over the room, manual":  {[]persist.Option{persist.Manual()}, 20_000, persist.ErrFull},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := withQuota(mem.New(), roomOf(c.room))
				w, d := newDiary()
				open, err := persist.Open(t.Context(), w, s, "w", append(c.opts, persist.OnError(func(error) {}))...)
				noError(t, err)
				defer persist.Abandon(open)
				d.Text = strings.Repeat("\x01", 50_000) // JSON takes six bytes for each.
				wantSlotError(t, open.Save(t.Context()), c.want)
				time.Sleep(time.Minute)
				if status := open.Status(); !errors.Is(status.Err, c.want) || !status.Waiting || status.Lag < time.Minute {
					t.Errorf("the status is %+v", status)
				}

				d.Text = "short"
				noError(t, open.Save(t.Context()))
				got, err := readDiary(t, s, c.opts...)
				if status := open.Status(); err != nil || got != "short" || status.Err != nil || status.Waiting || status.Lag != 0 {
					t.Errorf("the slot holds %q, %v, and the status is %+v", got, err, status)
				}
			})
		})
	}
}

func TestWorldThatCannotBeEncodedIsNotTriedAtEveryTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lists atomic.Int64
		s := storehook.Wrap(mem.New(), true, func(c storehook.Call) error {
			if c.Op == "list" {
				lists.Add(1)
			}
			return c.Run(c.Ctx)
		})
		var game hearing
		w, d := newDiary()
		open, err := persist.Open(t.Context(), w, s, "w", persist.WithCodec(jsoncodec.Codec), persist.WithLimits(archive.Limits{Bytes: 10_000}), game.option())
		noError(t, err)
		d.Text = strings.Repeat("\x01", 5000)
		for range 600 {
			w.Update(0)
			time.Sleep(time.Second / 60)
		}
		if times, _ := game.heard(); times != 1 || lists.Load() > 10 {
			t.Errorf("the game was told %d times, and the slot was read %d times", times, lists.Load())
		}
		d.Text = "short"
		noError(t, open.Close(t.Context()))
	})
}

func TestLogThatIsTooLongToFoldGivesWayToAWorldThatFits(t *testing.T) {
	opts := []persist.Option{persist.WithCodec(jsoncodec.Codec), persist.WithLimits(archive.Limits{Bytes: 600 << 10}), persist.OnError(func(error) {})}
	synctest.Test(t, func(t *testing.T) {
		s, w := mem.New(), newField(400<<10, 400<<10)
		open, err := persist.Open(t.Context(), w, s, "w", append(opts, persist.HistoryBytes(1<<30))...)
		noError(t, err)
		defer persist.Abandon(open)
		for open.Flush(t.Context()) == nil && w.Tick() < 100 {
			w.Update(0)
		}
		wantSlotError(t, open.Status().Err, persist.ErrLimit)
		w.Reset()
		noError(t, open.Flush(t.Context()))
		wantLoadsAs(t, s, w, newField(0, 0), opts...)
	})
}

// flakyCompression fails while it is told to.
type flakyCompression struct {
	archive.Compression
	fails *atomic.Bool
}

func (c flakyCompression) Compress(dst, data []byte, env archive.Env) ([]byte, error) {
	if c.fails.Load() {
		return dst, errInjected
	}
	return c.Compression.Compress(dst, data, env)
}

func TestChunkThatFailedToCompressIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, flaky := mem.New(), flakyCompression{gzipcompress.Compression, new(atomic.Bool)}
		c, open := openChurn(t, s, persist.WithCompression(flaky), persist.OnError(func(error) {}))
		defer persist.Abandon(open)
		noError(t, open.Flush(t.Context()))
		flaky.fails.Store(true)
		c.run(1)
		wantSlotError(t, open.Flush(t.Context()), errInjected)
		flaky.fails.Store(false)
		noError(t, open.Flush(t.Context()))
		wantLoadsAs(t, s, c.World, newChurn().World, persist.WithCompression(flaky))
	})
}

func TestChunkThatVanishesIsNoticedWithoutAFold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var game hearing
		s := mem.New()
		c, open := openChurn(t, s, game.option())
		defer persist.Abandon(open)
		for i := range 30 {
			if i == 5 {
				noError(t, s.Delete(t.Context(), chunkNames(t, s)[1]))
			}
			c.run(1)
			time.Sleep(time.Second)
		}
		_, heard := game.heard()
		wantSlotError(t, heard, persist.ErrCorrupt, "is missing", "saved anew")
		wantChurnAt(t, s, 30)
	})
}

func TestLoadOfALogThatLostItsEndDoesNotLeaveAGap(t *testing.T) {
	s := mem.New()
	c, open := openChurn(t, s)
	defer persist.Abandon(open)
	for range 4 {
		c.run(1)
		noError(t, open.Flush(t.Context()))
	}
	chunks := chunkNames(t, s)
	noError(t, s.Delete(t.Context(), chunks[len(chunks)-1]))
	noError(t, open.Load(t.Context()))
	c.run(2)
	noError(t, open.Flush(t.Context()))
	wantChurnAt(t, s, 5)
}

// hanging returns a store whose reads ignore their context for a day, once it is told to hang.
func hanging(s store.Store, hangs *atomic.Bool) store.Store {
	return storehook.Wrap(s, true, func(c storehook.Call) error {
		if hangs.Load() && c.Op != "put" && c.Op != "delete" {
			time.Sleep(24 * time.Hour)
		}
		return c.Run(c.Ctx)
	})
}

func TestEveryCallGivesUpOnAStoreThatHangs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(48 * time.Hour) // for the calls that were left behind
		var hangs atomic.Bool
		ctx, s := t.Context(), hanging(mem.New(), &hangs)
		c, open := openChurn(t, s, persist.OnError(func(error) {}))
		defer persist.Abandon(open)
		noError(t, open.Flush(ctx))
		file, err := persist.Export(ctx, s, "w")
		noError(t, err)
		c.run(1)
		hangs.Store(true)

		w := newChurn().World
		for name, call := range map[string]func() error{
			"Open":    func() error { return errorOf(persist.Open(ctx, w, s, "other")) },
			"Load":    func() error { return errorOf(persist.Load(ctx, w, s, "w")) },
			"Merge":   func() error { return errorOf(persist.Merge(ctx, w, s, "w")) },
			"List":    func() error { return errorOf(persist.List(ctx, s, "")) },
			"History": func() error { return errorOf(persist.History(ctx, s, "w")) },
			"Export":  func() error { return errorOf(persist.Export(ctx, s, "w")) },
			"Save":    func() error { return persist.Save(ctx, w, s, "other") },
			"Import":  func() error { return persist.Import(ctx, w, s, "other", file) },
			"Copy":    func() error { return persist.Copy(ctx, s, "w", "other") },
			"Delete":  func() error { return persist.Delete(ctx, s, "other") },
			"Attach":  func() error { return persist.Attach(ctx, s, "w", "key", file) },
			"Flush":   func() error { return open.Flush(ctx) },
		} {
			start := time.Now()
			if err := call(); !errors.Is(err, persist.ErrUnavailable) || time.Since(start) > 100*time.Second {
				t.Errorf("%s gave %v after %v", name, err, time.Since(start))
			}
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }

func TestPlayTimePassesInTicksThatCallCommit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, _ := newDiary()
		open, err := persist.Open(t.Context(), w, mem.New(), "w")
		noError(t, err)
		w.AddSystem("commit", func(*ecs.World) { open.Commit() })
		for range 61 {
			w.Update(time.Second)
			time.Sleep(time.Second)
		}
		if reach := open.Status().Reach; reach != time.Minute {
			t.Errorf("the history reaches back %v", reach)
		}
		noError(t, open.Close(t.Context()))
	})
}

func TestExportOfRecentPlayLeavesOutEarlierGenerations(t *testing.T) {
	s := leftSlot(t, 1, 5)
	c, open := openChurn(t, s)
	c.Reset()
	c.run(2)
	noError(t, open.Close(t.Context()))
	file, err := persist.Export(t.Context(), s, "w", persist.KeepFor(time.Minute))
	noError(t, err)
	to := mem.New()
	noError(t, persist.Import(t.Context(), c.World, to, "w", file))
	wantChurnAt(t, to, 2)
	if oldest := listMoments(t, to)[0]; oldest.Generation != 0 {
		t.Errorf("the export has %+v", oldest)
	}
}
