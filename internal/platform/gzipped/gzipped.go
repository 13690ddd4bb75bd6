// Package gzipped serves files compressed, to the clients that accept that. Wasm shrinks to about a quarter.
package gzipped

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"
)

// contentTypes does not depend on the machine, as package mime does. Files of these types are compressed.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8",
	".svg": "image/svg+xml", ".wasm": "application/wasm",
}

// A Cache compresses each version of a file once. Its zero value is empty, and it is safe for concurrent use.
type Cache struct {
	mu    sync.Mutex
	files map[string]file
}

type file struct {
	sum  [sha256.Size]byte // of the plain bytes
	data []byte
}

// Serve answers a request with the contents of the named file.
func (c *Cache) Serve(w http.ResponseWriter, r *http.Request, name string, data []byte) {
	sum := sha256.Sum256(data)
	tag := fmt.Sprintf("%x", sum[:12])
	if contentType, known := contentTypes[path.Ext(name)]; known {
		w.Header().Set("Content-Type", contentType)
		w.Header().Add("Vary", "Accept-Encoding")
		if acceptsGzip(r) {
			data = c.compress(name, sum, data)
			tag += "-gzip"
			w.Header().Set("Content-Encoding", "gzip")
		}
	}
	w.Header().Set("ETag", `"`+tag+`"`)
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(data))
}

func (c *Cache) compress(name string, sum [sha256.Size]byte, data []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if kept, ok := c.files[name]; ok && kept.sum == sum {
		return kept.data
	}
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	_, _ = z.Write(data) // Writing to memory cannot fail.
	_ = z.Close()
	if c.files == nil {
		c.files = map[string]file{}
	}
	c.files[name] = file{sum, out.Bytes()}
	return out.Bytes()
}

func acceptsGzip(r *http.Request) bool {
	for coding := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		name, weight, weighted := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
		if strings.EqualFold(name, "gzip") {
			quality, _ := strconv.ParseFloat(weight, 64)
			return !weighted || quality > 0
		}
	}
	return false
}

// FileServer serves a folder's files as they are at each request, with index.html for a folder. A browser asks each time
// whether its copy is still good.
func FileServer(files fs.FS) http.Handler {
	var cache Cache
	others := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		name := strings.TrimPrefix(r.URL.Path, "/")
		if name == "" || strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			others.ServeHTTP(w, r) // It redirects to a folder, or refuses.
			return
		}
		cache.Serve(w, r, name, data)
	})
}
