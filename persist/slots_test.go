package persist_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// playSlot plays the slot "w" on by ten ticks for each fold, with a chunk for every five, then by tail ticks
// that stay in the log. It returns the slot, still open.
func playSlot(t *testing.T, s store.Store, folds, tail int, opts ...persist.Option) (churn, *persist.Slot) {
	t.Helper()
	c := newChurn()
	label := persist.Label(func() string { return fmt.Sprint("day ", c.Tick()) })
	slot, err := persist.Open(t.Context(), c.World, s, "w", append(opts, persist.EveryTick(), label, persist.Tune(slot.Tuning{ChunkWait: time.Hour}))...)
	noError(t, err)
	t.Cleanup(func() { persist.Abandon(slot) })
	noError(t, slot.Flush(t.Context()))
	for i := 1; i <= 2*folds+tail/5; i++ {
		c.run(5)
		noError(t, slot.Flush(t.Context()))
		if i%2 == 0 && i <= 2*folds {
			noError(t, slot.Save(t.Context()))
		}
	}
	return c, slot
}

// leftSlot is playSlot by a process that then ends without closing.
func leftSlot(t *testing.T, folds, tail int, opts ...persist.Option) *mem.Store {
	t.Helper()
	s := mem.New()
	_, slot := playSlot(t, s, folds, tail, opts...)
	persist.Abandon(slot)
	return s
}

func storeContents(t *testing.T, s store.Store) map[string]string {
	t.Helper()
	infos, err := s.List(t.Context(), "")
	noError(t, err)
	contents := map[string]string{}
	for _, info := range infos {
		data, _, err := s.Get(t.Context(), info.Name)
		noError(t, err)
		contents[info.Name] = string(data)
	}
	return contents
}

// storeNames returns the sorted names that contain part.
func storeNames(t *testing.T, s store.Store, part string) []string {
	t.Helper()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(storeContents(t, s))), func(name string) bool { return !strings.Contains(name, part) })
}

// chunkNames leaves out the floors.
func chunkNames(t *testing.T, s store.Store) []string {
	t.Helper()
	return slices.DeleteFunc(storeNames(t, s, ".wal."), func(name string) bool { return strings.HasSuffix(name, ".000000000000") })
}

func storeEdit(t *testing.T, s store.Store, name string, edit func([]byte) []byte) {
	t.Helper()
	data, _, _ := s.Get(t.Context(), name)
	_, err := s.Put(t.Context(), name, edit(data), store.Always())
	noError(t, err)
}

func flipLate(data []byte) []byte {
	data[len(data)-12] ^= 1
	return data
}

func wantSlotError(t *testing.T, err, kind error, parts ...string) {
	t.Helper()
	if !errors.Is(err, kind) || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(err.Error(), part) }) {
		t.Fatalf("got %v\nwant %q with %q", err, kind, parts)
	}
}

// wantHistory checks the first and last tick of each generation, newest first, and that every moment
// loads as the uninterrupted game.
func wantHistory(t *testing.T, s store.Store, want string, opts ...persist.Option) {
	t.Helper()
	moments, err := persist.History(t.Context(), s, "w", opts...)
	noError(t, err)
	var spans []string
	first := 0
	for i, m := range moments {
		wantChurnAt(t, s, int(m.Tick), append(opts, persist.At(m))...)
		if i+1 == len(moments) || moments[i+1].Generation != m.Generation {
			spans = slices.Insert(spans, 0, fmt.Sprintf("%d-%d", moments[first].Tick, m.Tick))
			if int(m.Tick-moments[first].Tick) != i-first {
				t.Fatalf("%s has %d moments", spans[0], i-first+1)
			}
			first = i + 1
		}
	}
	if got := strings.Join(spans, " "); got != want {
		t.Fatalf("the history is %s, want %s", got, want)
	}
}

