//go:build !js

package checks

import (
	"bytes"
	"compress/gzip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var wasm = []string{"GOOS=js", "GOARCH=wasm"}

// goTool runs the go command at the root of the module.
func goTool(t *testing.T, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Env, cmd.Stderr = "../../..", append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v", args, err)
	}
	return string(out)
}

func TestMinimalGameDoesNotGrow(t *testing.T) {
	// The limit holds today's size. The target, which docs/performance.md discusses, is 1.30 MB.
	const game, limit = "./examples/minimal", 1_755_000
	linked := strings.Fields(goTool(t, wasm, "list", "-deps", game))
	for _, heavy := range []string{"encoding/json", "log", "net/http"} {
		if slices.Contains(linked, heavy) {
			t.Errorf("it links %s", heavy)
		}
	}
	path := filepath.Join(t.TempDir(), "main.wasm")
	goTool(t, wasm, "build", "-trimpath", "-ldflags", "-s -w", "-o", path, game)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	if _, err := z.Write(data); err != nil || z.Close() != nil {
		t.Fatal(err)
	}
	if t.Logf("%d bytes gzipped", packed.Len()); packed.Len() > limit {
		t.Errorf("the most is %d", limit)
	}
}
