// Freeze writes the saves of package frozen, as this build encodes them, into a new folder:
//
//	go run ./internal/test/frozen/freeze internal/test/frozen/testdata/format3
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"testing/fstest"

	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/store"
)

func main() {
	log.SetFlags(0)
	saves := flag.Bool("saves", false, "also write plain saves, for a format that changes those")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: freeze [-saves] FOLDER")
	}
	if err := freeze(context.Background(), flag.Arg(0), *saves); err != nil {
		log.Fatal(err)
	}
}

func freeze(ctx context.Context, dir string, saves bool) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists, and what is frozen is never written again; name a new folder", dir)
	}
	out := folder{}
	out.addSlots(ctx)
	out.addUpgrade(ctx)
	out.addSaga(ctx)
	out.addSagaInput(ctx)
	if saves {
		out.addSaves(ctx)
	}
	out.add(frozen.SumsFile, []byte(must(frozen.Sums(fstest.MapFS(out)))))
	return os.CopyFS(dir, fstest.MapFS(out))
}

// A folder stays in memory until it is complete.
type folder fstest.MapFS

func (f folder) add(name string, data []byte) { f[name] = &fstest.MapFile{Data: data} }

func (f folder) addStore(ctx context.Context, dir string, s store.Store) {
	for _, info := range must(s.List(ctx, "")) {
		data, _, err := s.Get(ctx, info.Name)
		f.add(dir+"/"+info.Name, must(data, err))
	}
}

// check panics, since the input never varies: any failure is a fault in Cairn, and its stack is wanted.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
