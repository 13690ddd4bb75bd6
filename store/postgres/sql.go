package postgres

// pieceSize is the most that one row holds. It bounds the memory that a blob takes in the server.
const pieceSize = 1 << 20

// sqlCreate makes names bytes, so that neither the database's encoding nor its collation matters. EXTERNAL
// spares the server from compressing what rarely shrinks. The lock orders servers that start together.
const sqlCreate = `
	SELECT pg_advisory_xact_lock(hashtext('cairn: create tables'));
	CREATE TABLE IF NOT EXISTS cairn_blobs (
		name bytea PRIMARY KEY, version text NOT NULL, size bigint NOT NULL, modified timestamptz NOT NULL, data bytea NOT NULL);
	CREATE TABLE IF NOT EXISTS cairn_pieces (
		name bytea, version text, start bigint, data bytea NOT NULL, PRIMARY KEY (name, version, start));
	ALTER TABLE cairn_blobs ALTER data SET STORAGE EXTERNAL;
	ALTER TABLE cairn_pieces ALTER data SET STORAGE EXTERNAL`

const (
	sqlExists = `SELECT to_regclass('cairn_blobs') IS NOT NULL OR to_regclass('cairn_pieces') IS NOT NULL`
	// sqlForbidden finds the schemas of search_path that the role may not use. In that setting a name is
	// either in double quotes, or stands for its lower case, and $user stands for the role.
	sqlForbidden = `SELECT quote_ident(nspname), quote_ident(current_user) FROM pg_namespace
		WHERE NOT has_schema_privilege(oid, 'USAGE') AND nspname::text IN (
			SELECT CASE name WHEN '$user' THEN current_user::text ELSE name END
			FROM regexp_matches(current_setting('search_path'), '"((?:[^"]|"")*)"|([^,[:space:]]+)', 'g') AS part,
				coalesce(replace(part[1], '""', '"'), lower(part[2])) AS name)`
	// sqlWithTables narrows those to the ones that hold a store.
	sqlWithTables = ` AND oid IN (SELECT relnamespace FROM pg_class WHERE relname IN ('cairn_blobs', 'cairn_pieces'))`
)

const (
	// One statement has one snapshot, so the pieces are those of one version.
	sqlGet = `SELECT version, size, 0::bigint AS start, data FROM cairn_blobs WHERE name = $1
		UNION ALL SELECT version, 0, start, data FROM cairn_pieces WHERE name = $1 ORDER BY start`
	sqlStat = `SELECT name, size, version, modified FROM cairn_blobs WHERE name = $1`
	sqlList = `SELECT name, size, version, modified FROM cairn_blobs WHERE name >= $1 AND name < $2 ORDER BY name`
)

const (
	// These override the two defaults that would break the store's contract. Any synchronous_commit but
	// off is durable, and is left as the operator set it.
	sqlBegin   = `BEGIN ISOLATION LEVEL READ COMMITTED`
	sqlDurable = `SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`
	// This ends the transaction of a client that stalls between pieces, which would hold back vacuum.
	sqlAbandon = `SET LOCAL idle_in_transaction_session_timeout = '1min'`

	sqlRow    = `INSERT INTO cairn_blobs (name, version, size, modified, data) VALUES ($1, $2, $3, now(), $4) `
	sqlInsert = sqlRow + `ON CONFLICT (name) DO NOTHING`
	sqlUpsert = sqlRow + `ON CONFLICT (name) DO UPDATE SET version = $2, size = $3, modified = now(), data = excluded.data`
	sqlUpdate = `UPDATE cairn_blobs SET version = $2, size = $3, modified = now(), data = $4 WHERE name = $1 AND version = $5`
	sqlRemove = `DELETE FROM cairn_blobs WHERE name = $1`
	sqlPiece  = `INSERT INTO cairn_pieces (name, version, start, data) VALUES ($1, $2, $3, $4)`
	// This takes the old version's pieces after a put that won, and its own after one that lost.
	sqlRemoveOtherPieces = `DELETE FROM cairn_pieces WHERE name = $1 AND version IS DISTINCT FROM (SELECT version FROM cairn_blobs WHERE name = $1)`
)
