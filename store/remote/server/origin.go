package server

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

func checkOrigins(origins []string) error {
	for i, origin := range origins {
		u, err := url.Parse(origin)
		if origin != "*" && (err != nil || u.Host == "" || origin != strings.ToLower(u.Scheme+"://"+u.Host) || strings.Contains(origin, "*")) {
			return fmt.Errorf("origin number %d must be * or like https://game.example.com: in lower case, with no path or final slash", i+1)
		}
	}
	return nil
}

// allowOrigin refuses a page of an origin that is not allowed, and answers a browser's preflight.
func (h *handler) allowOrigin(w http.ResponseWriter, r *http.Request) error {
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if origin != "" {
		_, host, _ := strings.Cut(origin, "://")
		own := host != "" && host == cmp.Or(r.Host, r.URL.Host)
		if !own && !slices.Contains(h.Origins, origin) && !slices.Contains(h.Origins, "*") {
			return refuse(http.StatusForbidden, api.Forbidden, "this page's origin is not one of those that it allows")
		}
		header.Set("Access-Control-Allow-Origin", origin)
		header.Set("Access-Control-Expose-Headers", strings.Join(api.Headers, ", "))
	}
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", methods)
		header.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, If-Match, If-None-Match")
		header.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	}
	return nil
}
