//go:build cloud && unix

package cloud

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/test/storebench"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

func TestASchemaThatTheRoleMayNotUseIsNeverTakenForAnEmptyStore(t *testing.T) {
	db := startDatabase(t)
	admin := db.connect(t, db.url("postgres"))
	exec := func(format string, args ...any) { must(admin.Exec(t.Context(), fmt.Sprintf(format, args...))) }
	exec("CREATE ROLE game LOGIN PASSWORD '%s'; GRANT CREATE ON SCHEMA public TO game; CREATE SCHEMA unused", db.password)
	as := func(role, searchPath string) store.Store {
		address := strings.Replace(db.url("postgres"), "cairn:", role+":", 1)
		return openStore(t, address+"&search_path="+strings.ReplaceAll(url.QueryEscape(searchPath), "+", "%20"))
	}
	wantUsage := func(what string, err error) {
		t.Helper()
		if !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "role game lacks the USAGE privilege") {
			t.Fatalf("%s: got %v", what, err)
		}
	}

	for schema, searchPath := range map[string]string{
		"worlds": "worlds", "second": "absent, SECOND, public", `Odd, "name"`: `"Odd, ""name""",public`, "game": `"$user", public`,
	} {
		quoted := pgx.Identifier{schema}.Sanitize()
		exec("CREATE SCHEMA %s", quoted)
		w := ecs.NewWorld()
		w.Update(1)
		check(persist.Save(t.Context(), w, as("cairn", quoted), "world"))

		s := as("game", searchPath)
		_, err := persist.Open(t.Context(), ecs.NewWorld(), s, "world")
		wantUsage("open in "+searchPath, err)
		_, listErr := s.List(t.Context(), "")
		wantUsage("list", listErr)
		_, putErr := s.Put(t.Context(), "a", nil, store.Always())
		wantUsage("put", putErr)
		wantUsage("delete", s.Delete(t.Context(), "world"))

		_, remedy, _ := strings.Cut(err.Error(), "run: ")
		exec("%s; GRANT SELECT ON ALL TABLES IN SCHEMA %s TO game", remedy, quoted)
		w = ecs.NewWorld()
		if _, err := persist.Load(t.Context(), w, s, "world"); err != nil || w.Tick() != 1 {
			t.Errorf("after %s: tick %d, %v", remedy, w.Tick(), err)
		}
	}

	_, err := as("game", "unused").Put(t.Context(), "a", nil, store.Always())
	wantUsage("a first put with no schema to use", err)
	must(as("game", "unused, public").Put(t.Context(), "a", nil, store.Always()))
}

func BenchmarkGrowthOfPostgres(b *testing.B) {
	db := startDatabase(b)
	storebench.Growth(b, 400, func(b *testing.B) store.Store { return openStore(b, db.fresh(b)) })
}
