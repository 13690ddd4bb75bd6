//go:build browsers && linux

package engines

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"testing"
)

// webKit speaks WebDriver to WebKitGTK's own small browser.
type webKit struct {
	t       *testing.T
	address string // of the session
}

func startWebKit(t *testing.T) driver {
	programs := must(filepath.Glob("/usr/lib/*/webkit2gtk-4.*/MiniBrowser"))
	if len(programs) == 0 {
		t.Fatal("WebKitGTK's MiniBrowser is missing; make test-browsers installs it")
	}
	port := freePort()
	// The sandbox needs user namespaces, which containers lack. The browser sees only the tests' pages.
	env := []string{"WEBKIT_DISABLE_SANDBOX_THIS_IS_DANGEROUS=1"}
	start(t, port, env, "xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x800x24", "WebKitWebDriver", "--port="+strconv.Itoa(port))
	w := &webKit{t, "http://" + loopback(port) + "/session"}
	var session struct{ SessionID string }
	w.must("", map[string]any{"capabilities": map[string]any{"alwaysMatch": map[string]any{
		"timeouts":                 map[string]any{"script": patience.Milliseconds()},
		"webkitgtk:browserOptions": map[string]any{"binary": programs[0], "args": []string{"--automation"}},
	}}}, &session)
	w.address += "/" + session.SessionID
	return w
}

func (w *webKit) post(path string, params map[string]any, result any) error {
	client := http.Client{Timeout: 2 * patience}
	response, err := client.Post(w.address+path, "application/json", bytes.NewReader(must(json.Marshal(params))))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var answer struct{ Value json.RawMessage }
	switch err := json.NewDecoder(response.Body).Decode(&answer); {
	case err != nil:
		return err
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("%s: %s", response.Status, answer.Value)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Value, result)
}

func (w *webKit) must(path string, params map[string]any, result any) {
	if err := w.post(path, params, result); err != nil {
		w.t.Fatalf("%s: %v", path, err)
	}
}

func (w *webKit) newTab() string {
	var window struct{ Handle string }
	w.must("/window/new", map[string]any{"type": "window"}, &window)
	return window.Handle
}

func (w *webKit) navigate(tab, url string) {
	w.must("/window", map[string]any{"handle": tab}, nil)
	w.must("/url", map[string]any{"url": url}, nil)
}

func (w *webKit) evaluate(tab, promise string) (string, error) {
	w.must("/window", map[string]any{"handle": tab}, nil)
	var outcome struct{ Text, Thrown string }
	script := promise + ".then((text) => arguments[0]({text}), (e) => arguments[0]({thrown: String(e)}))"
	err := w.post("/execute/async", map[string]any{"script": script, "args": []any{}}, &outcome)
	if outcome.Thrown != "" {
		err = errors.New(outcome.Thrown)
	}
	return outcome.Text, err
}
