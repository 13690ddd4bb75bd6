package store_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// Of two writers that saw one version, only the first may replace it.
func ExampleIfVersion() {
	ctx, s := context.Background(), mem.New()
	seen, _ := s.Put(ctx, "score", []byte("1"), store.IfAbsent())
	_, first := s.Put(ctx, "score", []byte("2"), store.IfVersion(seen))
	_, second := s.Put(ctx, "score", []byte("3"), store.IfVersion(seen))
	fmt.Println(first, errors.Is(second, store.ErrConflict))
	// Output: <nil> true
}
