//go:build cloud && unix

package cloud

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/store/remote"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

const secret = "0123456789abcdef0123456789abcdef"

func tokenOf(player string) string {
	return must(server.Token([]byte(secret), "colony", player, time.Hour))
}

// deployment is wrangler.toml, so that the tests run what would be deployed.
type deployment struct {
	Main   string
	Date   string `toml:"compatibility_date"`
	Assets struct {
		Directory string
		Routes    []string `toml:"run_worker_first"`
	}
	Buckets []struct{ Binding string } `toml:"r2_buckets"`
	Vars    map[string]string
}

func readDeployment(t testing.TB) (d deployment) {
	dir := filepath.Join(browser.Root(t), "wasm", "worker")
	check(toml.Unmarshal(must(os.ReadFile(filepath.Join(dir, "wrangler.toml"))), &d))
	d.Main, d.Assets.Directory = filepath.Join(dir, d.Main), filepath.Join(dir, d.Assets.Directory)
	if _, err := os.Stat(d.Main); err != nil {
		t.Fatalf("%v; run make worker", err)
	}
	return d
}

// A worker is a Worker on workerd, with an empty bucket.
type worker struct {
	*process
	url string
}

// startWorker runs what `make worker` has built, with some of its variables set.
func startWorker(t testing.TB, vars map[string]string) worker {
	d := readDeployment(t)
	maps.Copy(d.Vars, vars)
	return startWorkerd(t, d, map[string]any{"bindings": d.Vars, "assets": map[string]any{
		"directory":    d.Assets.Directory,
		"routerConfig": map[string]any{"has_user_worker": true, "static_routing": map[string]any{"user_worker": d.Assets.Routes}},
	}})
}

func startWorkerd(t testing.TB, d deployment, options map[string]any) worker {
	dir := filepath.Dir(d.Main)
	modules := []map[string]string{{"type": "ESModule", "path": d.Main}}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		if filepath.Ext(path) == ".wasm" {
			modules = append(modules, map[string]string{"type": "CompiledWasm", "path": path})
		} else if path != d.Main {
			modules = append(modules, map[string]string{"type": "ESModule", "path": path})
		}
	}
	maps.Copy(options, map[string]any{"modules": modules, "modulesRoot": dir, "compatibilityDate": d.Date, "r2Buckets": []string{d.Buckets[0].Binding}})
	cmd := exec.Command("node", "miniflare.mjs", string(must(json.Marshal(options))))
	cmd.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	p := start(t, cmd, syscall.SIGTERM)
	return worker{p, p.await("listening ")}
}

func (w worker) as(player string) *remote.Store {
	return remote.New(w.url, remote.Token(tokenOf(player)), remote.Timeout(browser.Timeout))
}
