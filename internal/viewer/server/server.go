// Package server puts the viewer's pages and an engine behind HTTP.
package server

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
	"github.com/cairn-ecs/cairn/internal/viewer/engine"
)

// policy is stricter than the one in index.html: behind a server, a page needs no wasm and no worker.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'; require-trusted-types-for 'script'"

const (
	// requestType is none that a form can send, so a browser asks before letting another site post it.
	requestType  = "application/x-cairn-request"
	requestLimit = 32 << 20 // of the line of JSON, which holds the edits
)

// A Handler serves the pages, and takes their requests at "api".
type Handler struct {
	Engine *engine.Engine
	Pages  fs.FS
	Hosts  []string // that it answers to, beside loopback
	Upload int64    // the most bytes of files in one request

	compressed gzipped.Cache
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	name := strings.TrimPrefix(r.URL.Path, "/")
	method := http.MethodGet
	if name == "api" {
		method = http.MethodPost
	}
	allowed := r.Method == method || (r.Method == http.MethodHead && method == http.MethodGet)
	switch {
	case !loopback(r.Host) && !h.named(r.Host):
		http.Error(w, "this viewer does not answer to that host name; use localhost, or list the name in web.Hosts", http.StatusForbidden)
	case !h.ownOrigin(r):
		http.Error(w, "this viewer answers only its own pages; open its address directly", http.StatusForbidden)
	case !allowed:
		w.Header().Set("Allow", method)
		http.Error(w, "use "+method, http.StatusMethodNotAllowed)
	case name == "api":
		h.api(w, r)
	default:
		h.page(w, r, name)
	}
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }

func loopback(host string) bool {
	address, err := netip.ParseAddr(hostname(host))
	return err == nil && address.IsLoopback() || strings.EqualFold(hostname(host), "localhost")
}

func (h *Handler) named(host string) bool {
	return slices.ContainsFunc(h.Hosts, func(name string) bool { return strings.EqualFold(name, hostname(host)) })
}

// ownOrigin allows for a proxy that rewrites Host, where the browser vouches for the origin.
func (h *Handler) ownOrigin(r *http.Request) bool {
	if len(r.Header.Values("Origin")) == 0 {
		return true
	}
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil {
		return false
	}
	if strings.EqualFold(origin.Host, r.Host) {
		return true
	}
	return h.named(origin.Host) && r.Header.Get("Sec-Fetch-Site") == "same-origin"
}

func (h *Handler) page(w http.ResponseWriter, r *http.Request, name string) {
	if name == "" {
		// Without the final slash, relative addresses would lead out of the prefix.
		if asked, _, _ := strings.Cut(r.RequestURI, "?"); asked != "" && !strings.HasSuffix(asked, "/") {
			w.Header().Set("Location", "./"+path.Base(asked)+"/")
			w.WriteHeader(http.StatusTemporaryRedirect)
			return
		}
		name = "index.html"
	}
	data, err := fs.ReadFile(h.Pages, name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	if name == "index.html" {
		data = bytes.Replace(data, []byte(`data-backend="worker"`), []byte(`data-backend="server"`), 1)
	}
	h.compressed.Serve(w, r, name, data)
}

// api reads a line of JSON and any files, and writes the engine's lines and any bytes.
func (h *Handler) api(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Content-Type") != requestType {
		http.Error(w, "a request has the type "+requestType, http.StatusUnsupportedMediaType)
		return
	}
	limited := &io.LimitedReader{R: r.Body, N: requestLimit}
	body := bufio.NewReader(limited)
	request, err := body.ReadBytes('\n')
	if err != nil {
		http.Error(w, "a request starts with one line of JSON, of 32 MiB at most", http.StatusBadRequest)
		return
	}
	// One byte more shows that there is too much. The max guards against overflow.
	limited.N = max(h.Upload, h.Upload+1)
	input, err := io.ReadAll(body)
	if err != nil {
		http.Error(w, "the files did not arrive whole; choose them again", http.StatusBadRequest)
		return
	}
	if len(input) > 0 && int64(len(input)) > h.Upload {
		http.Error(w, fmt.Sprintf("it takes at most %d bytes of files; open them with cairn view instead", h.Upload), http.StatusRequestEntityTooLarge)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	// A page that has gone ends the request's context, so errors in writing need no other handling.
	reply, output := h.Engine.Serve(r.Context(), request, input, func(line []byte) {
		_, _ = w.Write(append(line, '\n'))
		_ = http.NewResponseController(w).Flush()
	})
	_, _ = w.Write(append(reply, '\n'))
	_, _ = w.Write(output)
}
