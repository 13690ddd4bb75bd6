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

	"github.com/syumai/workers"
	"github.com/syumai/workers/cloudflare"

	"github.com/cairn-ecs/cairn/store/r2"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func main() {
	handler, err := configure()
	if err != nil {
		// A Worker has no start at which to fail, so it refuses every request instead.
		log.Print(err)
		handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "The Worker is not set up: "+err.Error(), http.StatusInternalServerError)
		})
	}
	workers.Serve(handler)
}

func configure() (http.Handler, error) {
	config := server.Config{
		Secret:  []byte(strings.TrimSpace(cloudflare.Getenv("CAIRN_SECRET"))),
		Origins: strings.Fields(strings.ReplaceAll(cloudflare.Getenv("CAIRN_ORIGINS"), ",", " ")),
	}
	if len(config.Secret) == 0 {
		return nil, errors.New("it has no secret; run: wrangler secret put CAIRN_SECRET")
	}
	var blobs int64
	for name, limit := range map[string]*int64{
		"CAIRN_MAX_BLOB_BYTES": &config.MaxBlobBytes, "CAIRN_MAX_PLAYER_BYTES": &config.MaxPlayerBytes, "CAIRN_MAX_PLAYER_BLOBS": &blobs,
	} {
		if text := cloudflare.Getenv(name); text != "" {
			var err error
			if *limit, err = strconv.ParseInt(text, 10, 64); err != nil {
				return nil, fmt.Errorf(`%s must be a whole number in quotes, such as "1000"`, name)
			}
		}
	}
	config.MaxPlayerBlobs = int(blobs)
	return server.New(r2.New(cloudflare.GetBinding("SAVES")), config)
}
