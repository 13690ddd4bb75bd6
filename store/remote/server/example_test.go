package server_test

import (
	"fmt"
	"log"
	"net/http"
	"os"

	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

// A game's backend serves saves beside its own routes. Clients use the address https://HOST/saves.
func ExampleNew() {
	saves, err := server.New(file.New("cloud-saves"), server.Config{
		Secret:  []byte(os.Getenv("CAIRN_SECRET")),
		Origins: []string{"https://game.example.com"},
	})
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/saves/", http.StripPrefix("/saves", saves))
}

func ExampleFolder() {
	fmt.Println(server.Folder("colony", "steam:7656"))
	// Output: colony/steam_3a7656/
}
