package persist_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

const forgedMagic, forgedChunkMagic = "\x89CAIRN\r\n", "\x89CHUNK\r\n"

// forgeSave returns a checkpoint of lineage 1 with any body, and with the right checksums.
func forgeSave(world []byte, tables ...[]byte) []byte {
	sums := wire.AppendUint(nil, xxhash.Sum64(world)^'W', 8)
	for _, table := range tables {
		sums = wire.AppendUint(sums, xxhash.Sum64(table)^'T', 8)
	}
	envelope := append(wire.AppendWords(nil, []uint64{1, 0, 1, xxhash.Sum64(sums), 0}), 0, 0, 0)
	return forgeFrame(forgedMagic, "EW"+strings.Repeat("T", len(tables)), append([][]byte{envelope, world}, tables...)...)
}

// forgeChunk2 is forgeChunk in format 2.
func forgeChunk2(commits []byte) []byte {
	return (&chunk.Chunk{Format: wire.Format2, Lineage: 1, Seq: 1, Prev: 1, Body: commits}).Encode(nil, nil)
}

// forgeChunk returns the first chunk of lineage 1.
func forgeChunk(commits []byte) []byte {
	return forgeFrame(forgedChunkMagic, "HC", append(wire.AppendWords(nil, []uint64{1, 1, 1, 0, 0, 0}), 0), commits)
}

func forgeFrame(magic, tags string, payloads ...[]byte) []byte {
	var f wire.Framer
	f.Open(magic)
	for i, payload := range payloads {
		f.Begin(tags[i])
		f.Bulk(payload)
		f.End()
	}
	return f.Close()
}

// forge encodes numbers as varints, strings with their length, and bytes as they are.
func forge(parts ...any) (data []byte) {
	for _, part := range parts {
		switch part := part.(type) {
		case int:
			data = binary.AppendUvarint(data, uint64(part))
		case string:
			data = wire.AppendText(data, part)
		case []byte:
			data = append(data, part...)
		}
	}
	return data
}

func forgeSlot(t *testing.T, checkpoint, chunk []byte) store.Store {
	s := mem.New()
	storeEdit(t, s, "w", func([]byte) []byte { return checkpoint })
	if chunk != nil {
		storeEdit(t, s, slot.Blob{Slot: "w", Chunk: true, Lineage: 1, Seq: 1}.Name(), func([]byte) []byte { return chunk })
	}
	return s
}

// withinCaps fails if f allocates more than 128 MB in all, or is still running after a minute.
func withinCaps(t *testing.T, f func() error) error {
	t.Helper()
	var before, after runtime.MemStats
	done := make(chan error, 1)
	runtime.ReadMemStats(&before)
	go func() { done <- f() }()
	select {
	case err := <-done:
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 128<<20 {
			t.Errorf("it allocated %d MB", (after.TotalAlloc-before.TotalAlloc)>>20)
		}
		return err
	case <-time.After(time.Minute):
		t.Fatal("it does not end")
		return nil
	}
}

