package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// damages returns data with each byte flipped in turn, then cut at each length, then with a byte added.
func damages(data string) (all [][]byte) {
	for i := range len(data) {
		flipped := []byte(data)
		flipped[i] ^= 1 << (i % 8)
		all = append(all, flipped, []byte(data[:i]))
	}
	return append(all, []byte(data+"\n"))
}

func TestEveryFlipAndCutIsDetectedAndSalvaged(t *testing.T) {
	s := leftSlot(t, 1, 10)
	blobs, chunks := storeContents(t, s), chunkNames(t, s)
	c := newChurn()
	for name, tick := range map[string]int{"w": 20, chunks[2]: 10, chunks[3]: 15} {
		want := bodyDigest(t, newChurn().run(tick).World)
		for i, data := range damages(blobs[name]) {
			storeEdit(t, s, name, func([]byte) []byte { return data })
			_, err := persist.Load(t.Context(), c.World, s, "w")
			wantSlotError(t, err, persist.ErrCorrupt, fmt.Sprintf("%q", name), fmt.Sprint("Salvage() would resume at tick ", tick, ","))
			if i%16 > 1 {
				continue
			}
			report, err := persist.Load(t.Context(), c.World, s, "w", persist.Salvage())
			noError(t, err)
			loss := report.Salvaged
			if bodyDigest(t, c.World) != want || !slices.Equal(loss.Damaged, []string{name}) || loss.Tick != uint64(tick) ||
				loss.Ticks > uint64(20-tick) || loss.Exact && loss.Ticks != uint64(20-tick) {
				t.Fatalf("damage %d to %s: %+v", i, name, loss)
			}
		}
		storeEdit(t, s, name, func([]byte) []byte { return []byte(blobs[name]) })
	}
}

func TestDamageUnderCompressionIsNeverSilent(t *testing.T) {
	opt := persist.WithCompression(gzipcompress.Compression)
	s, c := leftSlot(t, 0, 5, opt), newChurn()
	want := bodyDigest(t, newChurn().run(5).World)
	for name, good := range storeContents(t, s) {
		for i, data := range damages(good) {
			storeEdit(t, s, name, func([]byte) []byte { return data })
			if _, err := persist.Load(t.Context(), c.World, s, "w", opt); !errors.Is(err, persist.ErrCorrupt) && (err != nil || bodyDigest(t, c.World) != want) {
				t.Fatalf("damage %d to %s: tick %d, %v", i, name, c.Tick(), err)
			}
		}
		storeEdit(t, s, name, func([]byte) []byte { return []byte(good) })
	}
}

func TestSalvageTakesTheNewestProvableStateAndKeepsTheEvidence(t *testing.T) {
	remove := func(t *testing.T, s store.Store, name string) { noError(t, s.Delete(t.Context(), name)) }
	zero := func(data []byte) []byte { return make([]byte, len(data)) }
	stranger := mem.New()
	noError(t, persist.Save(t.Context(), newChurn().run(3).World, stranger, "w"))
	for name, c := range map[string]struct {
		harm func(t *testing.T, s store.Store, chunks []string)
		kind error
		says []string
		loss string // tick, ticks lost, exact, earlier
	}{
		"checkpoint deleted": {
			func(t *testing.T, s store.Store, _ []string) { remove(t, s, "w") },
			persist.ErrCorrupt, []string{"checkpoint is gone", "persist.Delete"}, "35 0 false false",
		},
		"checkpoint damaged": {
			func(t *testing.T, s store.Store, _ []string) { storeEdit(t, s, "w", flipLate) },
			persist.ErrCorrupt, []string{"checksum", "losing no tick"}, "35 0 true false",
		},
		"checkpoint swapped": {
			func(t *testing.T, s store.Store, _ []string) {
				storeEdit(t, s, "w", func([]byte) []byte { return []byte(storeContents(t, stranger)["w"]) })
			},
			persist.ErrDiverged, []string{"swapped", "put the original checkpoint back", "delete the slot's .wal files"}, "35 0 true false",
		},
		"chunk deleted": {
			func(t *testing.T, s store.Store, chunks []string) { remove(t, s, chunks[5]) },
			persist.ErrCorrupt, []string{"000006\" is missing", "losing 10 ticks"}, "25 10 true false",
		},
		"chunk under another's name": {
			func(t *testing.T, s store.Store, chunks []string) {
				storeEdit(t, s, chunks[4], func([]byte) []byte { return []byte(storeContents(t, s)[chunks[5]]) })
			},
			persist.ErrCorrupt, []string{"it holds chunk 6"}, "20 15 true false",
		},
		"last chunks zeroed": {
			func(t *testing.T, s store.Store, chunks []string) {
				storeEdit(t, s, chunks[5], flipLate)
				storeEdit(t, s, chunks[6], zero)
			},
			persist.ErrCorrupt, []string{"losing 5 or more ticks"}, "25 5 false false",
		},
		"checkpoint and an old chunk damaged": {
			func(t *testing.T, s store.Store, chunks []string) {
				storeEdit(t, s, "w", flipLate)
				storeEdit(t, s, chunks[3], zero)
			},
			persist.ErrCorrupt, []string{"losing 20 ticks"}, "15 20 true false",
		},
		"new generation damaged": {
			func(t *testing.T, s store.Store, _ []string) {
				noError(t, persist.Save(t.Context(), newChurn().run(50).World, s, "w"))
				storeEdit(t, s, "w", flipLate)
			},
			persist.ErrCorrupt, []string{"tick 35 of an earlier generation, losing 15 ticks"}, "35 15 true true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := leftSlot(t, 2, 15)
			c.harm(t, s, chunkNames(t, s))
			evidence := storeContents(t, s)
			_, err := persist.Open(t.Context(), newChurn().World, s, "w")
			wantSlotError(t, err, c.kind, c.says...)
			if !maps.Equal(evidence, storeContents(t, s)) {
				t.Fatal("the failed Open wrote")
			}
			game, slot := openChurn(t, s, persist.Salvage(), persist.KeepHistory(0))
			loss := slot.Report().Salvaged
			if got := fmt.Sprint(loss.Tick, loss.Ticks, loss.Exact, loss.Earlier); got != c.loss || !errors.Is(loss.Cause, c.kind) {
				t.Fatalf("got %+v, want %s", loss, c.loss)
			}
			game.run(2)
			noError(t, slot.Close(t.Context()))
			wantChurnAt(t, s, int(loss.Tick)+2)
			if !loss.Earlier {
				wantEvidenceKept(t, s, evidence)
			}
		})
	}
}