func TestListDescribesSlotsWithoutLoadingThem(t *testing.T) {
	s, start := mem.New(), time.Now().Truncate(time.Millisecond)
	playSlot(t, s, 2, 10, persist.Game("churn", 4))
	size := len(strings.Join(slices.Collect(maps.Values(storeContents(t, s))), ""))
	for _, name := range []string{"bad table", "cut", "deleted", "dir/one"} {
		noError(t, persist.Save(t.Context(), newChurn().run(7).World, s, name))
	}
	noError(t, persist.Delete(t.Context(), s, "deleted"))
	storeEdit(t, s, "bad table", flipLate)
	storeEdit(t, s, "cut", func(data []byte) []byte { return data[:len(data)-1] })
	storeEdit(t, s, "w.sync", func([]byte) []byte { return []byte("x") })
	list, err := persist.List(t.Context(), s, "")
	noError(t, err)
	var got []string
	for _, sum := range list {
		got = append(got, fmt.Sprintf("%s|%s|%d|%d|%s|%v", sum.Name, sum.Game, sum.Version, sum.Tick, sum.Label, errors.Is(sum.Err, persist.ErrCorrupt)))
	}
	if want := []string{"bad table||0|7||false", "cut||0|7||true", "dir/one||0|7||false", "w|churn|4|30|day 30|false"}; !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	if w := list[3]; w.Size != int64(size) || w.Time.Before(start) {
		t.Errorf("got %d bytes at %v, want %d after %v", w.Size, w.Time, size, start)
	}
	if list, _ = persist.List(t.Context(), s, "dir/"); len(list) != 1 {
		t.Errorf("under dir/: %v", list)
	}
}

func TestHistoryIsBounded(t *testing.T) {
	wantHistory(t, leftSlot(t, 6, 5), "0-65")
	wantHistory(t, leftSlot(t, 6, 5, persist.KeepHistory(3)), "30-65")
	wantHistory(t, leftSlot(t, 6, 5, persist.KeepHistory(1)), "50-65")
	wantHistory(t, leftSlot(t, 6, 5, persist.KeepHistory(0)), "60-65")
	s := mem.New()
	for tick := range 30 {
		noError(t, persist.Save(t.Context(), newChurn().run(tick).World, s, "w"))
	}
	wantHistory(t, s, "29-29 28-28 27-27 26-26")
}

func TestOpeningAtAnEarlierTickKeepsWhatCameAfter(t *testing.T) {
	s := leftSlot(t, 2, 5)
	c, slot := playSlot(t, s, 0, 5, persist.AtTick(13))
	noError(t, slot.Load(t.Context()))
	if c.Tick() != 18 {
		t.Fatalf("loaded tick %d", c.Tick())
	}
	noError(t, slot.Close(t.Context()))
	wantHistory(t, s, "13-18 0-25")
	wantChurnAt(t, s, 12, persist.AtTick(12))
	_, err := persist.Open(t.Context(), newChurn().World, leftSlot(t, 2, 5, persist.KeepHistory(0)), "w", persist.AtTick(12))
	wantSlotError(t, err, persist.ErrNotFound, "starts at tick 20")
	_, err = persist.Open(t.Context(), newChurn().World, s, "w", persist.At(persist.Moment{Tick: 14}))
	wantSlotError(t, err, persist.ErrNotFound, "persist.History")
}

func TestCopyHasTheHistoryAndItsOwnFuture(t *testing.T) {
	for _, opts := range [][]persist.Option{nil, {persist.WithLog(mem.New())}} {
		s := mem.New()
		c, slot := playSlot(t, s, 1, 5, opts...)
		noError(t, persist.Copy(t.Context(), s, "w", "backup", opts...))
		c.run(4)
		wantSlotError(t, persist.Delete(t.Context(), s, "w", opts...), persist.ErrLocked)
		noError(t, slot.Close(t.Context()))
		wantSlotError(t, persist.Copy(t.Context(), s, "backup", "w", opts...), persist.ErrExists, "Replace()")
		noError(t, persist.Copy(t.Context(), s, "backup", "w", append(opts, persist.Replace())...))
		wantHistory(t, s, "0-15 0-19", opts...)

		noError(t, persist.Delete(t.Context(), s, "w", opts...))
		wantSlotError(t, persist.Copy(t.Context(), s, "w", "other", opts...), persist.ErrNotFound)
		noError(t, persist.Copy(t.Context(), s, "backup", "w", opts...))
		noError(t, persist.Delete(t.Context(), s, "backup", opts...))
		wantHistory(t, s, "0-15", opts...)
		if left := storeNames(t, s, "backup"); len(left) > 0 {
			t.Fatalf("%q remain", left)
		}
	}
}