func TestHostileSizesAreRefusedWithinCaps(t *testing.T) {
	const huge = 1<<31 - 1
	entity := wire.AppendUint(nil, 1, 8)
	worldOf := func(expr string) []byte { return forge("", 0, 0, 0, 1, "T", 0, 0, expr, 0) }
	one := func(expr string, row []byte) []byte {
		return forgeSave(worldOf(expr), forge(0, 1, 0, 1, entity, string(row)))
	}
	plain := forgeSave(worldOf("string"))
	member, err := gzipcompress.Compression.Compress(nil, make([]byte, 4<<20), archive.Env{})
	noError(t, err)
	bomb := bytes.Repeat(member, 500)
	for name, c := range map[string]struct {
		checkpoint, chunk []byte
		kind              error
		says              string
	}{
		"schemas":         {forgeSave(forge("", 0, 0, 0, huge)), nil, persist.ErrCorrupt, "announced"},
		"prefabs":         {forgeSave(forge("", 0, 0, 0, 0, huge)), nil, persist.ErrCorrupt, "announced"},
		"rows":            {forgeSave(worldOf("{}"), forge(0, 1, 0, huge)), nil, persist.ErrCorrupt, "announced"},
		"columns":         {forgeSave(worldOf("{}"), forge(0, huge)), nil, persist.ErrCorrupt, "out of range"},
		"entity index":    {forgeSave(worldOf("{}"), forge(0, 1, 0, 1, wire.AppendUint(nil, huge, 8))), nil, persist.ErrCorrupt, "not between 1 and 1"},
		"string":          {one("string", forge(huge)), nil, persist.ErrCorrupt, "announced"},
		"slice":           {one("[]int64", forge(huge)), nil, persist.ErrCorrupt, "announced"},
		"slice of tags":   {one("[]{}", forge(huge)), nil, persist.ErrCorrupt, "announced"},
		"map of tags":     {one("map[{}]{}", forge(huge)), nil, persist.ErrCorrupt, "announced"},
		"array":           {one("[500000000]uint8", nil), nil, persist.ErrCorrupt, "run past the end"},
		"array of tags":   {one("[2000000000][2000000000]{}", nil), nil, persist.ErrCorrupt, "too large"},
		"nested type":     {one(strings.Repeat("*", 500_000)+"bool", nil), nil, persist.ErrCorrupt, "nests"},
		"long type":       {one(strings.Repeat(" ", 2<<20), nil), nil, persist.ErrLimit, "the most is"},
		"nested value":    {one("#1={Next *#1}", append(bytes.Repeat([]byte{1}, 3<<20), 0)), nil, persist.ErrLimit, "Limits.Depth"},
		"name":            {forgeSave(forge(strings.Repeat("n", 5000), 0, 0, 0, 0, 0)), nil, persist.ErrLimit, "Limits.Name"},
		"bomb":            {bomb, nil, persist.ErrLimit, "Limits.Bytes"},
		"bomb in the log": {plain, bomb, persist.ErrLimit, "Limits.Bytes"},
		"patch":           {plain, forgeChunk(forge(0, huge)), persist.ErrCorrupt, "damaged"},
		"rows of a patch": {plain, forgeChunk(forge(0, string(forge(1, 0, 0, 0, 1, 0, huge, 0)))), persist.ErrCorrupt, "run past the end"},
		"keys of a patch": {plain, forgeChunk(forge(0, string(forge(1, 0, huge)))), persist.ErrCorrupt, "announced"},
	} {
		t.Run(name, func(t *testing.T) {
			s, opts := forgeSlot(t, c.checkpoint, c.chunk), []persist.Option{persist.AlsoRead(gzipcompress.Compression)}
			if strings.HasPrefix(name, "bomb") {
				opts = append(opts, persist.WithLimits(archive.Limits{Bytes: 3 << 20}))
			}
			wantSlotError(t, withinCaps(t, func() error {
				_, err := persist.Load(t.Context(), newChurn().World, s, "w", opts...)
				return err
			}), c.kind, c.says)
		})
	}
}

func TestLimitsHoldForWritingAndReadingAndCanBeRaised(t *testing.T) {
	type Link struct {
		Next *Link
		Text string
	}
	newWorld := func() (*ecs.World, *ecs.Component[Link]) {
		w := ecs.NewWorld()
		return w, ecs.Register[Link](w, ecs.Name(strings.Repeat("n", 5000)))
	}
	w, link := newWorld()
	chain := &Link{Text: strings.Repeat("x", 20_000)}
	for range 1500 {
		chain = &Link{Next: chain}
	}
	w.Spawn(link.With(*chain))
	w.Spawn()
	roomy, s := archive.Limits{Depth: 4000, Name: 5000}, mem.New()
	noError(t, persist.Save(t.Context(), w, s, "w", persist.WithLimits(roomy)))
	loaded, _ := newWorld()
	_, err := persist.Load(t.Context(), loaded, s, "w", persist.WithLimits(roomy))
	noError(t, err)
	for field, limits := range map[string]archive.Limits{
		"Limits.Depth": {Name: 5000}, "Limits.Name": {Depth: 4000},
		"Limits.Entities": {Depth: 4000, Name: 5000, Entities: 1}, "Limits.Bytes": {Depth: 4000, Name: 5000, Bytes: 20_000},
	} {
		_, err := persist.Load(t.Context(), loaded, s, "w", persist.WithLimits(limits))
		wantSlotError(t, err, persist.ErrLimit, field)
		to := mem.New()
		if err := persist.Save(t.Context(), w, to, "w", persist.WithLimits(limits)); err == nil || len(storeContents(t, to)) > 0 {
			t.Errorf("what breaks %s was saved: %v", field, err)
		}
	}
}

