//go:build !js

package release

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/internal/test/frozen"
)

var freeze = flag.String("freeze", "", "a new `folder` for a dump of what store/idb writes today")

const dumpFile = "indexeddb.json.gz"

// opener returns a tab at the origin of the program, and a function that runs the program to its end.
func opener(t *testing.T, args ...string) (p *browser.Page, run func()) {
	dir := t.TempDir()
	browser.Program(t, dir, []string{"build", "./e2e/release/internal/opener"}, args...)
	write(t, dir, "records.js", read(t, "records.js"))
	write(t, dir, "blank.html", []byte(`<!doctype html><link rel="icon" href="data:,">`))
	b, site := browser.Start(t), browser.Serve(t, dir)
	return b.Open(site + "/blank.html"), func() {
		program := b.Open(site)
		if program.Wait("window.exitCode !== undefined"); browser.Eval[int](program, "exitCode") != 0 {
			t.Fatal(program.Console())
		}
	}
}

func TestSlotFrozenInIndexedDBOpensWhole(t *testing.T) {
	for _, format := range []string{"format1", "format2"} {
		t.Run(format, func(t *testing.T) { openFrozen(t, format) })
	}
}

func openFrozen(t *testing.T, format string) {
	folder := filepath.Join("testdata", format)
	noError(t, frozen.CheckSums(os.DirFS(folder)))
	z, err := gzip.NewReader(bytes.NewReader(read(t, folder, dumpFile)))
	noError(t, err)
	dump, err := io.ReadAll(z)
	noError(t, err)
	p, check := opener(t, format)
	p.Exec(`import("./records.js").then((records) => records.restore(` + string(dump) + `))`)
	check()
}

func TestFreezeIndexedDB(t *testing.T) {
	if *freeze == "" {
		t.Skip("it writes a fixture, and runs only with -freeze")
	}
	if _, err := os.Lstat(*freeze); err == nil {
		t.Fatalf("%s exists, and what is frozen is never written again; name a new folder", *freeze)
	}
	p, fill := opener(t, "write")
	fill()
	var dump bytes.Buffer
	z := gzip.NewWriter(&dump)
	_, err := io.WriteString(z, browser.Eval[string](p, `import("./records.js").then((records) => records.dump("frozen"))`))
	noError(t, err)
	noError(t, z.Close())
	folder := fstest.MapFS{dumpFile: {Data: dump.Bytes()}}
	sums, err := frozen.Sums(folder)
	noError(t, err)
	folder[frozen.SumsFile] = &fstest.MapFile{Data: []byte(sums)}
	noError(t, os.CopyFS(*freeze, folder))
}