// wantEvidenceKept replaces the slot many times, and then looks for the bytes of each blob.
func wantEvidenceKept(t *testing.T, s store.Store, evidence map[string]string, opts ...persist.Option) {
	t.Helper()
	for range 12 {
		noError(t, persist.Save(t.Context(), newChurn().World, s, "w", append(opts, persist.KeepHistory(0))...))
	}
	kept := slices.Collect(maps.Values(storeContents(t, s)))
	for name, data := range evidence {
		if !slices.Contains(kept, data) {
			t.Errorf("%s was not kept", name)
		}
	}
}

func TestInABrowserTheErrorNamesSalvageWithoutTryingIt(t *testing.T) {
	persist.WithoutTrialSalvage(t)
	s := leftSlot(t, 1, 10)
	chunk := chunkNames(t, s)[3]
	storeEdit(t, s, chunk, flipLate)
	c := newChurn()
	_, err := persist.Load(t.Context(), c.World, s, "w")
	wantSlotError(t, err, persist.ErrCorrupt, chunk, "persist.Salvage() resumes from the newest state that is sound")
	report, err := persist.Load(t.Context(), c.World, s, "w", persist.Salvage())
	noError(t, err)
	if c.Tick() != 15 || report.Salvaged.Ticks != 5 {
		t.Errorf("at tick %d, %v", c.Tick(), report)
	}
}

func TestNothingToSalvageIsSaidSo(t *testing.T) {
	s := leftSlot(t, 0, 5)
	storeEdit(t, s, "w", flipLate)
	_, err := persist.Open(t.Context(), newChurn().World, s, "w", persist.Salvage())
	wantSlotError(t, err, persist.ErrCorrupt, "checksum", "no earlier state", "Replace()")
}

func TestWrongSecondStoreIsNoticed(t *testing.T) {
	log := persist.WithLog(mem.New())
	s := leftSlot(t, 1, 5, log)
	for _, opts := range [][]persist.Option{nil, {persist.WithLog(mem.New())}} {
		_, err := persist.Open(t.Context(), newChurn().World, s, "w", opts...)
		wantSlotError(t, err, persist.ErrNotFound, "persist.WithLog", "tick 10, losing whatever came after it")
	}
	wantChurnAt(t, s, 15, log)
}

func TestHandEditIsAcceptedOnlyWithoutLaterPlay(t *testing.T) {
	text := persist.WithCodec(jsoncodec.Codec)
	edit := func(data []byte) []byte { return bytes.Replace(data, []byte(`"tick": 10`), []byte(`"tick": 77`), 1) }
	s := leftSlot(t, 1, 5, text)
	storeEdit(t, s, "w", edit)
	_, err := persist.Open(t.Context(), newChurn().World, s, "w", text)
	wantSlotError(t, err, persist.ErrDiverged, "edited", "delete the slot's .wal files", "Salvage() would resume at tick 15")
	for _, name := range storeNames(t, s, ".wal.") {
		noError(t, s.Delete(t.Context(), name))
	}
	c, slot := openChurn(t, s, text)
	if c.Tick() != 77 || !slot.Report().Edited {
		t.Fatalf("tick %d, %+v", c.Tick(), slot.Report())
	}
	noError(t, slot.Close(t.Context()))

	// An edit under a running game fences it, and still loads.
	s = mem.New()
	c, slot = playSlot(t, s, 1, 0, text, persist.OnError(func(error) {}))
	storeEdit(t, s, "w", edit)
	c.run(1)
	wantSlotError(t, slot.Close(t.Context()), persist.ErrFenced, "edited")
	if c, slot = openChurn(t, s, text); c.Tick() != 77 {
		t.Fatalf("tick %d", c.Tick())
	}
	noError(t, slot.Close(t.Context()))
}