func TestWhatIsSavedAtTheEdgeOfTheDepthLimitLoads(t *testing.T) {
	type Node struct {
		Next  *Node
		Lists map[string][][1]bool
	}
	w := ecs.NewWorld()
	ecs.RegisterResource[Node](w).Get().Next = &Node{Next: &Node{Lists: map[string][][1]bool{"a": {{true}}}}}
	outcomes := map[bool]bool{}
	for depth := 1; depth < 14; depth++ {
		s, limits := mem.New(), persist.WithLimits(archive.Limits{Depth: depth})
		saved := persist.Save(t.Context(), w, s, "w", limits) == nil
		if _, err := persist.Load(t.Context(), w, s, "w", limits); saved && err != nil {
			t.Errorf("at depth %d it is saved, and then: %v", depth, err)
		}
		outcomes[saved] = true
	}
	if len(outcomes) != 2 {
		t.Errorf("the edge was not reached: %v", outcomes)
	}
}

func TestPrefabKeyThatCouldNotBeLoadedStaysOutOfTheLog(t *testing.T) {
	s, w := mem.New(), ecs.NewWorld()
	slot, err := persist.Open(t.Context(), w, s, "w")
	noError(t, err)
	noError(t, slot.Flush(t.Context()))
	w.Prefabs().MarkUsed(w.Prefabs().Define(strings.Repeat("k", 5000)))
	wantSlotError(t, slot.Flush(t.Context()), persist.ErrLimit, "Limits.Name")
	wantSlotError(t, slot.Close(t.Context()), persist.ErrLimit, "Limits.Name")
	_, err = persist.Load(t.Context(), w, s, "w")
	noError(t, err)
}

func TestLogMayOutgrowASmallLimit(t *testing.T) {
	small := persist.WithLimits(archive.Limits{Bytes: 8000})
	s := mem.New()
	c, slot := playSlot(t, s, 0, 0, small)
	c.run(150)
	noError(t, slot.Flush(t.Context()))
	wantChurnAt(t, s, 150, small)
}

func TestSlotNamesThatNoStoreCanHoldAreRefused(t *testing.T) {
	for _, name := range []string{"", "../w", "/w", `a\b`, "w.wal.0000000000000001.000000000001", strings.Repeat("n", 201), strings.Repeat("nnnn/", 175) + "n"} {
		_, err := persist.Open(t.Context(), newChurn().World, mem.New(), name)
		wantSlotError(t, err, store.ErrName)
		wantSlotError(t, persist.Delete(t.Context(), mem.New(), name), store.ErrName)
	}
}

// wantConsistentOrRefused checks that what loads can be played, saved and loaded again as the same world.
func wantConsistentOrRefused(t *testing.T, s store.Store) {
	c := newChurn()
	_, err := persist.Load(t.Context(), c.World, s, "w", persist.Salvage())
	if err != nil {
		kinds := []error{persist.ErrCorrupt, persist.ErrTooNew, persist.ErrLimit, persist.ErrWrongGame, persist.ErrSchema}
		if !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
			t.Fatalf("an error of no known kind: %v", err)
		}
		return
	}
	again, copied := mem.New(), newChurn()
	noError(t, persist.Save(t.Context(), c.World, again, "w"))
	_, err = persist.Load(t.Context(), copied.World, again, "w")
	noError(t, err)
	if bodyDigest(t, c.run(3).World) != bodyDigest(t, copied.run(3).World) {
		t.Fatal("the world and its copy went different ways")
	}
}

