package postgres

import (
	"context"
	"encoding/binary"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// A statement is SQL with its arguments. It is sent unnamed, and parsed each time, whatever mode the pool is in:
// behind a pooler, the next transaction may run in another session, where a named statement is missing or taken.
type statement struct {
	sql    string
	values [][]byte
	types  []uint32
}

// allBinary asks for the binary format of every argument, or of every column.
var allBinary = []int16{pgtype.BinaryFormatCode}

func newStatement(sql string) statement { return statement{sql: sql} }

func (s statement) with(oid uint32, value []byte) statement {
	if value == nil {
		value = []byte{} // A nil would be NULL.
	}
	s.values = append(s.values, value)
	s.types = append(s.types, oid)
	return s
}

// bytes, text and number each add the next argument.
func (s statement) bytes(b []byte) statement { return s.with(pgtype.ByteaOID, b) }
func (s statement) text(t string) statement  { return s.with(pgtype.TextOID, []byte(t)) }
func (s statement) number(n int) statement {
	return s.with(pgtype.Int8OID, binary.BigEndian.AppendUint64(nil, uint64(n)))
}

// query scans each row of a statement's result, and then calls f.
func (s *Store) query(ctx context.Context, st statement, into []any, f func() error) error {
	conn, err := s.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	result := conn.Conn().PgConn().ExecParams(ctx, st.sql, st.values, st.types, allBinary, allBinary)
	_, err = pgx.ForEachRow(pgx.RowsFromResultReader(conn.Conn().TypeMap(), result), into, f)
	return err
}

// sendBatch runs statements in one round trip, and returns a result for each.
func sendBatch(ctx context.Context, conn *pgconn.PgConn, statements []statement) ([]*pgconn.Result, error) {
	var batch pgconn.Batch
	for _, st := range statements {
		batch.ExecParams(st.sql, st.values, st.types, allBinary, allBinary)
	}
	return conn.ExecBatch(ctx, &batch).ReadAll()
}
