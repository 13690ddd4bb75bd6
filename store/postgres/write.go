package postgres

import (
	"context"
	"crypto/rand"

	"github.com/cairn-ecs/cairn/store"
)

// A change is one statement on a blob's row, and the pieces that go with it.
type change struct {
	name    []byte
	row     statement
	version string
	rest    []byte // This is what follows the first piece, which the row holds.
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (store.Version, error) {
	version := rand.Text()
	if err := do(ctx, "put", name, func() error { return s.put(ctx, name, version, data, cond) }); err != nil {
		return "", err
	}
	return store.Version(version), nil
}

func (s *Store) put(ctx context.Context, name, version string, data []byte, cond store.Condition) error {
	first := data[:min(len(data), pieceSize)]
	c := change{name: []byte(name), version: version, rest: data[len(first):]}
	row := func(sql string) statement {
		return newStatement(sql).bytes(c.name).text(version).number(len(data)).bytes(first)
	}
	old, checked := cond.Version()
	switch {
	case !checked:
		c.row = row(sqlUpsert)
	case old == "":
		c.row = row(sqlInsert)
	case store.CheckName(string(old)) != nil:
		return store.ErrConflict // No version looks like that, and it may not be valid as text.
	default:
		c.row = row(sqlUpdate).text(string(old))
	}
	done, err := s.apply(ctx, c)
	if hasCode(err, undefinedTable) {
		if err := s.createTables(ctx); err != nil {
			return err
		}
		done, err = s.apply(ctx, c)
	}
	if err == nil && !done {
		return store.ErrConflict
	}
	return err
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return do(ctx, "delete", name, func() error {
		c := change{name: []byte(name), row: newStatement(sqlRemove).bytes([]byte(name))}
		_, err := s.apply(ctx, c)
		if !hasCode(err, undefinedTable) {
			return err
		}
		exist, err := s.tablesExist(ctx)
		if err != nil || !exist {
			return err
		}
		_, err = s.apply(ctx, c)
		return err
	})
}

// apply makes a change in one transaction, and reports whether its statement met a row.
//
// A client that stalls must hold no lock that its successor needs. So the pieces go first, under a
// version that nobody else writes, and the blob's row is touched only in the batch that also commits.
// For a blob of one piece, that batch is the only round trip.
func (s *Store) apply(ctx context.Context, c change) (done bool, err error) {
	pooled, err := s.pool.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer pooled.Release() // The pool drops a connection that a failure has left in a transaction.
	conn := pooled.Conn().PgConn()

	batch := []statement{newStatement(sqlBegin), newStatement(sqlDurable)}
	if len(c.rest) > 0 {
		batch = append(batch, newStatement(sqlAbandon))
	}
	for at := 0; at < len(c.rest); at += pieceSize {
		piece := c.rest[at:min(at+pieceSize, len(c.rest))]
		batch = append(batch, newStatement(sqlPiece).bytes(c.name).text(c.version).number(pieceSize+at).bytes(piece))
		if _, err := sendBatch(ctx, conn, batch); err != nil {
			return false, err
		}
		batch = nil
	}
	rowIndex := len(batch)
	batch = append(batch, c.row, newStatement(sqlRemoveOtherPieces).bytes(c.name), newStatement("COMMIT"))
	results, err := sendBatch(ctx, conn, batch)
	if err != nil {
		return false, err
	}
	return results[rowIndex].CommandTag.RowsAffected() > 0, nil
}
