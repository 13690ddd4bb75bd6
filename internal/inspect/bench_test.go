package inspect_test

import (
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// BenchmarkMillion measures the engine on W(1M), beside the load that bounds it.
func BenchmarkMillion(b *testing.B) {
	ctx, s := b.Context(), mem.New()
	must(s, persist.Save(ctx, refworld.New(1_000_000).World, s, "w"))
	source := inspect.FromStore(s, nil, "w", formats.Light())
	w := must(source.Open(ctx))
	all := must(w.Query(ctx, ""))
	run := func(name string, f func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f()
			}
		})
	}
	run("Load", func() { must(persist.Load(ctx, refworld.New(0).World, s, "w")) })
	run("Open", func() { must(source.Open(ctx)) })
	run("Suspects", func() { must(w.Suspects(ctx, 100)) })
	run("Diff", func() { must(w, inspect.Diff(ctx, w, w, func(inspect.Change) bool { return true })) })
	for name, query := range map[string]string{"All": "", "Field": "Health.HP < 10 && !Marked", "Fields": "Position.X < Velocity.X", "Text": `"12"`} {
		run("Query"+name, func() { must(w.Query(ctx, query)) })
	}
	for _, path := range []string{"Position.X", "Health.HP", "Name"} {
		run("Sort"+path, func() { must(w, must(w.Path(path)).Sort(ctx, slices.Clone(all), false)) })
	}
}
