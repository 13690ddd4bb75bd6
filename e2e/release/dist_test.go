//go:build !js

package release

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/frozen"
)

func checkLicences(t *testing.T, dir string) {
	t.Helper()
	if !bytes.Equal(read(t, dir, "LICENSE"), read(t, browser.Root(t), "LICENSE")) {
		t.Error("the licence differs from the repository's")
	}
	if others := read(t, dir, "THIRD-PARTY-LICENSES"); !bytes.Contains(others, []byte("======== github.com/cespare/xxhash/v2\n\nCopyright")) {
		t.Errorf("the other licences are:\n%.500s", others)
	}
}

func TestDistArchivesWorkElsewhere(t *testing.T) {
	dist := t.TempDir()
	browser.Command(t, nil, "make", "dist", "VERSION=v9", "DIST="+dist, "SITE="+t.TempDir(), "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	command := "cairn-v9-" + runtime.GOOS + "-" + runtime.GOARCH
	noError(t, frozen.CheckSums(os.DirFS(dist)))

	t.Run("command", func(t *testing.T) {
		dir := t.TempDir()
		runIn(t, dir, nil, "tar", "-xzf", filepath.Join(dist, command+".tar.gz"))
		checkLicences(t, filepath.Join(dir, command))
		checkCommand(t, filepath.Join(dir, command, "cairn"))
	})

	t.Run("viewer", func(t *testing.T) {
		dir := t.TempDir()
		z, err := zip.OpenReader(filepath.Join(dist, "cairn-v9-viewer.zip"))
		noError(t, err)
		noError(t, os.CopyFS(dir, z))
		noError(t, z.Close())
		checkLicences(t, filepath.Join(dir, "cairn-v9-viewer"))
		b, address := browser.Start(t), browser.Serve(t, dir)+"/cairn-v9-viewer/"
		saves := filepath.Join(browser.Root(t), "internal", "test", "frozen", "testdata", "format1", "saves")
		for _, save := range []string{"world.cairn", "parquet-toml.zip"} { // one for each engine
			p := b.Open(address)
			p.Upload("input[type=file]", filepath.Join(saves, save))
			p.WaitText("body", "frozen")
		}
	})
}
