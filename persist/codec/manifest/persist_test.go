package manifest_test

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

type wallet struct{ Gold int64 }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestASlotResumesInEveryContainer(t *testing.T) {
	for _, codec := range []archive.Codec{manifest.TOML, manifest.JSON, manifest.ZIP, parquetcodec.Codec} {
		s := mem.New()
		var e ecs.Entity
		for run := range int64(3) {
			w := ecs.NewWorld()
			wallets := ecs.Register[wallet](w)
			slot, err := persist.Open(t.Context(), w, s, "world", persist.WithCodec(codec))
			check(t, err)
			if slot.Fresh() {
				e = w.Spawn(wallets.With(wallet{1 << 60}))
			}
			if got := wallets.Get(e).Gold; got != 1<<60+run || slot.Report().Edited {
				t.Errorf("%s: run %d has %d, and the report %+v", codec.Name(), run, got, slot.Report())
			}
			wallets.Get(e).Gold++
			w.Update(time.Second)
			check(t, slot.Close(t.Context()))
		}
		if _, err := persist.Load(t.Context(), ecs.NewWorld(), s, "world"); !errors.Is(err, persist.ErrCodec) {
			t.Errorf("%s, without its codec: got %v", codec.Name(), err)
		}
	}
}

func TestAMissingFileIsNotAMissingSave(t *testing.T) {
	s := mem.New()
	for name, data := range map[string]string{"mods/a.toml": mod, "units.csv": units} {
		_, err := s.Put(t.Context(), name, []byte(data), store.Always())
		check(t, err)
	}
	_, err := persist.Load(t.Context(), ecs.NewWorld(), s, "mods/a.toml", persist.AlsoRead(manifest.TOML))
	if !errors.Is(err, persist.ErrCorrupt) || errors.Is(err, store.ErrNotFound) || !strings.Contains(err.Error(), `"units.csv" is missing`) {
		t.Errorf("got %v", err)
	}
}

func TestThisPackageLinksNoParquet(t *testing.T) {
	if runtime.GOOS == "js" {
		t.Skip("it runs the go command")
	}
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	list.Stderr = os.Stderr
	deps, err := list.Output()
	check(t, err)
	if !strings.Contains(string(deps), "go-toml") || strings.Contains(string(deps), "parquet") {
		t.Errorf("it depends on\n%s", deps)
	}
}
