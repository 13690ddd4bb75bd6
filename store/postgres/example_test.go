package postgres_test

import (
	"context"
	"errors"
	"log"
	"os"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/postgres"
)

// A server runs a world until another server takes it over.
func ExampleOpen() {
	db, err := postgres.Open(os.Getenv("DATABASE_URL"))
	if err != nil {
		log.Print(err)
		return
	}
	defer func() { _ = db.Close() }()

	ctx, w := context.Background(), ecs.NewWorld()
	slot, err := persist.Open(ctx, w, db, "realms/17.cairn")
	if err != nil {
		log.Print(err)
		return
	}
	for !errors.Is(slot.Status().Err, persist.ErrFenced) {
		w.Update(time.Second / 20)
		time.Sleep(time.Second / 20)
	}
	log.Print(slot.Close(ctx))
}
