//go:build !js

package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote"
)

const serveSecret = "0123456789abcdef0123456789abcdef"

func TestServeAndTokenRefuseBadSettingsWithoutShowingSecrets(t *testing.T) {
	for _, c := range []struct{ secret, args, want string }{
		{"", "serve saves", "there is no secret"},
		{"", "token colony ada", "there is no secret"},
		{"hunter2", "serve saves", "at least 32 bytes"},
		{"hunter2", "token colony ada", "at least 32 bytes"},
		{"", "token --secret-file hunter2 colony ada", "--secret-file"},
		{serveSecret, "token --lifetime -1h colony ada", "must be positive"},
		{serveSecret, "serve --origin game.example.com saves", "like https://game.example.com"},
		{serveSecret, "serve mysql://game:hunter2@127.0.0.1/db", "from a folder"},
		{serveSecret, "serve postgres://game:hunter2@127.0.0.1:port/db", "address is not valid"},
	} {
		t.Setenv("CAIRN_SECRET", c.secret)
		got := cairn(t, strings.Fields(c.args)...)
		if got.code != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, c.want) || strings.Contains(got.stderr, "hunter2") {
			t.Errorf("cairn %s: %+v, want %q", c.args, got, c.want)
		}
	}
}

func TestServeFailsIfItsStoreDoes(t *testing.T) {
	t.Setenv("CAIRN_SECRET", serveSecret)
	database, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = database.Close() }()
	go func() {
		for {
			connection, err := database.Accept()
			if err != nil {
				return
			}
			_ = connection.Close()
		}
	}()
	got := cairn(t, "serve", "--addr", "127.0.0.1:0", "postgres://game@"+database.Addr().String()+"/db")
	if got.code != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "unavailable") || strings.Contains(got.stderr, "probe") {
		t.Errorf("got %+v", got)
	}
}

func TestServeKeepsAPlayersSavesInTheirFolder(t *testing.T) {
	dir, secretFile := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secretFile, []byte(serveSecret+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("CAIRN_SECRET", serveSecret)
	token := cairn(t, "token", "--secret-file", secretFile, "colony", "Ada").stdout

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	exited := make(chan int, 1)
	go func() {
		exited <- run(ctx, []string{"serve", "--addr", "127.0.0.1:0", "--max-blob-bytes", "5", dir}, nil, stdout, t.Output())
		_ = stdout.Close()
	}()
	line, _ := bufio.NewReader(output).ReadString('\n')
	saves := remote.New(strings.TrimSpace(strings.TrimPrefix(line, "Serving saves at ")), remote.Token(token))

	if _, err := saves.Put(ctx, "a", []byte("hello"), store.IfAbsent()); err != nil {
		t.Fatal(err)
	}
	if data, err := os.ReadFile(filepath.Join(dir, "colony", "_41da", "a")); string(data) != "hello" {
		t.Errorf("the file holds %q (%v)", data, err)
	}
	if _, err := saves.Put(ctx, "b", []byte("hello!"), store.IfAbsent()); !errors.Is(err, store.ErrFull) {
		t.Errorf("a blob over the limit: %v", err)
	}
	stop()
	if code := <-exited; code != exitFine {
		t.Errorf("exit code %d", code)
	}
}

func TestAPostgresAddressIsShownWithoutItsPassword(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://game:hunter2@127.0.0.1:1/db#realms/1.cairn":  "realms/1.cairn at postgres://127.0.0.1:1/db#realms/1.cairn",
		"postgresql://127.0.0.1:1/db?password=hunter2#my%20save": "my save at postgresql://127.0.0.1:1/db#my%20save",
		"postgres://game:hunter2@127.0.0.1:1/db":                 "DATABASE#SLOT",
		"postgres://game:a#hunter2@127.0.0.1:1/db#w":             "DATABASE#SLOT",
		"postgres://game:hunter2?a=b@127.0.0.1:1/db#w":           "",
	} {
		p, err := locate(t.Context(), address)
		p.release()
		got := p.name + " at " + p.shown
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %q, want %q", address, got, want)
		}
	}
}
