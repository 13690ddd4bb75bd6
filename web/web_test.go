package web_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/web"
)

const openServed = `{"op":"open","source":{"kind":"served"}}` + "\n"

// request calls the handler directly. A body makes it a request of the protocol.
func request(h http.Handler, url, body string, headers ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, url, nil)
	if body != "" {
		r = httptest.NewRequest(http.MethodPost, url, strings.NewReader(body))
		r.Header.Set("Content-Type", "application/x-cairn-request")
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// answer returns the last line of a response, after any of progress.
func answer(t *testing.T, h http.Handler, body string) (reply struct {
	Result struct {
		Name    string
		Commits int
	}
	Error struct{ Message string }
},
) {
	t.Helper()
	lines := strings.Split(strings.TrimSpace(request(h, "http://localhost/api", body).Body.String()), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &reply); err != nil {
		t.Fatalf("%q: %v", lines, err)
	}
	return reply
}

func villageHandler(t *testing.T, opts ...web.Option) (http.Handler, store.Store) {
	saves := mem.New()
	viewerworld.Open(t, saves).Play(1)
	return web.Handler(saves, viewerworld.Slot, opts...), saves
}

func TestAForeignHostOrOriginIsRefused(t *testing.T) {
	h, _ := villageHandler(t, web.Hosts("admin.example"))
	t.Run("a save", func(t *testing.T) { checkGuards(t, h) })
	t.Run("a running game", func(t *testing.T) {
		w := ecs.NewWorld()
		live := web.Live(w, web.Hosts("admin.example"))
		go func() {
			for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
				w.Update(time.Millisecond)
			}
		}()
		checkGuards(t, live)
		if reply := answer(t, live, openServed); reply.Error.Message != "" || reply.Result.Name == "" {
			t.Errorf("a request that the guards let through gets %+v", reply)
		}
	})
}

func checkGuards(t *testing.T, h http.Handler) {
	t.Helper()
	for _, c := range []struct {
		host, origin, site string
		want               int
	}{
		{"localhost:7000", "", "", 200},
		{"127.0.0.1:7000", "http://127.0.0.1:7000", "", 200},
		{"[::1]:7000", "http://[::1]:7000", "", 200},
		{"Admin.example", "https://admin.example", "", 200},
		{"localhost:7000", "https://admin.example", "same-origin", 200}, // behind a proxy
		{"localhost:7000", "https://admin.example:8443", "same-site", 403},
		{"other.example", "", "", 403},
		{"other.example", "http://other.example", "same-origin", 403},
		{"localhost.other.example", "", "", 403},
		{"127.0.0.1.other.example:7000", "", "", 403},
		{"localhost:7000", "http://other.example", "", 403},
		{"localhost:7000", "http://localhost:7001", "", 403},
		{"localhost:7000", "null", "", 403},
	} {
		var headers []string
		if c.origin != "" {
			headers = []string{"Origin", c.origin, "Sec-Fetch-Site", c.site}
		}
		for path, body := range map[string]string{"/": "", "/js/main.js": "", "/api": openServed} {
			if got := request(h, "http://"+c.host+path, body, headers...); got.Code != c.want {
				t.Errorf("%s%s from %q: %d %s, want %d", c.host, path, c.origin, got.Code, got.Body, c.want)
			}
		}
	}
}

func TestOnlyThePagesAndTheGivenSaveAreServed(t *testing.T) {
	h, saves := villageHandler(t)
	if err := persist.Save(t.Context(), ecs.NewWorld(), saves, "other.cairn"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/other.cairn", "/" + viewerworld.Slot, "/../web.go", "/js", "/js/", "/js/../../web.go"} {
		if got := request(h, "http://localhost"+path, ""); got.Code != http.StatusNotFound {
			t.Errorf("%s: %d", path, got.Code)
		}
	}
	for kind, want := range map[string]string{"served": viewerworld.Slot, "files": "", "idb": ""} {
		if got := answer(t, h, `{"op":"open","source":{"kind":"`+kind+`","slot":"other.cairn"}}`+"\n"); got.Result.Name != want {
			t.Errorf("%s: opened %+v", kind, got)
		}
	}
	page := request(h, "http://localhost/", "")
	if policy := page.Header().Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestMalformedAndOversizedRequestsAreRefused(t *testing.T) {
	h, _ := villageHandler(t, web.UploadLimit(10000))
	closed, _ := villageHandler(t, web.UploadLimit(0))
	const api = "http://localhost/api"
	for name, c := range map[string]struct {
		got  *httptest.ResponseRecorder
		want int
	}{
		"a form":           {request(h, api, openServed, "Content-Type", "text/plain"), 415},
		"a GET":            {request(h, api, ""), 405},
		"no line":          {request(h, api, "{}"), 400},
		"at the limit":     {request(h, api, openServed+strings.Repeat("x", 10000)), 200},
		"past the limit":   {request(h, api, openServed+strings.Repeat("x", 20000)), 413},
		"just past it":     {request(h, api, openServed+strings.Repeat("x", 10001)), 413},
		"forbidden upload": {request(closed, api, openServed+"x"), 413},
		"no upload":        {request(closed, api, openServed), 200},
	} {
		if c.got.Code != c.want {
			t.Errorf("%s: %d %s, want %d", name, c.got.Code, c.got.Body, c.want)
		}
	}
}

// reversed is a game's own codec: the binary format, backwards.
type reversed struct{}

func reverse(data []byte) []byte {
	data = slices.Clone(data)
	slices.Reverse(data)
	return data
}

func (reversed) Name() string            { return "reversed" }
func (reversed) Detect(data []byte) bool { return archive.Binary.Detect(reverse(data)) }

func (reversed) Encode(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	data, err := archive.Binary.Encode(nil, a, env)
	return append(dst, reverse(data)...), err
}

func (reversed) Decode(data []byte, env archive.Env) (*archive.Archive, error) {
	return archive.Binary.Decode(reverse(data), env)
}

func TestOptionsReadWhatTheGameWrites(t *testing.T) {
	w, saves, log := ecs.NewWorld(), mem.New(), mem.New()
	slot, err := persist.Open(t.Context(), w, saves, "w", persist.WithLog(log), persist.WithCodec(reversed{}))
	for i := 0; i < 3 && err == nil; i++ {
		w.Spawn()
		err = slot.Flush(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = slot.Close(t.Context()) }()
	codec := web.AlsoRead(reversed{})
	if got := answer(t, web.Handler(saves, "w", codec, web.WithLog(log)), openServed); got.Result.Commits != 3 {
		t.Errorf("with its log and codec: %+v", got)
	}
	if got := answer(t, web.Handler(saves, "w", codec), openServed); !strings.Contains(got.Error.Message, "second store") {
		t.Errorf("without its log: %+v", got)
	}
	limited := web.Handler(saves, "w", codec, web.WithLog(log), web.WithLimits(archive.Limits{Entities: 1}))
	if got := answer(t, limited, openServed); !strings.Contains(got.Error.Message, "Limits.Entities") {
		t.Errorf("past a limit: %+v", got)
	}
}
