//go:build !js

package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/store/file"
)

func viewedSave(t *testing.T) string {
	dir := t.TempDir()
	viewerworld.Open(t, file.New(dir))
	return filepath.Join(dir, viewerworld.Slot)
}

func TestViewPrintsItsAddressRefusesAForeignHostAndStopsCleanly(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, stdout := io.Pipe()
	code, save := make(chan int, 1), viewedSave(t)
	go func() {
		code <- run(ctx, []string{"view", "--no-open", save}, strings.NewReader(""), stdout, io.Discard)
		_ = stdout.Close()
	}()
	address, _ := bufio.NewReader(printed).ReadString('\n')
	if address = strings.TrimSpace(address); !strings.HasPrefix(address, "http://127.0.0.1:") {
		t.Fatalf("it printed %q", address)
	}
	for host, want := range map[string]int{"": http.StatusOK, "other.example": http.StatusForbidden} {
		r, _ := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
		r.Host = host
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		if _ = response.Body.Close(); response.StatusCode != want {
			t.Errorf("host %q: %s, want %d", host, response.Status, want)
		}
	}
	stop()
	if got := <-code; got != exitFine {
		t.Errorf("it exited with %d", got)
	}
}

func TestViewSaysWhyItCannotStart(t *testing.T) {
	save := viewedSave(t)
	for want, args := range map[string][]string{
		"only on loopback": {"--addr", "0.0.0.0:0", save},
		"HOST:PORT":        {"--addr", "7000", save},
		"absent.cairn":     {filepath.Join(t.TempDir(), "absent.cairn")},
	} {
		if got := cairn(t, append([]string{"view", "--no-open"}, args...)...); got.code != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %+v, want a failure with %q", args, got, want)
		}
	}
}
