package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cairn-ecs/cairn/store"
)

var errPieces = errors.New("the blob's rows do not add up to it; restore both of the store's tables from one backup")

// each calls f for every row of a query. A store that was never written has no tables, and so no rows.
func (s *Store) each(ctx context.Context, sql string, args, into []any, f func() error) error {
	query := func() error {
		rows, err := s.pool.Query(ctx, sql, args...)
		if err == nil {
			_, err = pgx.ForEachRow(rows, into, f)
		}
		return err
	}
	err := query()
	if !hasCode(err, undefinedTable) {
		return err
	}
	// If only one of the tables is gone, a blob must not pass for absent.
	var written bool
	err = s.pool.QueryRow(ctx, sqlExists).Scan(&written)
	if err != nil || !written {
		return err
	}
	return query()
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = do(ctx, "get", name, func() error {
		var version string
		var size, start, total int64
		var piece pgtype.DriverBytes
		err := s.each(ctx, sqlGet, []any{[]byte(name)}, []any{&version, &size, &start, &piece}, func() error {
			if v == "" {
				v, total, data = store.Version(version), size, make([]byte, 0, min(max(size, 0), 1<<28))
			}
			if store.Version(version) != v || start != int64(len(data)) {
				return errPieces
			}
			data = append(data, piece...)
			return nil
		})
		switch {
		case err != nil:
			return err
		case v == "":
			return store.ErrNotFound
		case total != int64(len(data)):
			return errPieces
		}
		return nil
	})
	if err != nil {
		return nil, "", err
	}
	return data, v, nil
}

func (s *Store) describe(ctx context.Context, sql string, args ...any) (infos []store.Info, err error) {
	var info store.Info
	var name pgtype.DriverBytes
	err = s.each(ctx, sql, args, []any{&name, &info.Size, (*string)(&info.Version), &info.Modified}, func() error {
		info.Name = string(name)
		infos = append(infos, info)
		return nil
	})
	return infos, err
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = do(ctx, "stat", name, func() error {
		infos, err := s.describe(ctx, sqlStat, []byte(name))
		if err != nil {
			return err
		}
		if len(infos) == 0 {
			return store.ErrNotFound
		}
		info = infos[0]
		return nil
	})
	return info, err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	// No name holds the byte 0xff, which is not UTF-8.
	infos, err := s.describe(ctx, sqlList, []byte(prefix), []byte(prefix+"\xff"))
	if err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: classify(ctx, err)}
	}
	return infos, nil
}
