package r2_test

import (
	"log"

	"github.com/syumai/workers"
	"github.com/syumai/workers/cloudflare"

	"github.com/cairn-ecs/cairn/store/r2"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func ExampleNew() {
	handler, err := server.New(r2.New(cloudflare.GetBinding("SAVES")), server.Config{Secret: []byte(cloudflare.Getenv("CAIRN_SECRET"))})
	if err != nil {
		log.Fatal(err)
	}
	workers.Serve(handler)
}
