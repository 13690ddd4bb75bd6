//go:build cloud && unix

package cloud

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/cairn-ecs/cairn/store/postgres"
)

// careless are defaults under which a store that relied on them would lose commits, or fail.
var careless = []string{"synchronous_commit=off", "wal_writer_delay=10s", "default_transaction_isolation=serializable"}

// A database is a throw-away PostgreSQL server.
type database struct {
	*process
	dir, bin, password string
	port, created      int
	settings           []string
	owner              *syscall.Credential
}

func startDatabase(t testing.TB, settings ...string) *database {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil {
		found = append(found, must(filepath.EvalSymlinks(path)))
	}
	if len(found) == 0 {
		t.Fatal("PostgreSQL's initdb was not found; run make postgres")
	}
	d := &database{bin: filepath.Dir(found[len(found)-1]), password: rand.Text(), settings: settings}
	d.dir, d.owner = serverFolder(t)
	check(os.WriteFile(filepath.Join(d.dir, "password"), []byte(d.password), 0o644))
	initdb := d.command("initdb", "-D", "data", "-U", "cairn", "--pwfile", "password", "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	d.port = freePort()
	d.run(t)
	return d
}

func (d *database) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(d.bin, program), args...)
	cmd.Dir, cmd.SysProcAttr = d.dir, &syscall.SysProcAttr{Credential: d.owner}
	return cmd
}

func (d *database) run(t testing.TB) {
	t.Helper()
	args := []string{"-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(d.port), "-k", ""}
	for _, setting := range d.settings {
		args = append(args, "-c", setting)
	}
	d.process = start(t, d.command("postgres", args...), syscall.SIGQUIT)
	// Its own word comes first, so that no other program that took the port is ever spoken to.
	d.until("PostgreSQL to start", func() bool { return strings.Contains(d.output(), "ready to accept connections") })
}

// crash kills the server and all its processes, so that whatever they had not written is lost.
func (d *database) crash(t testing.TB) {
	conn := d.connect(t, d.url("postgres"))
	pids := must(pgx.CollectRows(must(conn.Query(t.Context(), "SELECT pid FROM pg_stat_activity")), pgx.RowTo[int]))
	d.signal(syscall.SIGSTOP)
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	d.kill()
}

func (d *database) url(name string) string {
	return fmt.Sprintf("postgres://cairn:%s@127.0.0.1:%d/%s?sslmode=disable", d.password, d.port, name)
}

func (d *database) connect(t testing.TB, url string) *pgx.Conn {
	conn := must(pgx.Connect(t.Context(), url))
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	return conn
}

// fresh returns the address of an empty schema.
func (d *database) fresh(t testing.TB) string {
	d.created++
	schema := fmt.Sprint("test", d.created)
	conn := d.connect(t, d.url("postgres")+"&synchronous_commit=on")
	must(conn.Exec(t.Context(), "CREATE SCHEMA "+schema))
	check(conn.Close(t.Context()))
	return d.url("postgres") + "&search_path=" + schema
}

func openStore(t testing.TB, url string) *postgres.Store {
	s := must(postgres.Open(url))
	t.Cleanup(func() { _ = s.Close() })
	return s
}
