//go:build cloud && unix

package cloud

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/postgres"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// startPgBouncer puts a pooler in transaction mode before db, and returns its address. It has fewer
// connections than its clients do, so they share sessions.
func startPgBouncer(t *testing.T, db *database) string {
	port := freePort()
	p := startServer(t, "pgbouncer", map[string]string{
		"users.txt": fmt.Sprintf("%q %q\n", "cairn", db.password),
		"pgbouncer.ini": fmt.Sprintf(`[databases]
postgres = host=127.0.0.1 port=%d
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users.txt
pool_mode = transaction
default_pool_size = 3
`, db.port, port),
	}, "pgbouncer.ini")
	p.until("PgBouncer to start", func() bool { return strings.Contains(p.output(), "process up") })
	return strings.Replace(db.url("postgres"), fmt.Sprint(":", db.port, "/"), fmt.Sprint(":", port, "/"), 1)
}

// playTicks opens a slot, adds durable ticks to it, and returns the tick that it had.
func playTicks(t *testing.T, s store.Store, name string, ticks int) (resumed uint64, err error) {
	w := ecs.NewWorld()
	slot, err := persist.Open(t.Context(), w, s, name)
	if err != nil {
		return 0, err
	}
	resumed = w.Tick()
	for range ticks {
		w.Spawn()
		w.Update(time.Millisecond)
		if err := slot.Flush(t.Context()); err != nil {
			return resumed, err
		}
	}
	return resumed, slot.Close(t.Context())
}

func TestPostgresWorksThroughPgBouncerInTransactionMode(t *testing.T) {
	db := startDatabase(t, careless...)
	address := startPgBouncer(t, db)

	t.Run("for worlds that start together", func(t *testing.T) {
		ownPool := must(pgxpool.New(t.Context(), address))
		defer ownPool.Close()
		var group sync.WaitGroup
		for i := range 8 {
			s := []store.Store{openStore(t, address), postgres.New(ownPool)}[i%2]
			group.Go(func() {
				for _, want := range []uint64{0, 10} {
					if tick, err := playTicks(t, s, fmt.Sprint("world", i), 10); err != nil || tick != want {
						t.Errorf("world %d resumed at tick %d, want %d: %v", i, tick, want, err)
					}
				}
			})
		}
		group.Wait()
	})

	t.Run("and keeps the contract of a store", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store {
			must(db.connect(t, db.url("postgres")).Exec(t.Context(), "DROP TABLE IF EXISTS cairn_blobs, cairn_pieces"))
			return openStore(t, address+"&pool_max_conns=8")
		})
	})
}

// startApache puts a reverse proxy that compresses every answer before a server, and returns its address.
func startApache(t *testing.T, backend string) string {
	port := freePort()
	var config strings.Builder
	for _, module := range []string{"mpm_event", "authz_core", "filter", "deflate", "proxy", "proxy_http"} {
		fmt.Fprintf(&config, "LoadModule %s_module /usr/lib/apache2/modules/mod_%[1]s.so\n", module)
	}
	fmt.Fprintf(&config, `ServerName localhost
Listen 127.0.0.1:%d
PidFile apache.pid
ErrorLog "|/bin/cat"
SetOutputFilter DEFLATE
ProxyPass / %s/ nocanon
`, port, backend)
	p := startServer(t, "apache2", map[string]string{"apache.conf": config.String()}, "-d", ".", "-f", "apache.conf", "-DFOREGROUND")
	p.until("Apache to start", func() bool { return strings.Contains(p.output(), "resuming normal operations") })
	return fmt.Sprint("http://127.0.0.1:", port)
}

// withoutVersionHeader answers as a server of release 1 does, with the version only in the ETag.
type withoutVersionHeader struct{ http.ResponseWriter }

func (w withoutVersionHeader) WriteHeader(status int) {
	w.Header().Del("Cairn-Version")
	w.ResponseWriter.WriteHeader(status)
}

func (w withoutVersionHeader) Write(p []byte) (int, error) {
	w.Header().Del("Cairn-Version")
	return w.ResponseWriter.Write(p)
}

func TestSavesTravelThroughApacheWithModDeflate(t *testing.T) {
	handler := must(server.New(mem.New(), server.Config{Secret: []byte(secret)}))
	routes := http.NewServeMux()
	routes.Handle("/v1/", handler)
	routes.Handle("/old/", http.StripPrefix("/old", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(withoutVersionHeader{w}, r)
	})))
	backend := httptest.NewServer(routes)
	t.Cleanup(backend.Close)
	address := startApache(t, backend.URL)
	as := func(path, player string) store.Store { return remote.New(address+path, remote.Token(tokenOf(player))) }

	must(as("", "proof").Put(t.Context(), "a", make([]byte, 1000), store.Always()))
	answer, _ := worker{&process{t: t}, address}.send("GET", "/v1/blobs/a", tokenOf("proof"), "Accept-Encoding", "gzip")
	if tag := answer.Header.Get("ETag"); !strings.HasSuffix(tag, `-gzip"`) {
		t.Fatalf("Apache left the ETag %s as it was, so this test would prove nothing", tag)
	}

	storetest.Run(t, func(t *testing.T) store.Store { return as("", t.Name()) })

	for _, path := range []string{"", "/old"} {
		devices := []store.Store{mem.New(), mem.New()}
		for turn := range 4 {
			device := devices[turn%2]
			must(cloud.Sync(t.Context(), device, as(path, "ada"+path), "world"))
			if tick := must(playTicks(t, device, "world", 5)); tick != uint64(5*turn) {
				t.Fatalf("at %q, turn %d began at tick %d", path, turn, tick)
			}
			must(cloud.Sync(t.Context(), device, as(path, "ada"+path), "world"))
		}
	}
}
