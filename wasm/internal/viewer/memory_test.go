package viewer

import (
	"context"
	"errors"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type counting struct {
	store.Store
	gets int
}

func (c *counting) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	c.gets++
	return c.Store.Get(ctx, name)
}

func TestAChunkIsReadOnceUntilAListingShowsItChanged(t *testing.T) {
	ctx, under := t.Context(), &counting{Store: mem.New()}
	s, chunk := remember(under), slot.Blob{Slot: "w", Chunk: true, Lineage: 1, Seq: 1}.Name()
	put := func(name, text string) {
		if _, err := under.Put(ctx, name, []byte(text), store.Always()); err != nil {
			t.Fatal(err)
		}
	}
	read := func(name, want string, gets int) {
		t.Helper()
		_, listErr := s.List(ctx, "w")
		data, _, err := s.Get(ctx, name)
		if string(data) != want || under.gets != gets || listErr != nil || (want == "") != errors.Is(err, store.ErrNotFound) {
			t.Fatalf("%s = %q, %v, %v after %d gets; want %q after %d", name, data, err, listErr, under.gets, want, gets)
		}
		clear(data) // a caller may change what it gets
	}
	put(chunk, "one")
	read(chunk, "one", 1)
	read(chunk, "one", 1)
	read(chunk, "one", 1)
	put(chunk, "two")
	read(chunk, "two", 2)
	put("w", "checkpoint")
	read("w", "checkpoint", 3)
	read("w", "checkpoint", 4)
	if err := under.Delete(ctx, chunk); err != nil {
		t.Fatal(err)
	}
	read(chunk, "", 5)
}
