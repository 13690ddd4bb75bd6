package main

import (
	"strconv"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// stored times a call on a store in which the herd, once prepared, is saved as "w".
func stored(name string, timed func(h *herd, s store.Store), prepare ...call) growth {
	return growth{name, count / 5, false, func(h *herd) func() {
		h.each(prepare...)
		s := mem.New()
		check(persist.Save(ctx, h.World.World, s, "w"))
		return func() { timed(h, s) }
	}}
}

// worldSavingGrowth is the calls of persist and replica that follow the size of a world. None can be made inside a loop.
func worldSavingGrowth() []growth {
	save := func(h *herd, s store.Store) { check(persist.Save(ctx, h.World.World, s, "again")) }
	load := func(h *herd, s store.Store) { must(persist.Load(ctx, h.World.World, s, "w")) }
	loadElsewhere := func(_ *herd, s store.Store) { must(persist.Load(ctx, refworld.New(0).World, s, "w")) }
	register := func(h *herd, e ecs.Entity) { ecs.Register[int](h.World.World, ecs.Name(e.String())).Set(e, 1) }
	return []growth{
		stored("Save", save, adopt, watch, send),
		stored("Load", load, adopt, watch, send),
		stored("Load of a chain of parents", load, chain),
		stored("Save and Load of prefabs", func(h *herd, s store.Store) {
			save(h, s)
			load(h, s)
		}, define, markUsed, restock),
		stored("Save of many types", save, register).sized(2000),
		stored("Load of many types", load, register).sized(2000),
		stored("Load and Digest of many unknown types", func(_ *herd, s store.Store) {
			w := refworld.New(0)
			must(persist.Load(ctx, w.World, s, "w"))
			must(persist.Digest(w.World))
		}, register).sized(1400),
		stored("Load of unknown data", loadElsewhere, watch, choose, send),
		stored("Load with a migration", func(_ *herd, s store.Store) {
			w := ecs.NewWorld()
			ecs.Register[position](w, ecs.Version(1))
			persist.Migrate[position](w, 0, 1, func(p position) (position, error) { return p, nil })
			must(persist.Load(ctx, w, s, "w"))
		}),
		stored("Merge", func(h *herd, s store.Store) { must(persist.Merge(ctx, h.World.World, s, "w")) }, adopt, watch, send),
		stored("Merge with a mapping", func(h *herd, s store.Store) {
			same := map[ecs.Entity]ecs.Entity{}
			for e := range h.Entities() {
				same[e] = e
			}
			must(persist.Merge(ctx, h.World.World, s, "w", persist.WithMapping(same)))
		}, adopt, watch),
		stored("SaveScene", func(h *herd, s store.Store) { must(persist.SaveScene(ctx, h.World.World, s, "scene", h.others)) }, chain),
		stored("Entities of a save", func(_ *herd, s store.Store) { must(persist.Entities(ctx, s, "w")) }, choose),
		stored("Digest", func(h *herd, _ store.Store) { must(persist.Digest(h.World.World)) }, watch),
		stored("Export, Import, Copy and Delete", func(h *herd, s store.Store) {
			check(persist.Import(ctx, h.World.World, s, "imported", []byte(must(persist.ExportText(ctx, s, "w")))))
			check(persist.Copy(ctx, s, "w", "copy"))
			check(persist.Delete(ctx, s, "copy"))
		}),
		stored("Open, Flush, Load, Save and Close of a slot", func(h *herd, s store.Store) {
			slot := must(persist.Open(ctx, h.World.World, s, "w"))
			h.DespawnBatch(h.others[:len(h.others)/2])
			check(slot.Flush(ctx))
			check(slot.Load(ctx))
			check(slot.Save(ctx))
			check(slot.Close(ctx))
		}, adopt, watch),
		once("Next and Apply", func(h *herd) {
			feed := replica.NewFeed(h.World.World, replica.Share(h.Position, h.many, h.Hierarchy()))
			peer, client := feed.Join(func(ecs.Entity) bool { return true }), refworld.New(0)
			ecs.RegisterRelation[watches](client.World, ecs.Many())
			mirror := replica.NewMirror(client.World)
			check(mirror.Apply(must(peer.Next(nil))))
			h.DespawnBatch(h.others[:len(h.others)/2])
			check(mirror.Apply(must(peer.Next(nil))))
		}, adopt, watch).sized(count / 5).atRest(),
	}
}

// storeGrowth is the calls of persist that follow a number of commits, slots or attachments.
func storeGrowth() []growth {
	const size = 1000
	inStore := func(name string, fill func(w *ecs.World, s store.Store, n int), timed func(w *ecs.World, s store.Store)) growth {
		return growth{name, size, false, func(h *herd) func() {
			w, s := refworld.New(10).World, mem.New()
			fill(w, s, len(h.others))
			return func() { timed(w, s) }
		}}
	}
	commits := func(w *ecs.World, s store.Store, n int) {
		slot := must(persist.Open(ctx, w, s, "w", persist.EveryTick()))
		for range n {
			w.Update(0)
		}
		check(slot.Close(ctx))
	}
	slots := func(w *ecs.World, s store.Store, n int) {
		for i := range n {
			check(persist.Save(ctx, w, s, strconv.Itoa(i)))
		}
	}
	return []growth{
		{"commits", size, false, func(h *herd) func() {
			return func() { commits(refworld.New(10).World, mem.New(), len(h.others)) }
		}},
		inStore("History, and Rewind", commits, func(w *ecs.World, s store.Store) {
			moments := must(persist.History(ctx, s, "w"))
			slot := must(persist.Open(ctx, w, s, "w"))
			check(slot.Rewind(ctx, moments[len(moments)/2]))
			check(slot.Close(ctx))
		}),
		inStore("List", slots, func(_ *ecs.World, s store.Store) { must(persist.List(ctx, s, "")) }),
		inStore("one Save and Attach among many slots", slots, func(w *ecs.World, s store.Store) {
			check(persist.Save(ctx, w, s, "w"))
			check(persist.Attach(ctx, s, "w", "picture", []byte("png")))
		}),
	}
}
