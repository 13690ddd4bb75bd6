package jsoncodec_test

import (
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// family returns a store with a parent and its child, after an edit of the file.
func family(t *testing.T, old, edited string) store.Store {
	ctx, s, w := t.Context(), mem.New(), ecs.NewWorld()
	w.Spawn(w.ChildOf(w.Spawn()))
	if err := persist.Save(ctx, w, s, "world.json", persist.WithCodec(jsoncodec.Codec)); err != nil {
		t.Fatal(err)
	}
	data, _, _ := s.Get(ctx, "world.json")
	if !strings.Contains(string(data), old) {
		t.Fatalf("%s is missing from\n%s", old, data)
	}
	if _, err := s.Put(ctx, "world.json", []byte(strings.Replace(string(data), old, edited, 1)), store.Always()); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestAGameGoesOnFromAnEditedFile(t *testing.T) {
	ctx, s, w := t.Context(), family(t, "{\n      \"id\": \"1\"\n    },", ""), ecs.NewWorld()
	slot, err := persist.Open(ctx, w, s, "world.json", persist.WithCodec(jsoncodec.Codec))
	if err != nil {
		t.Fatal(err)
	}
	var child ecs.Entity
	if err := child.UnmarshalText([]byte("2")); err != nil {
		t.Fatal(err)
	}
	if next := w.Spawn(); !w.Alive(child) || !w.Parent(child).IsZero() || next.String() != "1v1" {
		t.Errorf("the child has the parent %v, and the next entity is %v", w.Parent(child), next)
	}
	if err := slot.Close(ctx); err != nil {
		t.Fatal(err)
	}
	again := ecs.NewWorld()
	if _, err := persist.Load(ctx, again, s, "world.json", persist.AlsoRead(jsoncodec.Codec)); err != nil || again.Len() != 2 {
		t.Errorf("loaded %d entities, with error %v", again.Len(), err)
	}
}
