package replica_test

import (
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
)

type (
	Place struct{ X, Y int }
	Plan  struct{ Target string }
)

func Example() {
	server := ecs.NewWorld()
	place, plan := ecs.Register[Place](server), ecs.Register[Plan](server)
	scout := server.Spawn(place.With(Place{3, 4}), plan.With(Plan{"the mill"}))
	server.Spawn(place.With(Place{90, 4}))

	feed := replica.NewFeed(server, replica.Share(place)) // plans never leave the server
	peer := feed.Join(func(e ecs.Entity) bool { return place.Get(e).X < 50 })

	client := ecs.NewWorld()
	seen := ecs.Register[Place](client)
	mirror := replica.NewMirror(client)

	for range 2 {
		place.Get(scout).X++ // there is nothing to mark
		server.Update(0)
		message, err := peer.Next(nil)
		if err != nil {
			log.Fatal(err)
		}
		if err := mirror.Apply(message); err != nil {
			log.Fatal(err)
		}
		fmt.Println(client.Len(), "entity, at", *seen.Get(scout)) // a mirror has the server's ids
	}
	// Output:
	// 1 entity, at {4 4}
	// 1 entity, at {5 4}
}
