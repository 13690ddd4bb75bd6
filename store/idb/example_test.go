package idb_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/idb"
)

func ExampleNew() {
	slot, err := persist.Open(context.Background(), ecs.NewWorld(), idb.New("my-game"), "world.cairn")
	switch {
	case errors.Is(err, persist.ErrLocked):
		fmt.Println("the game is open in another tab")
	case err != nil:
		fmt.Println("playing without saves:", err)
	case slot.Fresh():
		fmt.Println("a new game")
	}
}
