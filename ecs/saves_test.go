package ecs_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var codecs = []archive.Codec{archive.Binary, jsoncodec.Codec}

// A tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func save(t tester, w *ecs.World, codec archive.Codec, opts ...persist.Option) []byte {
	t.Helper()
	s := mem.New()
	must(t, persist.Save(context.Background(), w, s, "save", append(opts, persist.WithCodec(codec))...))
	data, _, err := s.Get(context.Background(), "save")
	must(t, err)
	return data
}

func holding(t tester, data []byte) store.Store {
	s := mem.New()
	_, err := s.Put(context.Background(), "save", data, store.Always())
	must(t, err)
	return s
}

func load(t tester, w *ecs.World, data []byte) persist.Report {
	t.Helper()
	report, err := persist.Load(context.Background(), w, holding(t, data), "save", persist.AlsoRead(jsoncodec.Codec))
	must(t, err)
	return report
}

func transfer(t tester, from, to *ecs.World, codec archive.Codec) persist.Report {
	t.Helper()
	return load(t, to, save(t, from, codec))
}

// copyOfStore returns what a process that was killed now would leave.
func copyOfStore(t tester, s store.Store) store.Store {
	ctx := context.Background()
	for {
		left := mem.New()
		before, err := s.List(ctx, "")
		must(t, err)
		for _, blob := range before {
			if data, _, err := s.Get(ctx, blob.Name); err == nil {
				_, err = left.Put(ctx, blob.Name, data, store.Always())
				must(t, err)
			}
		}
		after, err := s.List(ctx, "")
		if must(t, err); reflect.DeepEqual(before, after) { // or else a fold was under way
			return left
		}
	}
}

// text returns a save as JSON, without the envelope, which differs each time.
func text(t tester, w *ecs.World) string {
	t.Helper()
	var lines []string
	for line := range strings.Lines(string(save(t, w, jsoncodec.Codec))) {
		if !strings.Contains(line, `"lineage"`) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func sameSave(t tester, got, want *ecs.World) {
	t.Helper()
	if got, want := text(t, got), text(t, want); got != want {
		t.Fatalf("the saves differ:\n%s\nand not\n%s", got, want)
	}
}
