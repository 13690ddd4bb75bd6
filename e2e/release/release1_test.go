//go:build !js

package release

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/file"
)

const release1 = "68e6334"

// buildRelease1 returns the command of release 1, built from the repository's history.
func buildRelease1(t *testing.T) string {
	dir := t.TempDir()
	runIn(t, "../..", os.Environ(), "git", "archive", "--output", filepath.Join(dir, "source.tar"), release1)
	runIn(t, dir, os.Environ(), "tar", "-xf", "source.tar")
	runIn(t, dir, os.Environ(), "go", "build", "-buildvcs=false", "-o", "cairn", "./cmd/cairn")
	return filepath.Join(dir, "cairn")
}

func filesIn(t *testing.T, dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	noError(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			files[entry.Name()] = string(read(t, dir, entry.Name()))
		}
	}
	return files
}

func TestRelease1RefusesFormat2AndReadsAPlainSave(t *testing.T) {
	type Gold struct{ N int }
	cairn := buildRelease1(t)
	for name, opts := range map[string][]persist.Option{"binary": nil, "JSON": {persist.WithCodec(jsoncodec.Codec)}} {
		t.Run(name, func(t *testing.T) {
			ctx, dir, w := t.Context(), t.TempDir(), ecs.NewWorld()
			gold, saves := ecs.RegisterResource[Gold](w), file.New(dir)
			noError(t, persist.Save(ctx, ecs.NewWorld(), saves, "plain", opts...))
			noError(t, persist.Save(ctx, w, saves, "upgraded", opts...))
			for _, slot := range []string{"new", "upgraded"} {
				open, err := persist.Open(ctx, w, saves, slot, opts...)
				noError(t, err)
				for range 200 {
					gold.Get().N++
					w.Update(0)
					noError(t, open.Flush(ctx))
				}
				noError(t, open.Close(ctx))
			}
			noError(t, persist.Attach(ctx, saves, "new", "thumbnail", []byte("png")))
			exported, err := persist.Export(ctx, saves, "new", opts...)
			noError(t, err)
			write(t, dir, "exported", exported)
			noError(t, persist.Save(ctx, w, saves, "plain", append(opts, persist.Replace())...))

			before := filesIn(t, dir)
			for _, slot := range []string{"new", "upgraded", "exported"} {
				for _, args := range [][]string{{"info", slot}, {"log", slot}, {"verify", slot}, {"info", "--tick", "3", slot}, {"repair", slot, "out.cairn"}} {
					cmd := exec.CommandContext(ctx, cairn, args...)
					cmd.Dir = dir
					if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "too new") {
						t.Errorf("%s: %v\n%s", args, err, out)
					}
				}
			}
			if !maps.Equal(before, filesIn(t, dir)) {
				t.Error("release 1 changed the folder")
			}
			if out := runIn(t, dir, nil, cairn, "info", "--json", "plain"); !strings.Contains(out, fmt.Sprintf(`"tick":%d`, w.Tick())) {
				t.Error(out)
			}
		})
	}
}
