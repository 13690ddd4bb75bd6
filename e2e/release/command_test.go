//go:build !js

package release

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/frozen"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	noError(t, err)
	return data
}

func write(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	noError(t, os.WriteFile(filepath.Join(dir, name), data, 0o666))
}

// runIn runs a program in a folder with just the given environment, and returns all that it printed.
func runIn(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", name, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// checkCommand uses a built cairn as someone would who has neither Go nor the repository.
func checkCommand(t *testing.T, cairn string) {
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, frozen.Format1()))
	bare := []string{"HOME=" + dir}
	for _, save := range []string{"slot/world", "saves/parquet-toml.zip"} {
		runIn(t, dir, bare, cairn, "verify", save)
		if out := runIn(t, dir, bare, cairn, "query", save, "Burning"); !strings.Contains(out, "the old house") {
			t.Errorf("the query of %s gives:\n%s", save, out)
		}
	}

	view := exec.CommandContext(t.Context(), cairn, "view", "--no-open", "slot/world")
	view.Dir, view.Env, view.Stderr = dir, bare, t.Output()
	stdout, err := view.StdoutPipe()
	noError(t, err)
	noError(t, view.Start())
	t.Cleanup(func() { _ = view.Wait() }) // the end of the test's context kills it
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if address = strings.TrimSpace(address); err != nil || !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("cairn view printed %q: %v", address, err)
	}
	checkPages(t, address)
	var save struct{ ID string }
	var summary struct {
		Game, Tick string
		Entities   int
	}
	ask(t, address, `{"op":"open","source":{"kind":"served"}}`, &save)
	ask(t, address, `{"op":"summary","moment":{"save":"`+save.ID+`"}}`, &summary)
	if summary.Game != "frozen" || summary.Tick != "6" || summary.Entities != 8 {
		t.Errorf("the viewer's summary is %+v", summary)
	}

	// A script or style that is missing is an error in the console.
	browser.Start(t).Open(address).WaitText("body", "frozen")
}

// checkPages asks for every file of the pages that is committed.
func checkPages(t *testing.T, address string) {
	list := browser.Command(t, nil, "git", "ls-tree", "-r", "--name-only", "HEAD:web/pages")
	for name := range strings.SplitSeq(list, "\n") {
		if filepath.Ext(name) == ".go" {
			continue
		}
		response, err := http.Get(address + name)
		if noError(t, err); len(bodyOf(t, response)) == 0 {
			t.Errorf("%s is empty", name)
		}
	}
}

func bodyOf(t *testing.T, response *http.Response) []byte {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	noError(t, err)
	noError(t, response.Body.Close())
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s: %s", response.Request.URL, response.Status, body)
	}
	return body
}

func ask(t *testing.T, address, request string, result any) {
	t.Helper()
	response, err := http.Post(address+"api", "application/x-cairn-request", strings.NewReader(request+"\n"))
	noError(t, err)
	body := bytes.TrimSpace(bodyOf(t, response))
	var reply struct{ Result json.RawMessage }
	if err := json.Unmarshal(body[bytes.LastIndexByte(body, '\n')+1:], &reply); err != nil || reply.Result == nil {
		t.Fatalf("%s: %s", request, body)
	}
	noError(t, json.Unmarshal(reply.Result, result))
}
