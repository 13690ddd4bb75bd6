package all_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/memcap"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// A draft is a world that a test puts together.
type draft struct {
	entities.Builder
	a archive.Archive
}

func (d *draft) schema(name string, role archive.Role, expr string) *archive.Schema {
	s := must(archive.NewSchema(name, role, 0, expr))
	d.a.Schemas = append(d.a.Schemas, s)
	return s
}

func (d *draft) tags(role archive.Role, n int) (cells []entities.Cell) {
	for i := range n {
		cells = append(cells, entities.Cell{Schema: d.schema(strconv.Itoa(i), role, "{}")})
	}
	return cells
}

// spawn adds the entities from 1 to n, which all have the same cells.
func (d *draft) spawn(n int, cells ...entities.Cell) {
	for i := range n {
		d.Spawn(archive.ID(i+1), cells...)
	}
}

func worldOf(build func(*draft)) *archive.Archive {
	var d draft
	d.schema("Known", archive.Component, "{}") // so that the game takes the save for its own
	build(&d)
	check(d.Finish(&d.a, archive.Env{}))
	return &d.a
}

// listWorld has one component, a list of copies of an entry that fills the given size.
func listWorld(name, expr, entry string, size int) *archive.Archive {
	return worldOf(func(d *draft) {
		n := size / len(entry)
		row := append(wire.AppendLen(nil, n, len(entry)), strings.Repeat(entry, n)...)
		d.a.Prefabs = []string{"a", "b"}
		d.spawn(1, entities.Cell{Schema: d.schema(name, archive.Component, expr), Row: row})
	})
}

func binaryOf(a *archive.Archive) []byte { return must(archive.Binary.Encode(nil, a, archive.Env{})) }

func binaryWorld(build func(*draft)) func() []byte {
	return func() []byte { return binaryOf(worldOf(build)) }
}

func binaryList(name, expr, entry string) func() []byte {
	return func() []byte { return binaryOf(listWorld(name, expr, entry, room)) }
}

// logOf returns the export of a slot with a checkpoint of the first world, and a commit for each of the others.
// All its blobs are compressed, and the writer has the default limits.
func logOf(commits, perChunk int, world func(i int) *archive.Archive) []byte {
	ctx := context.Background()
	s := &slot.Slot{Store: mem.New(), Name: "save", Keep: slot.DefaultRetention()}
	s.Compression = gzipcompress.Compression
	tuning := slot.Tuning{ChunkBytes: 1 << 30, ChunkWait: time.Hour}
	w := s.NewWriter(must(s.Recover(ctx)), slot.WriterConfig{Manual: true, Tuning: tuning})
	w.Restart(world(0), slot.Stamp{}, false)
	check(w.Flush(ctx))
	shadow := patch.NewShadow(world(0))
	for i := 1; i <= commits; i++ {
		next := world(i)
		next.Tick = uint64(i)
		data, result := shadow.Diff(nil, next, patch.Options{})
		stamp := slot.Stamp{Tick: next.Tick, Number: next.Tick}
		w.Append(chunk.Commit{Stamp: stamp, Patch: data, Cost: result.Cost, Digest: shadow.Digest(nil), Checked: true}, false)
		if i%perChunk == 0 {
			check(w.Flush(ctx))
		}
	}
	check(w.Stop(ctx))
	return export.Encode(must(export.Gather(ctx, s)), nil)
}

// rewritten returns a world in which every byte differs from the one before.
func rewritten(i int) *archive.Archive {
	return listWorld("A", "[]uint8", string(byte(i%128)), room)
}

// These types take far more memory in a world than in a save.
type (
	Pointers []*struct {
		Cache [64]byte `cairn:"-"`
	}
	Maps  []map[int8]bool
	Lists [][]string
)

