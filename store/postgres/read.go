package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/cairn-ecs/cairn/store"
)

var errPieces = errors.New("the blob's rows do not add up to it; restore both of the store's tables from one backup")

// each calls f for every row of a query. A store that was never written has no tables, and so no rows.
func (s *Store) each(ctx context.Context, st statement, into []any, f func() error) error {
	err := s.query(ctx, st, into, f)
	if !hasCode(err, undefinedTable) {
		return err
	}
	exist, err := s.tablesExist(ctx)
	if err != nil || !exist {
		return err
	}
	// Either the tables have just been made, or one of them is gone, and a blob must not pass for absent.
	return s.query(ctx, st, into, f)
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	err = do(ctx, "get", name, func() error {
		data, v, err = s.get(ctx, name)
		return err
	})
	return data, v, err
}

func (s *Store) get(ctx context.Context, name string) (data []byte, v store.Version, err error) {
	// maxPresize keeps a wrong size in a damaged row from taking all memory.
	const maxPresize = 256 << 20
	var version string
	var size, start, total int64
	var piece pgtype.DriverBytes
	err = s.each(ctx, newStatement(sqlGet).bytes([]byte(name)), []any{&version, &size, &start, &piece}, func() error {
		if v == "" {
			v = store.Version(version)
			total = size
			data = make([]byte, 0, min(max(size, 0), maxPresize))
		}
		if store.Version(version) != v || start != int64(len(data)) {
			return errPieces
		}
		data = append(data, piece...)
		return nil
	})
	switch {
	case err != nil:
		return nil, "", err
	case v == "":
		return nil, "", store.ErrNotFound
	case total != int64(len(data)):
		return nil, "", errPieces
	}
	return data, v, nil
}

func (s *Store) describe(ctx context.Context, st statement) (infos []store.Info, err error) {
	var info store.Info
	var name pgtype.DriverBytes
	err = s.each(ctx, st, []any{&name, &info.Size, (*string)(&info.Version), &info.Modified}, func() error {
		info.Name = string(name)
		infos = append(infos, info)
		return nil
	})
	return infos, err
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (info store.Info, err error) {
	err = do(ctx, "stat", name, func() error {
		infos, err := s.describe(ctx, newStatement(sqlStat).bytes([]byte(name)))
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
	infos, err := s.describe(ctx, newStatement(sqlList).bytes([]byte(prefix)).bytes([]byte(prefix+"\xff")))
	if err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: classify(ctx, err)}
	}
	return infos, nil
}
