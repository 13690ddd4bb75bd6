package jsoncodec_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

// These are for profiles. The module bench compares the same work with other libraries.

func BenchmarkSave(b *testing.B) {
	w := refworld.New(100_000).World
	for b.Loop() {
		if err := persist.Save(b.Context(), w, mem.New(), "w", persist.WithCodec(jsoncodec.Codec)); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	s, json := mem.New(), persist.WithCodec(jsoncodec.Codec)
	if err := persist.Save(b.Context(), refworld.New(100_000).World, s, "w", json); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := persist.Load(b.Context(), refworld.New(0).World, s, "w", json); err != nil {
			b.Fatal(err)
		}
	}
}
