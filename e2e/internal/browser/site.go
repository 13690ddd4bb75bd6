//go:build !js

package browser

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Command runs a program at the root of the repository, with more environment, and returns its output.
func Command(t testing.TB, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir = Root(t)
	cmd.Env = append(os.Environ(), env...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", name, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Root returns the root of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for err == nil && dir != filepath.Dir(dir) {
		if _, missing := os.Stat(filepath.Join(dir, ".ci")); missing == nil {
			return dir
		}
		dir = filepath.Dir(dir)
	}
	t.Fatalf("the test does not run inside the repository: %v", err)
	return ""
}

// Wasm is the environment in which Go builds for the browser.
var Wasm = []string{"GOOS=js", "GOARCH=wasm"}

// Serve serves a folder on loopback until the test ends, and returns its address, with no final slash.
func Serve(t testing.TB, dir string) string {
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	t.Cleanup(server.Close)
	return server.URL
}

// Program fills dir with a page that runs a Go program with args. build is the go command that makes
// it, without -o: {"build", "./pkg"} or {"test", "-c", "./pkg"}. The page sets exitCode when it ends.
func Program(t testing.TB, dir string, build []string, args ...string) {
	t.Helper()
	Command(t, Wasm, "go", append([]string{build[0], "-o", filepath.Join(dir, "main.wasm")}, build[1:]...)...)
	support, err := os.ReadFile(filepath.Join(Command(t, nil, "go", "env", "GOROOT"), "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		t.Fatal(err)
	}
	argv, _ := json.Marshal(append([]string{"main"}, args...))
	page := `<!doctype html><link rel="icon" href="data:,"><body><script>` + string(support) + `</script><script>
		const go = new Go();
		go.argv = ` + string(argv) + `;
		go.exit = (code) => {
			// Go leaves its runtime's timers set, and one that fires now would throw.
			go._scheduledTimeouts.forEach((timer) => clearTimeout(timer));
			window.exitCode = code;
		};
		WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject).then((r) => go.run(r.instance));
	</script>`
	if err := os.WriteFile(filepath.Join(dir, "index.html"), []byte(page), 0o666); err != nil {
		t.Fatal(err)
	}
}

// GoTest runs the tests of a package, built as wasm, in a page. Its path starts at the root.
func GoTest(t *testing.T, pkg string, args ...string) {
	t.Helper()
	dir := t.TempDir()
	Program(t, dir, []string{"test", "-c", pkg}, append(args, "-test.v")...)
	p := Start(t).Open(Serve(t, dir))
	p.Wait("window.exitCode !== undefined")
	if Eval[int](p, "exitCode") != 0 || !strings.Contains(p.Console(), "--- PASS") {
		t.Fatalf("%s fails in the browser:\n%s", pkg, p.Console())
	}
}