// greedySlots are binary saves, and exports of slots with a log.
var greedySlots = map[string]func() []byte{
	"entities": binaryWorld(func(d *draft) { d.spawn(room / 8) }),
	"schemas":  binaryWorld(func(d *draft) { d.tags(archive.Component, room/16) }),
	"tables": binaryWorld(func(d *draft) {
		tags := d.tags(archive.Component, 200)
		id := archive.ID(0)
		for i := range tags {
			for j := range i {
				id++
				d.Spawn(id, tags[i], tags[j])
			}
		}
	}),
	"columns": binaryWorld(func(d *draft) {
		tags := d.tags(archive.Component, 1000)
		for i := range 200 {
			d.Spawn(archive.ID(i+1), tags[i:]...)
		}
	}),
	"sparse sets of one far entity": binaryWorld(func(d *draft) {
		d.spawn(room / 16)
		for _, tag := range d.tags(archive.Sparse, 8000) {
			d.Add(room/16, tag)
		}
	}),
	"prefabs": binaryWorld(func(d *draft) {
		for i := range room / 7 {
			d.a.Prefabs = append(d.a.Prefabs, strconv.Itoa(i))
		}
	}),
	"commands": binaryWorld(func(d *draft) {
		command := d.tags(archive.Command, 1)[0]
		for i := range room / 8 {
			d.Add(archive.ID(i), command)
		}
	}),
	"edges": binaryWorld(func(d *draft) {
		const n = 490
		d.spawn(n)
		row := wire.AppendLen(nil, n, 8)
		for target := range uint64(n) {
			row = binary.LittleEndian.AppendUint64(row, target+1)
		}
		follows := d.schema("Follows", archive.Relation, "[]{Target entity}")
		for i := range n {
			d.Add(archive.ID(i+1), entities.Cell{Schema: follows, Row: row})
		}
	}),
	"short rows": func() []byte { return binaryOf(shortRows("", room/2)) },
	"a map whose keys are renumbered": binaryWorld(func(d *draft) {
		d.a.Prefabs = []string{"a"}
		row := append(wire.AppendLen(nil, room+1, 1), make([]byte, room)...)
		row = binary.LittleEndian.AppendUint32(append(row, 1), 1)
		d.spawn(1, entities.Cell{Schema: d.schema("A", archive.Component, "map[*prefab]{}"), Row: row})
	}),
	"a map of one key":      binaryList("A", "map[*entity]{}", "\x00"),
	"pointers as Go values": binaryList("Pointers", "[]*{}", "\x01"),
	"maps as Go values":     binaryList("Maps", "[]map[int8]bool", "\x02\x00\x00"),
	"lists as Go values":    binaryList("Lists", "[][]string", "\x02\x00"),
	"numbers that evolve":   binaryList("Lists", "[][]int8", "\x01"),

	"one long chunk": func() []byte { return logOf(12, 12, rewritten) },
	"long chunks":    func() []byte { return logOf(16, 1, rewritten) },
	"empty commits": func() []byte {
		empty := worldOf(func(*draft) {})
		return logOf(300_000, 300_000, func(int) *archive.Archive { return empty.Clone() })
	},
	"a patch of prefabs": func() []byte {
		return logOf(1, 1, func(i int) *archive.Archive {
			a := worldOf(func(*draft) {})
			a.Prefabs = make([]string, i*2*byteLimit)
			return a
		})
	},
	"a patch of tables": func() []byte {
		return logOf(1, 1, func(i int) *archive.Archive {
			return worldOf(func(d *draft) {
				tags := d.tags(archive.Component, 1500)
				for j := range i * len(tags) {
					d.Spawn(archive.ID(j+1), tags[j:]...)
				}
			})
		})
	},
	"a patch of short rows": func() []byte {
		return logOf(1, 1, func(i int) *archive.Archive { return shortRows("", i*room) })
	},
	"a world that grows": func() []byte {
		return logOf(3, 1, func(i int) *archive.Archive { return listWorld("A", "[]uint8", "a", room<<i) })
	},
	"rows that change their length": func() []byte {
		return logOf(1, 1, func(i int) *archive.Archive { return shortRows(strings.Repeat("a", i), room/2) })
	},
	"an export of many blobs": func() []byte {
		b := &slot.Bundle{Name: "save", Head: binaryOf(worldOf(func(*draft) {}))}
		for i := range uint64(room / 36) {
			b.Files = append(b.Files, slot.File{Blob: slot.Blob{Slot: "save", Lineage: i + 1}})
		}
		return export.Encode(b, nil)
	},
}

// pastTheLimits are the greedy slots that must be refused. The others must load.
var pastTheLimits = []string{
	"schemas", "a patch of short rows", "sparse sets of one far entity", "prefabs", "pointers as Go values", "maps as Go values", "lists as Go values",
	"numbers that evolve", "long chunks", "a patch of prefabs", "a patch of tables", "a world that grows", "an export of many blobs",
}

// shortRows returns a world of about the given size, all in empty strings. The first entity has the given text in each of its own.
func shortRows(first string, size int) *archive.Archive {
	const columns = 100
	return worldOf(func(d *draft) {
		var empty, others []entities.Cell
		for i := range columns {
			s := d.schema(fmt.Sprintf("S%03d", i), archive.Component, "string")
			empty = append(empty, entities.Cell{Schema: s, Row: []byte{0}})
			others = append(others, entities.Cell{Schema: s, Row: wire.AppendText(nil, first)})
		}
		d.Spawn(1, others...)
		for i := range size / (columns + 8) {
			d.Spawn(archive.ID(i+2), empty...)
		}
	})
}

func greedyGame() *ecs.World {
	w := ecs.NewWorld()
	ecs.Register[struct{}](w, ecs.Name("Known"))
	w.Prefabs().Define("first") // so that the saved prefabs get other numbers
	ecs.Register[Pointers](w, ecs.Name("Pointers"))
	ecs.Register[Maps](w, ecs.Name("Maps"))
	ecs.Register[Lists](w, ecs.Name("Lists"))
	return w
}

func TestTheLimitsBoundTheMemoryOfSlotsAndExports(t *testing.T) {
	opts := []persist.Option{persist.AlsoRead(gzipcompress.Compression), persist.WithLimits(archive.Limits{Bytes: byteLimit})}
	for name, build := range greedySlots {
		t.Run(name, func(t *testing.T) {
			data := memcap.Input(t, build)
			if len(data) > byteLimit {
				t.Fatalf("the file has %d bytes, which is over the limit", len(data))
			}
			w, saves := greedyGame(), mem.New()
			memcap.Run(t, memoryBound, func() {
				var err error
				if slot.IsExport(data) {
					// An import recovers the slot as a load does, and holds a copy of it besides.
					err = persist.Import(t.Context(), w, saves, "save", data, opts...)
				} else {
					must(saves.Put(t.Context(), "save", data, store.Always()))
					_, err = persist.Load(t.Context(), w, saves, "save", opts...)
				}
				var want error
				if slices.Contains(pastTheLimits, name) {
					want = persist.ErrLimit
				}
				if !errors.Is(err, want) {
					t.Errorf("got %v, want %v", err, want)
				}
			})
		})
	}
}
