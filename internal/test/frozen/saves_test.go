package frozen

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reading returns the options of a game that accepts every format.
func reading(more ...persist.Option) []persist.Option {
	parquet := manifest.AlsoRead(parquetcodec.Format)
	return append(more, Release, persist.AlsoRead(gzipcompress.Compression, zstdcompress.Compression),
		persist.AlsoRead(jsoncodec.Codec, msgpackcodec.Codec,
			manifest.New(parquet), manifest.New(parquet, manifest.AsJSON()), manifest.New(parquet, manifest.Zipped())))
}

func filled(t *testing.T, format fs.FS, folder string) store.Store {
	t.Helper()
	s := mem.New()
	noError(t, Fill(t.Context(), s, format, folder))
	return s
}

func load(t *testing.T, w *ecs.World, s store.Store, name string, opts ...persist.Option) persist.Report {
	t.Helper()
	report, err := persist.Load(t.Context(), w, s, name, reading(opts...)...)
	noError(t, err)
	return report
}

// eachSave runs a subtest for each of the n files that match a pattern.
func eachSave(t *testing.T, folder, pattern string, n int, test func(t *testing.T, s store.Store, name string)) {
	paths, err := fs.Glob(Format1(), folder+"/"+pattern)
	if noError(t, err); len(paths) != n {
		t.Fatalf("found %q, and expected %d files", paths, n)
	}
	for _, path := range paths {
		name := strings.TrimPrefix(path, folder+"/")
		t.Run(name, func(t *testing.T) { test(t, filled(t, Format1(), folder), name) })
	}
}

func eachWorld(t *testing.T, test func(t *testing.T, s store.Store, name string)) {
	eachSave(t, "saves", "*.*", 23, test)
}

// eachFormat runs a subtest for what both formats have.
func eachFormat(t *testing.T, test func(t *testing.T, format fs.FS)) {
	t.Run("format 1", func(t *testing.T) { test(t, Format1()) })
	t.Run("format 2", func(t *testing.T) { test(t, Format2()) })
}

func TestFrozenFilesAreUntouched(t *testing.T) {
	eachFormat(t, func(t *testing.T, format fs.FS) { noError(t, CheckSums(format)) })
}

func TestChecksumsNoticeAnEditAnAdditionAndARemoval(t *testing.T) {
	folder := fstest.MapFS{"a": {Data: []byte("1")}, "b/c": {}}
	sums := &fstest.MapFile{Data: []byte(must(Sums(folder)))}
	folder[SumsFile] = sums
	noError(t, CheckSums(folder))
	for _, changed := range []fstest.MapFS{
		{SumsFile: sums, "a": {Data: []byte("2")}, "b/c": {}},
		{SumsFile: sums, "a": folder["a"], "b/c": {}, "d": {}},
		{SumsFile: sums, "a": folder["a"]},
	} {
		if CheckSums(changed) == nil {
			t.Errorf("%v passes", changed)
		}
	}
}

func TestEverySaveOpensWhole(t *testing.T) {
	eachWorld(t, func(t *testing.T, s store.Store, name string) {
		g := New()
		r := load(t, g.World, s, name)
		if r.Edited || len(r.Renamed)+len(r.Defaulted)+len(r.Converted)+len(r.Dropped)+len(r.Migrated)+len(r.Unknown) > 0 ||
			!slices.Equal(r.MissingPrefabs, []string{"lost", "lost later"}) {
			t.Errorf("the report is %+v", r)
		}
		noError(t, g.Check(LastTick))
	})
}

func TestUnknownDataAndPlaceholdersOfEverySaveAreKept(t *testing.T) {
	eachWorld(t, func(t *testing.T, s store.Store, name string) {
		plain, modded := NewWithoutMod(), New()
		r := load(t, plain.World, s, name)
		if !slices.Equal(r.Unknown, []string{"mod.Aura", "mod.Curse", "mod.Haunts"}) ||
			!slices.Equal(r.MissingPrefabs, []string{"lost", "lost later", "mod/ghost"}) {
			t.Errorf("the report is %+v", r)
		}
		noError(t, persist.Save(t.Context(), plain.World, s, "again", Release))
		load(t, modded.World, s, "again")
		noError(t, modded.Check(LastTick))
	})
}

func TestSceneOpensWholeAndMerges(t *testing.T) {
	eachSave(t, "parts", "scene.*", 4, func(t *testing.T, s store.Store, name string) {
		g := New()
		load(t, g.World, s, name)
		noError(t, g.CheckScene())

		g = New()
		g.Begin()
		r, err := persist.Merge(t.Context(), g.World, s, name, reading(persist.WithMapping(map[ecs.Entity]ecs.Entity{entity("4"): entity("6")}))...)
		noError(t, err)
		house := r.Entities[entity("1")]
		if house != entity("11") || g.Len() != 13 || g.origin.Get(house).Builder != entity("6") || g.Parent(entity("12")) != house {
			t.Errorf("merging gave %v, and %d entities", r.Entities, g.Len())
		}
	})
}

func TestRecordingReplays(t *testing.T) {
	eachSave(t, "parts", "recording.*", 4, func(t *testing.T, s store.Store, name string) {
		g := New()
		recording := ecs.NewRecording(g.World)
		load(t, g.World, filled(t, Format1(), "saves"), "world.cairn")
		load(t, recording.World(), s, name)
		noError(t, recording.Replay())
		noError(t, g.CheckReplayed())
	})
}

func TestCheckNoticesTheSmallestLoss(t *testing.T) {
	hero := entity("1")
	for place, spoil := range map[string]func(*Game){
		"numbers.NaN32":   func(g *Game) { g.numbers.Get(hero).NaN32 = math.Float32frombits(0x7fc00000) },
		"numbers.NaN64":   func(g *Game) { g.numbers.Get(hero).NaN64 = math.NaN() },
		"numbers.F64[4]":  func(g *Game) { g.numbers.Get(hero).F64[4] = 0 },
		"shapes.Empty":    func(g *Game) { g.shapes.Get(hero).Empty = nil },
		"shapes.secret":   func(g *Game) { g.shapes.Get(hero).secret = 0 },
		"shapes.Items[2]": func(g *Game) { g.shapes.Get(hero).Items[2] = nil },
		"library.Times":   func(g *Game) { l := g.library.Get(hero); l.Times[2] = l.Times[2].UTC() },
		"library.Rand":    func(g *Game) { g.library.Get(hero).Rand.Uint64() },
		"library.ChaCha":  func(g *Game) { g.library.Get(hero).ChaCha.Uint64() },
		"1 likes 4":       func(g *Game) { g.likes.Remove(hero, entity("4")) },
		"next":            func(g *Game) { g.Despawn(g.Spawn()) },
	} {
		g := New()
		g.Begin()
		spoil(g)
		if err := g.Check(0); err == nil || !strings.Contains(err.Error(), place) {
			t.Errorf("%s: %v", place, err)
		}
	}
}