func TestExportOfAnOpenSlotImportsAnywhere(t *testing.T) {
	for _, opts := range [][]persist.Option{nil, {persist.WithLog(mem.New())}} {
		s := mem.New()
		playSlot(t, s, 2, 5, opts...)
		file, err := persist.Export(t.Context(), s, "w", opts...)
		noError(t, err)
		text, err := persist.ExportText(t.Context(), s, "w", opts...)
		noError(t, err)
		wrapped := "Here is my save:\r\n"
		for line := range slices.Chunk([]byte(text), 7) {
			wrapped += "> \u00a0" + string(line) + "\r\n"
		}
		for _, data := range [][]byte{file, []byte(text), []byte(wrapped + "Thanks!")} {
			to := mem.New()
			noError(t, persist.Import(t.Context(), newChurn().World, to, "w", data))
			wantHistory(t, to, "0-25")
		}
		to := leftSlot(t, 0, 5)
		noError(t, persist.Import(t.Context(), newChurn().World, to, "w", file))
		wantHistory(t, to, "0-25 0-5")
		_, slot := playSlot(t, to, 1, 0)
		noError(t, slot.Close(t.Context()))
		wantHistory(t, to, "0-35 0-5")
	}
}

func TestRefusedImportLeavesTheSlotAlone(t *testing.T) {
	other := leftSlot(t, 1, 5, persist.Game("chess", 1))
	file, err := persist.Export(t.Context(), other, "w")
	noError(t, err)
	text, err := persist.ExportText(t.Context(), other, "w")
	noError(t, err)
	plain := []byte(storeContents(t, other)["w"])
	s := leftSlot(t, 1, 5, persist.Game("churn", 1))
	before := storeContents(t, s)
	refused := func(data []byte, game persist.Option, kind error, part string) {
		t.Helper()
		wantSlotError(t, persist.Import(t.Context(), newChurn().World, s, "w", data, game), kind, part)
		if !maps.Equal(before, storeContents(t, s)) {
			t.Fatal("the slot changed")
		}
	}
	ours := persist.Game("churn", 1)
	for _, data := range [][]byte{file, []byte(text), plain} {
		refused(data, ours, persist.ErrWrongGame, "wrong game")
		refused(data, persist.Game("chess", 0), persist.ErrTooNew, "too new")
		refused(data, persist.Game("chess", 1), persist.ErrWrongGame, "Replace()")
		refused(data[:len(data)/2], ours, persist.ErrCorrupt, "cut short")
	}
	refused([]byte(text[20:]), ours, persist.ErrCorrupt, "start is missing")
	refused([]byte(text[:5]), ours, persist.ErrCorrupt, "cut short")
	refused([]byte(text[:99]+"é"+text[100:]), ours, persist.ErrCorrupt, "damaged")
	refused(flipLate(bytes.Clone(file)), ours, persist.ErrCorrupt, "checksum")
	refused(nil, ours, persist.ErrCorrupt, "empty")
	refused([]byte("hello"), ours, persist.ErrCorrupt, "not a Cairn save")

	noError(t, persist.Import(t.Context(), newChurn().World, s, "w", plain, persist.Replace(), persist.Game("chess", 1)))
	wantHistory(t, s, "10-10 0-15")
}

func TestExportWorksWhenLoadingFails(t *testing.T) {
	s := leftSlot(t, 1, 10)
	storeEdit(t, s, chunkNames(t, s)[3], flipLate)
	file, err := persist.Export(t.Context(), s, "w")
	noError(t, err)
	to := mem.New()
	wantSlotError(t, persist.Import(t.Context(), newChurn().World, to, "w", file), persist.ErrCorrupt, "Salvage() would resume at tick 15, losing 5 ticks")
	noError(t, persist.Import(t.Context(), newChurn().World, to, "w", file, persist.Salvage()))
	wantChurnAt(t, to, 15)
}
