package gzipped_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
)

func TestFilesAreCompressedForThoseWhoAcceptItAndFollowARebuild(t *testing.T) {
	program := strings.Repeat("wasm", 1000)
	files := fstest.MapFS{"main.wasm": {Data: []byte(program)}, "viewer/index.html": {Data: []byte("<p>")}}
	server := gzipped.FileServer(files)
	get := func(path, accepted, known string) (*httptest.ResponseRecorder, string) {
		r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		r.Header.Set("Accept-Encoding", accepted)
		r.Header.Set("If-None-Match", known)
		server.ServeHTTP(w, r)
		if w.Header().Get("Content-Encoding") != "gzip" {
			return w, w.Body.String()
		}
		z, err := gzip.NewReader(strings.NewReader(w.Body.String()))
		if err != nil {
			t.Fatal(err)
		}
		plain, _ := io.ReadAll(z)
		return w, string(plain)
	}
	for accepted, small := range map[string]bool{"": false, "br": false, "gzip;q=0": false, "br, GZIP; q=0.5": true, "gzip": true} {
		w, body := get("/main.wasm", accepted, "")
		if body != program || (w.Body.Len() < 100) != small || w.Header().Get("Content-Type") != "application/wasm" {
			t.Errorf("accepting %q: %d bytes, with %v", accepted, w.Body.Len(), w.Header())
		}
	}
	first, _ := get("/main.wasm", "gzip", "")
	if w, _ := get("/main.wasm", "gzip", first.Header().Get("ETag")); w.Code != http.StatusNotModified {
		t.Errorf("an unchanged file: %d", w.Code)
	}
	files["main.wasm"].Data = []byte("rebuilt")
	if _, body := get("/main.wasm", "gzip", first.Header().Get("ETag")); body != "rebuilt" {
		t.Errorf("after a rebuild: %.20q", body)
	}
	for path, want := range map[string]int{"/viewer/": 200, "/viewer": 301, "/absent": 404} {
		if w, _ := get(path, "gzip", ""); w.Code != want {
			t.Errorf("%s: %d", path, w.Code)
		}
	}
}
