//go:build !js

package gen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/cmd/cairn/internal/gen"
	"github.com/cairn-ecs/cairn/cmd/cairn/internal/gen/testdata/good"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

func config(dir string) gen.Config {
	return gen.Config{Dir: dir, Output: "cairn_gen.go", Type: "Types"}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, c gen.Config, want string) {
	t.Helper()
	if err := gen.Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestGeneratedCodeIsCurrentAndSavesEnumsByName(t *testing.T) {
	c := config("testdata/good")
	c.Prefix, c.Check = "game.", true
	must(t, gen.Run(t.Context(), c))

	w, s := ecs.NewWorld(), mem.New()
	types := good.New(w)
	e := w.Spawn(types.Unit.With(good.Unit{State: good.Walking, Gold: good.StartingGold, Flags: good.Flying, Level: good.Expert}), types.Sprite.With(good.Sprite{}))
	types.Needs.Set(e, e, good.Needs{Side: good.Port})
	must(t, persist.Save(t.Context(), w, s, "save", persist.WithCodec(jsoncodec.Codec)))
	data, _, err := s.Get(t.Context(), "save")
	must(t, err)
	for _, want := range []string{
		`"Enemy": {"role": "component", "version": 2`, `"game.burning": {"role": "sparse"`, `"game.Move": {"role": "command"`,
		`"State": "Walking"`, `"Gold": 100`, `"Flags": 2`, `"Level": 2`, `[{"Target": "1", "Value": {"Side": "Left"}}]`, `int64(glad=0, sad=1)`,
	} {
		if !strings.Contains(string(data), want) {
			t.Errorf("the save lacks %s:\n%s", want, data)
		}
	}
}

func TestEveryFaultIsReportedAtItsLine(t *testing.T) {
	path := filepath.Join("testdata", "bad", "bad.go")
	text, err := os.ReadFile(path)
	must(t, err)
	if err = gen.Run(t.Context(), config("testdata/bad")); err == nil {
		t.Fatal("no fault was found")
	}
	got := strings.Split(err.Error(), "\n")
	for i, line := range strings.Split(string(text), "\n") {
		for arrow, below := range map[string]int{"// → ": 0, "// ↓ ": 1} {
			if _, want, ok := strings.Cut(line, arrow); ok {
				if len(got) == 0 || !strings.HasPrefix(got[0], fmt.Sprintf("%s:%d:", path, i+1+below)) || !strings.Contains(got[0], want) {
					t.Fatalf("line %d: want %q next, but the rest is:\n%s", i+1+below, want, strings.Join(got, "\n"))
				}
				got = got[1:]
			}
		}
	}
	if _, err := os.Stat("testdata/bad/cairn_gen.go"); err == nil || len(got) > 0 {
		t.Errorf("a file was written, or more was reported: %v", got)
	}
}

func TestOnlyItsOwnFileIsReplacedHoweverStale(t *testing.T) {
	dir := t.TempDir()
	put := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	put("go.mod", "module example.com/game\n\ngo 1.26\n")
	fails(t, config(dir), "no Go files")
	put("game.go", "package game\n\ntype Old struct {\n")
	fails(t, config(dir), "game.go:3")
	put("game.go", "package game\n\ntype Old struct{}\n")
	fails(t, config(dir), "no marked type")
	put("game.go", "package game\n\n//cairn:component\ntype Old struct{}\n\nvar _ Types\n")
	must(t, gen.Run(t.Context(), config(dir)))

	put("game.go", "package game\n\n//cairn:component\ntype New struct{}\n")
	c := config(dir)
	c.Check = true
	fails(t, c, "out of date")
	must(t, gen.Run(t.Context(), config(dir)))
	must(t, gen.Run(t.Context(), c))
	if code, _ := os.ReadFile(filepath.Join(dir, "cairn_gen.go")); !strings.Contains(string(code), "New: ecs.Register[New](world),") {
		t.Errorf("got\n%s", code)
	}
	fails(t, gen.Config{Dir: dir, Output: "game.go", Type: "Types"}, "not written by cairn gen")
	fails(t, gen.Config{Dir: dir, Output: "../out.go", Type: "Types"}, "not the name of a Go file")
	fails(t, gen.Config{Dir: dir, Output: "out.go", Type: "9"}, "cannot name")
}

func TestMarksBehindBuildConstraintsAreNeverSkipped(t *testing.T) {
	dir := t.TempDir()
	put := func(name, text string) { must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666)) }
	generates := func(constrained bool) {
		t.Helper()
		must(t, gen.Run(t.Context(), config(dir)))
		code, _ := os.ReadFile(filepath.Join(dir, "cairn_gen.go"))
		if !strings.Contains(string(code), "ecs.Register[Score](world)") || strings.Contains(string(code), "\n//go:build js\n") != constrained {
			t.Errorf("got\n%s", code)
		}
	}
	const score = "package main\n\n//cairn:component\ntype Score struct{ N int }\n"
	put("go.mod", "module example.com/game\n\ngo 1.26\n")
	put("score_js.go", score)
	generates(true)
	put("doc.go", "package main\n")
	generates(true)

	put("doc.go", "package main\n\n//cairn:resource\ntype Clock struct{}\n")
	fails(t, config(dir), "score_js.go:4:6: Score is marked in a file that only some builds have")
	put("score.go", "//go:build !js\n\n"+score)
	t.Setenv("GOOS", "js")
	t.Setenv("GOARCH", "wasm")
	generates(false)
}
