//go:build cloud && unix

package cloud

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/postgres"
	"github.com/cairn-ecs/cairn/store/storetest"
)

func large(fill byte) []byte { return bytes.Repeat([]byte{fill}, 3<<20+1) }

func TestPostgres(t *testing.T) {
	db := startDatabase(t, careless...)
	count := func(t *testing.T, url, sql string) (n int) {
		check(db.connect(t, url).QueryRow(t.Context(), sql).Scan(&n))
		return n
	}

	t.Run("keeps the contract of a store", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store { return openStore(t, db.fresh(t)+"&pool_max_conns=8") })
	})

	t.Run("keeps it on a pool that prepares no statements, as behind a pooler", func(t *testing.T) {
		storetest.Run(t, func(t *testing.T) store.Store {
			pool := must(pgxpool.New(t.Context(), db.fresh(t)+"&default_query_exec_mode=exec"))
			t.Cleanup(pool.Close)
			return postgres.New(pool)
		})
	})

	t.Run("reading creates nothing, and servers that start together create the tables once", func(t *testing.T) {
		url := db.fresh(t)
		const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema()"
		if infos := must(openStore(t, url).List(t.Context(), "")); len(infos) > 0 || count(t, url, tables) != 0 {
			t.Fatal("a list wrote, or found something")
		}
		var group sync.WaitGroup
		for i := range 8 {
			s := openStore(t, url)
			group.Go(func() {
				if _, err := s.Put(t.Context(), fmt.Sprint(i), nil, store.IfAbsent()); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})

	t.Run("large blobs are split, and leave no pieces behind", func(t *testing.T) {
		url := db.fresh(t)
		s := openStore(t, url)
		v := must(s.Put(t.Context(), "a", large(0), store.IfAbsent()))
		var group sync.WaitGroup
		for i := range byte(6) {
			group.Go(func() {
				_, _ = s.Put(t.Context(), "a", large(i), []store.Condition{store.IfVersion(v), store.IfAbsent(), store.Always()}[i%3])
			})
		}
		group.Wait()
		if data, _, err := s.Get(t.Context(), "a"); err != nil || !bytes.Equal(data, large(data[0])) {
			t.Errorf("%d bytes, %v", len(data), err)
		}
		if n := count(t, url, "SELECT count(*) FROM cairn_pieces"); n != 3 {
			t.Errorf("%d pieces", n)
		}
		check(s.Delete(t.Context(), "a"))
		if n := count(t, url, "SELECT count(*) FROM cairn_pieces"); n != 0 {
			t.Errorf("%d pieces after a delete", n)
		}
	})

	t.Run("a client that stalls inside a large put holds nobody up", func(t *testing.T) {
		url := db.fresh(t)
		s := openStore(t, url)
		v := must(s.Put(t.Context(), "a", large(0), store.IfAbsent()))
		for _, after := range []int{1 << 19, 3 << 19, 5 << 19} {
			conn := &stalling{left: after, stalled: make(chan struct{}), resume: make(chan struct{})}
			config := must(pgxpool.ParseConfig(url))
			config.ConnConfig.DialFunc = conn.dial
			pool, late, old := must(pgxpool.NewWithConfig(t.Context(), config)), make(chan error), v
			go func() {
				_, err := postgres.New(pool).Put(t.Context(), "a", large(1), store.IfVersion(old))
				late <- err
			}()
			<-conn.stalled
			ctx, cancel := context.WithTimeout(t.Context(), browser.Timeout)
			v = must(s.Put(ctx, "a", large(2), store.IfVersion(v)))
			cancel()
			close(conn.resume)
			if err := <-late; !errors.Is(err, store.ErrConflict) {
				t.Errorf("the stalled put: %v", err)
			}
			pool.Close()
		}
	})

	t.Run("failures have their kinds, and never show the password", func(t *testing.T) {
		url := db.fresh(t)
		s, conn := openStore(t, url), db.connect(t, url)
		must(s.Put(t.Context(), "a", large(0), store.Always()))
		get := func(s store.Store) error { _, _, err := s.Get(t.Context(), "a"); return err }
		is := func(what string, err, want error) {
			if !errors.Is(err, want) || strings.Contains(err.Error(), db.password) {
				t.Errorf("%s: got %v, want %v", what, err, want)
			}
		}
		is("a wrong password", get(openStore(t, strings.Replace(url, "@", "x@", 1))), store.ErrUnavailable)
		is("a wrong database", get(openStore(t, db.url("absent"))), store.ErrUnavailable)

		must(conn.Exec(t.Context(), `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
			CREATE TRIGGER no_room BEFORE INSERT ON cairn_pieces FOR EACH ROW WHEN (NEW.start > 2000000) EXECUTE FUNCTION no_room()`))
		_, err := s.Put(t.Context(), "a", large(1), store.Always())
		is("the error of a full disk", err, store.ErrFull)
		if data, _, err := s.Get(t.Context(), "a"); !bytes.Equal(data, large(0)) {
			t.Errorf("the old blob is not whole: %v", err)
		}
		must(conn.Exec(t.Context(), "DELETE FROM cairn_pieces WHERE start > 3000000"))
		is("a missing piece", get(s), store.ErrUnavailable)
		must(conn.Exec(t.Context(), "DROP TABLE cairn_pieces"))
		is("a missing table", get(s), store.ErrUnavailable)
		is("deleting with a missing table", s.Delete(t.Context(), "a"), store.ErrUnavailable)
	})
}

// stalling is a connection that pauses once, after so many bytes have been written.
type stalling struct {
	net.Conn
	left            int
	stalled, resume chan struct{}
}

func (s *stalling) dial(ctx context.Context, network, address string) (_ net.Conn, err error) {
	s.Conn, err = new(net.Dialer).DialContext(ctx, network, address)
	return s, err
}

func (s *stalling) Write(p []byte) (int, error) {
	before := s.left
	if s.left -= len(p); before < 0 || s.left >= 0 {
		return s.Conn.Write(p)
	}
	n, _ := s.Conn.Write(p[:before])
	close(s.stalled)
	<-s.resume
	m, err := s.Conn.Write(p[before:])
	return n + m, err
}
