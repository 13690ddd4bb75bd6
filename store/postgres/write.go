package postgres

import (
	"context"
	"crypto/rand"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/cairn-ecs/cairn/store"
)

// A change is one statement on a blob's row, and the pieces that go with it.
type change struct {
	name    []byte
	version string
	rest    []byte // what follows the first piece
	sql     string
	args    []any
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	c := change{name: []byte(name), version: rand.Text(), sql: sqlUpsert}
	first := data[:min(len(data), pieceSize)]
	if first == nil {
		first = []byte{} // nil would be NULL
	}
	c.rest, c.args = data[len(first):], []any{c.name, c.version, int64(len(data)), first}
	old, checked := cond.Version()
	switch {
	case checked && old == "":
		c.sql = sqlInsert
	case checked:
		c.sql, c.args = sqlUpdate, append(c.args, string(old))
	}
	err := do(ctx, "put", name, func() error {
		if old != "" && store.CheckName(string(old)) != nil {
			return store.ErrConflict // no version looks like that, and it may not be valid as text
		}
		done, err := s.apply(ctx, c)
		if hasCode(err, undefinedTable) {
			if _, err = s.pool.Exec(ctx, sqlCreate); err == nil {
				done, err = s.apply(ctx, c)
			}
		}
		if err == nil && !done {
			return store.ErrConflict
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return store.Version(c.version), nil
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return do(ctx, "delete", name, func() error {
		_, err := s.apply(ctx, change{name: []byte(name), sql: sqlRemove, args: []any{[]byte(name)}})
		if hasCode(err, undefinedTable) {
			_, err = s.describe(ctx, sqlStat, []byte(name))
		}
		return err
	})
}

// apply makes a change in one transaction, and reports whether its statement met a row.
//
// A client that stalls must hold no lock that its successor needs. So the pieces go first, under a
// version that nobody else writes, and the blob's row is touched only in the batch that also commits.
// For a blob of one piece, that batch is the only round trip.
func (s *Store) apply(ctx context.Context, c change) (done bool, err error) {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release() // the pool drops a connection that a failure has left in a transaction
	batch := &pgx.Batch{}
	batch.Queue(sqlBegin)
	batch.Queue(sqlDurable)
	if len(c.rest) > 0 {
		batch.Queue(sqlAbandon)
	}
	for at := 0; at < len(c.rest); at += pieceSize {
		batch.Queue(sqlPiece, c.name, c.version, int64(pieceSize+at), c.rest[at:min(at+pieceSize, len(c.rest))])
		if err := conn.SendBatch(ctx, batch).Close(); err != nil {
			return false, err
		}
		batch = &pgx.Batch{}
	}
	batch.Queue(c.sql, c.args...).Exec(func(tag pgconn.CommandTag) error {
		done = tag.RowsAffected() > 0
		return nil
	})
	batch.Queue(sqlSweep, c.name)
	batch.Queue("COMMIT")
	err = conn.SendBatch(ctx, batch).Close()
	return done, err
}
