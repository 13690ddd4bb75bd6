package postgres

import (
	"context"
	"fmt"
)

// invalidSchemaName is the SQLSTATE of a search_path with no schema that the role can use.
const invalidSchemaName = "3F000"

// tablesExist reports whether either of the store's tables does, after a statement has failed to find one.
// PostgreSQL passes over a schema that the role may not use without a word, so saves in such a schema would
// look absent. That is an error.
func (s *Store) tablesExist(ctx context.Context) (exist bool, err error) {
	err = s.query(ctx, newStatement(sqlExists), []any{&exist}, func() error { return nil })
	if err != nil || exist {
		return exist, err
	}
	return false, s.checkUsage(ctx, sqlForbidden+sqlWithTables)
}

// checkUsage gives an error for the first schema that a query of forbidden schemas finds.
func (s *Store) checkUsage(ctx context.Context, sql string) error {
	var schema, role string
	return s.query(ctx, newStatement(sql), []any{&schema, &role}, func() error {
		return fmt.Errorf("role %s lacks the USAGE privilege on schema %s; run: GRANT USAGE ON SCHEMA %[2]s TO %[1]s", role, schema)
	})
}

// createTables makes the tables, unless that would hide others that the role cannot see.
func (s *Store) createTables(ctx context.Context) error {
	if _, err := s.tablesExist(ctx); err != nil {
		return err
	}
	_, err := s.pool.Exec(ctx, sqlCreate) // Without arguments, pgx prepares nothing.
	if hasCode(err, invalidSchemaName) {
		if err := s.checkUsage(ctx, sqlForbidden); err != nil {
			return err
		}
	}
	return err
}
