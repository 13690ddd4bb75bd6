package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

const slotName = "world"

// addSlots adds slots as a crash would leave them, with a log past the checkpoint.
func (f folder) addSlots(ctx context.Context) {
	local, remote := mem.New(), mem.New()
	play(ctx, local, func(tick uint64) {
		switch tick {
		case 1, 3:
			must(cloud.Sync(ctx, local, remote, slotName, frozen.Release))
		case frozen.LastTick:
			f.addStore(ctx, "slot", local)
			f.addStore(ctx, "remote", remote)
			f.add("exports/world.export", must(persist.Export(ctx, local, slotName)))
			f.add("exports/world.txt", []byte(must(persist.ExportText(ctx, local, slotName))))
		}
	})

	for dir, opts := range map[string][]persist.Option{
		"slot-zstd": {persist.WithCompression(zstdcompress.Compression)},
		"slot-gzip": {persist.WithCompression(gzipcompress.Compression), persist.WithCodec(jsoncodec.Codec)},
	} {
		s := mem.New()
		play(ctx, s, func(tick uint64) {
			if tick == frozen.LastTick {
				f.addStore(ctx, dir, s)
			}
		}, opts...)
	}

	checkpoints, chunks := mem.New(), mem.New()
	split := persist.WithLog(chunks)
	play(ctx, checkpoints, func(tick uint64) {
		if tick == frozen.LastTick {
			f.addStore(ctx, "slot-split", checkpoints)
			f.addStore(ctx, "slot-split-log", chunks)
			f.add("exports/split.export", must(persist.Export(ctx, checkpoints, slotName, split)))
		}
	}, split)

	if err := persist.Delete(ctx, undeletable{remote}, slotName); !errors.Is(err, errInterrupted) {
		panic(fmt.Sprint("the deletion was not interrupted: ", err))
	}
	f.addStore(ctx, "slot-deleted", remote)
}

// play saves an empty game at tick 1, and over it the story, whose tick 2 becomes the checkpoint. It calls
// durable after ticks 1 to 4, and after the last.
func play(ctx context.Context, s store.Store, durable func(tick uint64), opts ...persist.Option) {
	g, slow := frozen.New(), &stalling{Store: s}
	stall := len(opts) == 0 // one slot with a whole patch is enough
	opts = append(opts, frozen.Release, persist.Label(func() string { return fmt.Sprint("Tick ", g.Tick()) }))
	slot := must(persist.Open(ctx, g.World, slow, slotName, opts...))
	check(slot.Flush(ctx))
	g.Update(0)
	check(slot.Flush(ctx))
	g.Reset()
	g.Begin()
	check(slot.Flush(ctx))
	for g.Tick() < frozen.LastTick-2 {
		g.Play()
		check(slot.Flush(ctx))
		durable(g.Tick())
		if g.Tick() == 2 {
			check(slot.Close(ctx))
			slot = must(persist.Open(ctx, g.World, slow, slotName, opts...))
		}
	}

	// A slot writes a whole patch only when commits pile up behind a slow store. It replaces the ballast.
	gate := make(chan struct{})
	slow.gate.Store(&gate)
	g.Play()
	slot.Commit()
	if stall {
		gate <- struct{}{}
		g.WithBallast(3<<20, slot.Commit)
		slot.Commit() // the world is small again
		slot.Commit() // and the backlog is now large beside it
	}
	g.Play()
	slot.Commit()
	close(gate)
	check(slot.Flush(ctx))
	durable(g.Tick())
	check(slot.Close(ctx))
}

// A stalling store has no lock, so opening a slot in it writes a chunk without commits. Once it has a
// gate, a put receives from that twice: to show that it has come, and to go on.
type stalling struct {
	store.Store
	gate atomic.Pointer[chan struct{}]
}

func (s *stalling) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	if gate := s.gate.Load(); gate != nil {
		<-*gate
		<-*gate
	}
	return s.Store.Put(ctx, name, data, cond)
}

var errInterrupted = errors.New("interrupted")

// undeletable stops persist.Delete once it has written its tombstone.
type undeletable struct{ store.Store }

func (undeletable) Delete(_ context.Context, name string) error {
	if strings.Contains(name, ".wal.") {
		return errInterrupted
	}
	return nil
}
