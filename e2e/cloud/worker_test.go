//go:build cloud && unix

package cloud

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// send makes a request whose path is sent as it is written, with headers as names and values.
func (w worker) send(method, path, token string, headers ...string) (*http.Response, string) {
	r := must(http.NewRequestWithContext(w.t.Context(), method, w.url, nil))
	r.URL.Opaque, r.URL.RawQuery, _ = strings.Cut(path, "?")
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	res := must((&http.Transport{DisableKeepAlives: true}).RoundTrip(r))
	defer func() { _ = res.Body.Close() }()
	return res, string(must(io.ReadAll(res.Body)))
}

func TestTheWorkerIsUnderThreeMegabytesGzipped(t *testing.T) {
	var zipped bytes.Buffer
	z := gzip.NewWriter(&zipped)
	for _, path := range must(filepath.Glob(filepath.Join(filepath.Dir(readDeployment(t).Main), "*"))) {
		must(z.Write(must(os.ReadFile(path))))
	}
	check(z.Close())
	if t.Log(zipped.Len(), "bytes"); zipped.Len() < 500_000 || zipped.Len() >= 3_000_000 {
		t.Fail()
	}
}

func TestR2KeepsTheContractOfAStoreInsideWorkerd(t *testing.T) {
	d, dir := readDeployment(t), t.TempDir()
	browser.Command(t, browser.Wasm, "go", "test", "-c", "-tags", "cloud", "-o", filepath.Join(dir, "tests.wasm"), "./store/r2")
	for _, path := range []string{"gotest.mjs", filepath.Join(browser.Command(t, nil, "go", "env", "GOROOT"), "lib", "wasm", "wasm_exec.js")} {
		check(os.WriteFile(filepath.Join(dir, filepath.Base(path)), must(os.ReadFile(path)), 0o666))
	}
	d.Main = filepath.Join(dir, "gotest.mjs")
	w := startWorkerd(t, d, map[string]any{})
	if _, body := w.send("GET", "/", ""); body != "exit 0" {
		t.Fatalf("%s\n%s", body, w.output())
	}
	w.until("the tests' own report", func() bool {
		return strings.Contains(w.output(), "--- PASS: TestItKeepsTheContractOfAStore/many_blobs")
	})
}

