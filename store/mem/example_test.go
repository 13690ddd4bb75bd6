package mem_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A store in memory turns a world into bytes.
func ExampleNew() {
	ctx, s := context.Background(), mem.New()
	if err := persist.Save(ctx, ecs.NewWorld(), s, "world"); err != nil {
		log.Fatal(err)
	}
	data, _, err := s.Get(ctx, "world")
	fmt.Printf("%q %v\n", data[1:6], err)
	// Output: "CAIRN" <nil>
}
