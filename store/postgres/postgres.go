// Package postgres is a store in PostgreSQL, for worlds that move between servers.
//
//   - Connect by URL: [Open], and [Store.Close] when done.
//   - Share the game's own pool: [New].
//
// The first put creates the tables cairn_blobs and cairn_pieces, in the first schema of the connection's
// search_path.
//
// It prepares no named statements and keeps nothing in a session, so it works through a pooler such as
// PgBouncer in transaction mode.
//
// The store has no locks. Whoever opens a slot last owns it, and the writer before is fenced, so a
// server that has stalled can be replaced. Connect to the primary: a standby may lag.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store].
type Store struct {
	pool  *pgxpool.Pool
	owned bool
}

// New returns a store on a pool, which stays the caller's to close.
func New(pool *pgxpool.Pool) *Store { return &Store{pool: pool} }

// errAddress quotes nothing, since a password may be anywhere in an address that does not parse.
var errAddress = errors.New("postgres: the address is not valid; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE?SETTING=VALUE, " +
	"percent-encode any of @ / ? # % in the password, and check the settings and the files that they name")

// Open returns a store with a pool of its own, which connects when first used. The address is a URL or
// a list of settings, as [pgxpool.ParseConfig] reads them; PGPASSWORD and the like fill in the rest.
func Open(address string) (*Store, error) {
	config, err := pgxpool.ParseConfig(address)
	if err != nil || misread(config.ConnConfig.Config) {
		return nil, errAddress
	}
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 10*time.Second)
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, errAddress
	}
	return &Store{pool: pool, owned: true}, nil
}

// misread reports whether the end of a password was taken for something that errors would show.
func misread(c pgconn.Config) bool {
	shown := c.Host + c.Database
	for setting := range c.RuntimeParams {
		shown += setting
	}
	return strings.Contains(shown, "@")
}

// Close closes the pool that [Open] made. Close the slots first.
func (s *Store) Close() error {
	if s.owned {
		s.pool.Close()
	}
	return nil
}

// do runs f if the call is a valid one.
func do(ctx context.Context, op, name string, f func() error) error {
	err := cmp.Or(ctx.Err(), store.CheckName(name))
	if err == nil {
		err = classify(ctx, f())
	}
	if err != nil {
		return &store.Error{Op: op, Name: name, Err: err}
	}
	return nil
}

// The SQLSTATE codes that the store tells apart.
const (
	undefinedTable = "42P01"
	diskFull       = "53100"
)

func hasCode(err error, code string) bool {
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == code
}

// classify sorts an error into the kinds of package store.
func classify(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrConflict):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case hasCode(err, diskFull):
		return fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
}