func TestTheWorker(t *testing.T) {
	w := startWorker(t, map[string]string{
		"CAIRN_SECRET": secret, "CAIRN_ORIGINS": "https://a.test, https://b.test", "CAIRN_MAX_PLAYER_BYTES": "20000000",
	})

	t.Run("keeps the contract of a store", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return w.as(filepath.Base(t.Name())) })
	})

	t.Run("confines each player", func(t *testing.T) {
		v := must(w.as("ada").Put(t.Context(), "save", []byte("ada's own"), store.IfAbsent()))
		for _, player := range []string{"ad", "Ada", "ada/", "../colony/ada"} {
			for _, path := range []string{"/save", "/a/save", "/../ada/save", "/%2e%2e/ada/save", "/..%2fada%2fsave", "/%252e%252e/ada/save", "/..%5cada%5csave",
				"//colony/ada/save", "", "?prefix=a", "?prefix=../ada/", "?prefix=%2f", "?prefix=%25", "?prefix=%00", "?prefix=%c0%ae", "?after=.."} {
				if res, body := w.send("GET", "/v1/blobs"+path, tokenOf(player)); strings.Contains(body, "ada's") || strings.Contains(body, string(v)) || res.StatusCode >= 500 {
					t.Errorf("%q at %q: %d %q", player, path, res.StatusCode, body)
				}
				w.send("DELETE", "/v1/blobs"+path, tokenOf(player))
			}
		}
		if res, body := w.send("GET", "/v1/blobs/save", tokenOf("ada")); body != "ada's own" || res.Header.Get("ETag") != `"`+string(v)+`"` {
			t.Errorf("%q, %v", body, res.Header)
		}
		if res, _ := w.send("GET", "/v1/blobs/save", tokenOf("ada"), "If-None-Match", `"other", "`+string(v)+`"`); res.StatusCode != 304 {
			t.Errorf("a conditional get: %d", res.StatusCode)
		}
	})

	t.Run("refuses bad tokens and foreign origins", func(t *testing.T) {
		expired := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"game": "colony", "sub": "ada", "aud": "cairn", "exp": time.Now().Unix() - 5})
		for token, why := range map[string]string{
			"": "no token", must(expired.SignedString([]byte(secret))): "expired", must(server.Token([]byte(secret+"x"), "colony", "ada", time.Hour)): "not signed",
		} {
			if res, body := w.send("GET", "/v1/blobs/save", token); res.StatusCode != 401 || !strings.Contains(body, why) {
				t.Errorf("%s: %d %q", why, res.StatusCode, body)
			}
		}
		for origin, status := range map[string]int{"https://b.test": 200, w.url: 200, "https://c.test": 403} {
			if res, _ := w.send("GET", "/v1/blobs", tokenOf("ada"), "Origin", origin); res.StatusCode != status {
				t.Errorf("%s: %d", origin, res.StatusCode)
			}
		}
	})

	t.Run("limits blobs and players", func(t *testing.T) {
		s, largest := w.as("hoarder"), bytes.Repeat([]byte{7}, 16<<20)
		must(s.Put(t.Context(), "a", largest, store.Always()))
		if data, _, err := s.Get(t.Context(), "a"); !bytes.Equal(data, largest) {
			t.Errorf("%d bytes, %v", len(data), err)
		}
		for size, why := range map[int]string{16<<20 + 1: "at most 16777216 bytes", 4 << 20: "of the 20000000 bytes allowed"} {
			if _, err := s.Put(t.Context(), "b", make([]byte, size), store.Always()); !errors.Is(err, store.ErrFull) || !strings.Contains(err.Error(), why) {
				t.Errorf("%d bytes: %v", size, err)
			}
		}
	})

	t.Run("limits puts that race", func(t *testing.T) {
		s := w.as("racer")
		var group sync.WaitGroup
		for i := range 8 {
			group.Go(func() { _, _ = s.Put(t.Context(), fmt.Sprint(i), make([]byte, 6<<20), store.Always()) })
		}
		group.Wait()
		if infos := must(s.List(t.Context(), "")); len(infos) > 3 {
			t.Errorf("%d blobs of 6 MiB", len(infos))
		}
	})

	t.Run("hosts the viewer", func(t *testing.T) {
		p := browser.Start(t).Open(w.url)
		p.Click(`a[href*="sample=1"]`)
		p.WaitText("body", "colonists")
	})

	// This also shows that no retry above has hidden an exception in the Worker.
	t.Run("logs nothing", func(t *testing.T) {
		if w.output() != "listening "+w.url {
			t.Errorf("%.4000s", w.output())
		}
	})
}

func TestAWorkerWithoutASecretServesNoSave(t *testing.T) {
	w := startWorker(t, nil)
	unsigned := must(jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"game": "colony", "sub": "ada", "aud": "cairn", "exp": time.Now().Unix() + 600}).SignedString([]byte{}))
	if res, body := w.send("GET", "/v1/blobs", unsigned); res.StatusCode != 500 || !strings.Contains(body, "wrangler secret put CAIRN_SECRET") {
		t.Errorf("%d %q", res.StatusCode, body)
	}
}

func TestTheWorkerKeepsNothingOfACutUploadAndTakesOneWithoutALength(t *testing.T) {
	w := startWorker(t, map[string]string{"CAIRN_SECRET": secret, "CAIRN_MAX_PLAYER_BYTES": "20000000"})
	connection := must(net.Dial("tcp", strings.TrimPrefix(w.url, "http://")))
	const head = "PUT /v1/blobs/cut HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: 15000000\r\n\r\n%s"
	must(fmt.Fprintf(connection, head, tokenOf("flaky"), make([]byte, 1<<20)))
	s := w.as("flaky")
	w.until("the upload's start", func() bool {
		_, err := remote.New(w.url, remote.Token(tokenOf("flaky")), remote.Retries(0)).Put(t.Context(), "probe", make([]byte, 6<<20), store.Always())
		check(s.Delete(t.Context(), "probe"))
		return errors.Is(err, store.ErrUnavailable)
	})
	check(connection.Close())
	r := must(http.NewRequestWithContext(t.Context(), http.MethodPut, w.url+"/v1/blobs/whole", nil))
	r.Header.Set("Authorization", "Bearer "+tokenOf("flaky"))
	w.until("the room that the cut upload had taken", func() bool {
		r.Body = io.NopCloser(bytes.NewReader(make([]byte, 6<<20)))
		response := must(http.DefaultClient.Do(r))
		check(response.Body.Close())
		return response.StatusCode == http.StatusNoContent
	})
	if infos := must(s.List(t.Context(), "")); len(infos) != 1 || infos[0].Name != "whole" || infos[0].Size != 6<<20 {
		t.Errorf("the player has %+v", infos)
	}
}
