//go:build js

// Command worker is a Cloudflare Worker that serves players' saves from R2. `make worker` builds it, and
// wrangler.toml describes its settings.
package main

import (
	"errors"
	"fmt"
	"log"
	"net/http"
	"strconv"
	"strings"
	"syscall/js"

	"github.com/cairn-ecs/cairn/store/r2"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func main() {
	bridge := js.Global().Get("cairnWorker") // from worker.mjs
	handler, err := configure(bridge.Get("env"))
	if err != nil {
		// A Worker has no start at which to fail, so it refuses every request instead.
		log.Print(err)
		handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "The Worker is not set up: "+err.Error(), http.StatusInternalServerError)
		})
	}
	bridge.Set("handler", js.FuncOf(func(_ js.Value, args []js.Value) any {
		go respond(handler, args)
		return nil
	}))
	select {}
}

func configure(env js.Value) (http.Handler, error) {
	variable := func(name string) string {
		if value := env.Get(name); !value.IsUndefined() {
			return js.Global().Call("String", value).String()
		}
		return ""
	}
	config := server.Config{
		Secret:  []byte(strings.TrimSpace(variable("CAIRN_SECRET"))),
		Origins: strings.Fields(strings.ReplaceAll(variable("CAIRN_ORIGINS"), ",", " ")),
	}
	if len(config.Secret) == 0 {
		return nil, errors.New("it has no secret; run: wrangler secret put CAIRN_SECRET")
	}
	var blobs int64
	for name, limit := range map[string]*int64{
		"CAIRN_MAX_BLOB_BYTES": &config.MaxBlobBytes, "CAIRN_MAX_PLAYER_BYTES": &config.MaxPlayerBytes, "CAIRN_MAX_PLAYER_BLOBS": &blobs,
	} {
		text := variable(name)
		if text == "" {
			continue
		}
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return nil, fmt.Errorf(`%s must be a whole number, such as "1000"`, name)
		}
		*limit = n
	}
	config.MaxPlayerBlobs = int(blobs)
	return server.New(r2.New(env.Get("SAVES")), config)
}