// forgeSeed returns the sections of the checkpoint of a game at tick 20, and the commits of its next five ticks.
func forgeSeed(f testing.TB) (world []byte, tables [][]byte, commits []byte) {
	s, c := mem.New(), newChurn().run(20)
	opened, err := persist.Open(f.Context(), c.World, s, "w", persist.EveryTick(), persist.Tune(slot.Tuning{ChunkWait: time.Hour}))
	noError(f, err)
	defer persist.Abandon(opened)
	noError(f, opened.Flush(f.Context()))
	c.run(5)
	noError(f, opened.Flush(f.Context()))
	b, err := export.Gather(f.Context(), &slot.Slot{Store: s, Name: "w"})
	noError(f, err)
	body, err := wire.Sections(b.Head, forgedMagic, "WTE", nil)
	noError(f, err)
	for _, section := range body[2:] {
		tables = append(tables, section.Payload)
	}
	first, err := wire.Sections(b.Files[0].Data, forgedChunkMagic, "HC", nil)
	noError(f, err)
	return body[1].Payload, tables, first[1].Payload
}

func FuzzBinarySave(f *testing.F) {
	world, tables, _ := forgeSeed(f)
	for i, table := range tables {
		f.Add(world, uint8(i), table)
		f.Add(world, uint8(i), table[:len(table)/2])
	}
	f.Fuzz(func(t *testing.T, world []byte, i uint8, table []byte) {
		changed := slices.Clone(tables)
		changed[int(i)%len(tables)] = table
		wantConsistentOrRefused(t, forgeSlot(t, forgeSave(world, changed...), nil))
	})
}

func FuzzChunk(f *testing.F) {
	world, tables, commits := forgeSeed(f)
	checkpoint := forgeSave(world, tables...)
	for _, commits := range [][]byte{commits, inFormat1(f, commits)} {
		f.Add(commits)
		for i := 0; i < len(commits); i += 11 {
			f.Add(slices.Concat(commits[:i], []byte{commits[i] + 1}, commits[i+1:]))
		}
	}
	f.Fuzz(func(t *testing.T, commits []byte) {
		for _, forged := range [][]byte{forgeChunk(commits), forgeChunk2(commits)} {
			s := forgeSlot(t, checkpoint, forged)
			_, err := persist.Load(t.Context(), newChurn().World, s, "w", persist.Salvage())
			noError(t, err) // the checkpoint is sound
			wantConsistentOrRefused(t, s)
		}
	})
}

// inFormat1 frames commits as format 1 does. That has no digests, so a changed patch gets further.
func inFormat1(t testing.TB, commits []byte) []byte {
	data := (&chunk.Chunk{Format: wire.Format, Body: commits, BodyFormat: wire.Format2}).Encode(nil, nil)
	sections, err := wire.Sections(data, forgedChunkMagic, "HC", nil)
	noError(t, err)
	return sections[1].Payload
}

func TestForgedFilesPassTheirChecksums(t *testing.T) {
	world, tables, commits := forgeSeed(t)
	wantChurnAt(t, forgeSlot(t, forgeSave(world, tables...), forgeChunk2(commits)), 25)
	wantChurnAt(t, forgeSlot(t, forgeSave(world, tables...), forgeChunk(inFormat1(t, commits))), 25)
}

// Each type has a table, so whatever is kept for each pair of them grows as the square.
func TestManyTypesAndTablesStayWithinCaps(t *testing.T) {
	type Known struct{}
	for n, want := range map[int]error{1400: nil, 5000: persist.ErrLimit} {
		world, tables := forge("", 0, 0, 0, n), make([][]byte, n)
		for i := range n {
			world = append(world, forge(fmt.Sprintf("T%05d", i), 0, 0, "{}")...)
			tables[i] = forge(0, 1, i, 1, wire.AppendUint(nil, uint64(i+1), 8))
		}
		s, w := forgeSlot(t, forgeSave(append(world, 0), tables...), nil), ecs.NewWorld()
		ecs.Register[Known](w, ecs.Name("T00000"))
		wantSlotError(t, withinCaps(t, func() error {
			_, err := persist.Load(t.Context(), w, s, "w")
			return err
		}), want)
	}
}
