package server

import (
	"net/http"
	"strings"

	"github.com/cairn-ecs/cairn/internal/platform/access"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// allowOrigin refuses a page of an origin that is not allowed, and answers a browser's preflight.
func (h *handler) allowOrigin(w http.ResponseWriter, r *http.Request) error {
	header := w.Header()
	header.Add("Vary", "Origin")
	if !access.OriginAllowed(h.Origins, r) {
		return refuse(http.StatusForbidden, api.Forbidden, "this page's origin is not one of those that it allows")
	}
	if origin := r.Header.Get("Origin"); origin != "" {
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
