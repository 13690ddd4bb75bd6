//go:build browsers && linux

package engines

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// firefox speaks WebDriver BiDi, which needs no driver program.
type firefox struct {
	t      *testing.T
	socket *websocket.Conn
	lastID int
}

// startFirefox starts a headless Firefox, whose profile has the given lines in its user.js.
func startFirefox(t *testing.T, preferences string) driver {
	profile, port := t.TempDir(), freePort()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o666); err != nil {
		t.Fatal(err)
	}
	start(t, port, nil, "firefox-esr", "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", strconv.Itoa(port))
	socket, _, err := websocket.Dial(t.Context(), "ws://"+loopback(port)+"/session", nil) //nolint:bodyclose // Dial closes it
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.CloseNow() })
	socket.SetReadLimit(-1)
	f := &firefox{t: t, socket: socket}
	f.must("session.new", map[string]any{"capabilities": map[string]any{}})
	return f
}

type bidiResult struct {
	Context          string
	Result           struct{ Value string }
	ExceptionDetails *struct{ Text string }
}

func (f *firefox) call(method string, params map[string]any) (bidiResult, error) {
	ctx, cancel := context.WithTimeout(f.t.Context(), patience)
	defer cancel()
	f.lastID++
	err := wsjson.Write(ctx, f.socket, map[string]any{"id": f.lastID, "method": method, "params": params})
	for err == nil {
		var answer struct {
			ID             int
			Error, Message string
			Result         bidiResult
		}
		if err = wsjson.Read(ctx, f.socket, &answer); err != nil || answer.ID != f.lastID {
			continue
		}
		if answer.Error == "" {
			return answer.Result, nil
		}
		err = fmt.Errorf("%s: %s", answer.Error, answer.Message)
	}
	return bidiResult{}, err
}

func (f *firefox) must(method string, params map[string]any) bidiResult {
	result, err := f.call(method, params)
	if err != nil {
		f.t.Fatalf("%s: %v", method, err)
	}
	return result
}

func (f *firefox) newTab() string {
	return f.must("browsingContext.create", map[string]any{"type": "window"}).Context
}

func (f *firefox) navigate(tab, url string) {
	f.must("browsingContext.navigate", map[string]any{"context": tab, "url": url, "wait": "complete"})
}

func (f *firefox) evaluate(tab, promise string) (string, error) {
	r, err := f.call("script.evaluate", map[string]any{"expression": promise, "awaitPromise": true, "target": map[string]any{"context": tab}})
	if r.ExceptionDetails != nil {
		err = errors.New(r.ExceptionDetails.Text)
	}
	return r.Result.Value, err
}
