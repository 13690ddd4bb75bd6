package ecs_test

import (
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
)

type stock map[string]int

//go:noinline
func writeComponentTwice(c *ecs.Component[stock], e ecs.Entity, kept *stock, first, second stock) stock {
	if p := c.Get(e); p != nil {
		*p = first
		*kept = second
		return *p
	}
	return nil
}

//go:noinline
func writeResourceTwice(r *ecs.Resource[stock], kept *stock, first, second stock) stock {
	if p := r.Get(); p != nil {
		*kept = first
		*p = second
		return *kept
	}
	return nil
}

// The compiler takes a pointer to plain bytes and a pointer to a pointer for different memory, whatever they were converted to.
func TestTwoPointersToOneValueSeeEachOthersWrites(t *testing.T) {
	w, first, second := ecs.NewWorld(), stock{"first": 1}, stock{"second": 2}
	c, r := ecs.Register[stock](w), ecs.RegisterResource[stock](w, ecs.Name("Total"))
	e := w.Spawn(c.With(nil))
	got := []stock{writeComponentTwice(c, e, c.Get(e), first, second), writeResourceTwice(r, r.Get(), first, second)}
	equal(t, got, []stock{second, second})
}