func TestRunningGameHealsADamagedLog(t *testing.T) {
	s := mem.New()
	var heard error
	c, slot := playSlot(t, s, 1, 10, persist.OnError(func(err error) { heard = err }))
	storeEdit(t, s, chunkNames(t, s)[2], flipLate)
	evidence := storeContents(t, s)
	c.run(1)
	noError(t, slot.Close(t.Context()))
	wantSlotError(t, heard, persist.ErrCorrupt, "000003")
	wantChurnAt(t, s, 21)
	wantEvidenceKept(t, s, evidence)
}

func TestOlderBuildLeavesANewerSaveAlone(t *testing.T) {
	older, newer := persist.Game("churn", 1), persist.Game("churn", 2)
	s := leftSlot(t, 0, 5, older)
	_, slot := playSlot(t, s, 1, 5, newer)
	persist.Abandon(slot)
	before := storeContents(t, s)
	c := newChurn()
	for _, from := range []store.Store{s, unlocked{s}} {
		for _, opt := range []persist.Option{older, persist.Salvage(), persist.Manual(), persist.AtTick(12)} {
			_, err := persist.Open(t.Context(), c.World, from, "w", older, opt)
			wantSlotError(t, err, persist.ErrTooNew, "too new")
			wantSlotError(t, persist.Save(t.Context(), c.run(1).World, from, "w", older, opt), persist.ErrTooNew, "Replace()")
		}
	}
	if !maps.Equal(before, storeContents(t, s)) {
		t.Fatal("the slot changed")
	}
	wantChurnAt(t, s, 20, newer)
}

func TestSalvageDoesNotGoBehindASaveThatIsWhole(t *testing.T) {
	s := leftSlot(t, 1, 0)
	noError(t, persist.Save(t.Context(), newChurn().run(20).World, s, "w", persist.WithCodec(jsoncodec.Codec)))
	for _, opt := range []persist.Option{persist.Salvage(), persist.AtTick(15)} {
		_, err := persist.Load(t.Context(), newChurn().World, s, "w", opt)
		wantSlotError(t, err, persist.ErrCodec, "JSON")
	}
}

func TestFailedLoadIsNotSavedOverWithoutReplace(t *testing.T) {
	type Pawn struct{ Rank int }
	chess := ecs.NewWorld()
	chess.Spawn(ecs.Register[Pawn](chess).With(Pawn{2}))
	for kind, spoil := range map[error]func(store.Store){
		persist.ErrCorrupt:   func(s store.Store) { storeEdit(t, s, "w", flipLate) },
		persist.ErrWrongGame: func(s store.Store) { noError(t, persist.Save(t.Context(), chess, s, "w", persist.Replace())) },
	} {
		for _, byOpen := range []bool{false, true} {
			s := leftSlot(t, 1, 5)
			spoil(s)
			before, c := storeContents(t, s), newChurn()
			_, err := persist.Open(t.Context(), c.World, s, "w")
			wantSlotError(t, err, kind)
			wantSlotError(t, persist.Save(t.Context(), c.run(2).World, s, "w"), kind, "Replace()")
			if !maps.Equal(before, storeContents(t, s)) {
				t.Fatal("the slot changed")
			}
			if byOpen {
				slot, err := persist.Open(t.Context(), c.World, s, "w", persist.Replace())
				noError(t, err)
				wantSlotError(t, slot.Report().Replaced, kind)
				noError(t, slot.Close(t.Context()))
			} else {
				noError(t, persist.Save(t.Context(), c.World, s, "w", persist.Replace()))
			}
			wantChurnAt(t, s, 2)
			wantEvidenceKept(t, s, before)
		}
	}
}

func TestSaveTooLargeToReadIsKeptWhenReplaced(t *testing.T) {
	s := leftSlot(t, 0, 0)
	storeEdit(t, s, "w", func([]byte) []byte { return []byte(strings.Repeat("large ", 2000)) })
	before, small := storeContents(t, s), persist.WithLimits(archive.Limits{Bytes: 5000})
	wantSlotError(t, persist.Save(t.Context(), newChurn().World, s, "w", small), persist.ErrLimit, "Replace()")
	noError(t, persist.Save(t.Context(), newChurn().World, s, "w", small, persist.Replace()))
	wantEvidenceKept(t, s, before)
}
