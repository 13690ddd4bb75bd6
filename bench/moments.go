package main

import (
	"encoding/binary"
	"log"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// openingSlowestMoment loads the moment of an hour's history that takes longest.
func openingSlowestMoment() side {
	s := playAnHour()
	var into *refworld.World
	opening := func(m persist.Moment) side {
		return side{
			before: func() { into = refworld.New(0) },
			run: func() {
				must(persist.Load(ctx, into.World, s, "w", persist.At(m)))
				if into.Tick() != m.Tick {
					log.Panicf("opened tick %d for %d", into.Tick(), m.Tick)
				}
			},
		}
	}
	var slowest side
	var longest time.Duration
	moments := must(persist.History(ctx, s, "w"))
	if moments[0].Tick > 0 {
		log.Panicf("the history starts at second %d", moments[0].Tick)
	}
	for _, m := range moments {
		candidate := opening(m)
		took, _ := candidate.sample(1)
		for tries := 1; took > longest && tries < 5; tries++ { // A slow sample may be noise.
			again, _ := candidate.sample(1)
			took = min(took, again)
		}
		if took > longest {
			slowest = candidate
			longest = took
		}
	}
	return slowest
}

// loadingCheckpoint is a baseline: its world is as large as any moment's, but not the same.
func loadingCheckpoint() side {
	s := mem.New()
	check(persist.Save(ctx, refworld.New(count).World, s, "w"))
	var into *refworld.World
	return side{
		before: func() { into = refworld.New(0) },
		run:    func() { must(persist.Load(ctx, into.World, s, "w")) },
	}
}

// playAnHour returns a slot of W(100k) with the default history, after an hour in which each second moved another 1%
// of the entities. Play time follows the clock, so the commits go straight to a writer, with the stamps of that hour.
func playAnHour() store.Store {
	s := &slot.Slot{Store: mem.New(), Name: "w", Keep: slot.DefaultRetention()}
	plain := mem.New()
	check(persist.Save(ctx, refworld.New(count).World, plain, "w"))
	world := must((&slot.Slot{Store: plain, Name: "w"}).Recover(ctx)).Archive

	writer := s.NewWriter(must(s.Recover(ctx)), slot.WriterConfig{OnError: check})
	writer.Restart(world.Clone(), slot.Stamp{}, false)
	shadow := patch.NewShadow(world.Clone())
	for second := range uint64(3600) {
		world.Tick = second + 1
		movePositions(world, int(second%100))
		data, result := shadow.Diff(nil, world, patch.Options{})
		stamp := slot.Stamp{Tick: world.Tick, Played: 1000 * int64(world.Tick), Number: world.Tick}
		writer.Append(chunk.Commit{Stamp: stamp, Patch: data, Cost: result.Cost, Digest: shadow.Digest(nil), Checked: true}, false)
		check(writer.Flush(ctx))
		letUpkeepRun()
	}
	check(writer.Fold(ctx))
	check(writer.Stop(ctx))
	return s.Store
}

// movePositions changes every 100th position, from the given one on.
func movePositions(a *archive.Archive, first int) {
	const size = 16
	for _, t := range a.Tables {
		i := slices.IndexFunc(t.Columns, func(c archive.Column) bool { return strings.HasSuffix(c.Schema.Name, "Position") })
		if i < 0 {
			continue
		}
		data := t.Columns[i].Data
		for at := first * size; at < len(data); at += 100 * size {
			for _, field := range [][]byte{data[at:], data[at+8:]} {
				moved := math.Float64frombits(binary.LittleEndian.Uint64(field)) + math.Pi
				binary.LittleEndian.PutUint64(field, math.Float64bits(moved))
			}
		}
	}
}
