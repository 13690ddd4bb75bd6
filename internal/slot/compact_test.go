package slot_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

func span(first, last uint64) slot.Blob {
	if first == last {
		return slot.Blob{Slot: "w", Chunk: true, Seq: last}
	}
	return slot.Blob{Slot: "w", Chunk: true, Seq: last, Before: last - first, Revision: 1}
}

func spans(blobs []slot.Blob) string {
	var texts []string
	for _, b := range blobs {
		if b.Chunk {
			texts = append(texts, fmt.Sprintf("%d-%d", b.First(), b.Seq))
		}
	}
	return strings.Join(texts, " ")
}

func TestNameOfACompactedChunkHoldsItsRun(t *testing.T) {
	b := span(41, 123)
	b.Lineage = 0xabc
	const name = "w.wal.0000000000000abc.1000000820000000123"
	if parsed, ok := slot.ParseBlob(name); b.Name() != name || !ok || parsed != b {
		t.Errorf("%s, and back %+v", b.Name(), parsed)
	}
}

func TestRouteTakesLongChunksUnlessTheyLeadNowhere(t *testing.T) {
	for want, chunks := range map[string][]slot.Blob{
		"1-3 4-4":     {span(1, 1), span(2, 2), span(3, 3), span(1, 3), span(4, 4)},
		"1-2 3-6 7-7": {span(1, 2), span(1, 4), span(3, 6), span(7, 7)},
		"1-1":         {span(1, 1), span(3, 3)},
		"":            {span(0, 2), span(2, 2)},
	} {
		if got := spans(slot.Route(chunks, 0, math.MaxUint64)); got != want {
			t.Errorf("through %s: got %s, want %s", spans(chunks), got, want)
		}
	}
}

// compact opens the slot with room for few blobs, and waits for the first pass.
func (r *rig) compact() {
	r.t.Helper()
	st, err := r.Recover(r.t.Context())
	ok(r.t, err)
	w := r.NewWriter(st, slot.WriterConfig{Tuning: slot.Tuning{MaxBlobs: 4, Backoff: time.Microsecond}})
	ok(r.t, errors.Join(slot.Tidy(r.t.Context(), w), w.Stop(context.Background())))
}

// withChunks returns a slot whose log has a chunk for each of some ticks.
func withChunks(t *testing.T, ticks int) *rig {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	for range ticks {
		ok(t, s.chunk(1))
	}
	ok(t, s.Stop(t.Context()))
	r.forget()
	return r
}

func TestCompactionPutsThenRaisesTheFloorThenDeletesAndLeavesTheNewest(t *testing.T) {
	r := withChunks(t, 4)
	r.compact()
	writes := r.forget()
	if want := []string{"put w.wal0", "delete w.wal1", "delete w.wal2", "delete w.wal3"}; !strings.HasSuffix(writes[0], ".1000000020000000003") || !slices.Equal(writes[1:], want) {
		t.Fatalf("wrote %q", writes)
	}
	if got := spans(r.holds(t, 4).Blobs); got != "1-3 4-4" {
		t.Error(got)
	}
}

func TestInputsStayWhileTheirOutputReadsBackWrong(t *testing.T) {
	r := withChunks(t, 4)
	r.once("put", ".100", func(c storehook.Call) error {
		_, err := r.base.Put(c.Ctx, c.Name, []byte("\x89CHUNK\r\n and then noise"), store.Always())
		r.holds(t, 4)
		return err
	})
	r.compact()
	r.compact()
	if got := spans(r.holds(t, 4).Blobs); got != "1-3 4-4" {
		t.Error(got)
	}
}

// slowListing shows only the blobs that were there both before and after something else happened.
type slowListing struct {
	store.Store
	meanwhile *func()
}

func (s slowListing) List(ctx context.Context, prefix string) ([]store.Info, error) {
	before, _ := s.Store.List(ctx, prefix)
	if f := *s.meanwhile; f != nil {
		*s.meanwhile = nil
		f()
	}
	after, err := s.Store.List(ctx, prefix)
	return slices.DeleteFunc(after, func(info store.Info) bool { return !slices.Contains(before, info) }), err
}

func TestReaderStartsOverWhenItsListingMissesInputsAndOutput(t *testing.T) {
	for _, whole := range []bool{false, true} {
		r := withChunks(t, 4)
		reader := &slot.Slot{Name: "w", Store: slowListing{r.base, new(func() {
			s := r.open(false)
			ok(t, errors.Join(s.chunk(1), s.Stop(t.Context())))
			r.compact()
		})}}
		if whole {
			h, err := history.Read(t.Context(), reader, history.Options{})
			if ok(t, err); len(h.Timelines[0].Moments) != 6 || h.Damage != nil {
				t.Errorf("got %+v", h.Timelines[0].Moments)
			}
			continue
		}
		st, err := reader.Recover(t.Context())
		ok(t, err)
		wantDiary(t, st.Archive, 5)
	}
}

func TestOverlappingOutputsAreJoinedBeforeAnythingIsDeleted(t *testing.T) {
	r := withChunks(t, 12)
	stalled := newRig(t, mem.New(), true, 3)
	for _, info := range list(t, r.base) {
		data, _, _ := r.base.Get(t.Context(), info.Name)
		_, err := stalled.base.Put(t.Context(), info.Name, data, store.Always())
		ok(t, err)
	}
	ok(t, errors.Join(slot.Pack(t.Context(), r.Slot, 1, 7), slot.Pack(t.Context(), stalled.Slot, 5, 10)))
	for _, b := range stalled.holds(t, 12).Blobs {
		data, _, _ := stalled.base.Get(t.Context(), b.Name())
		_, err := r.base.Put(t.Context(), b.Name(), data, store.Always())
		ok(t, err)
	}
	r.forget()
	r.compact()
	if writes := r.forget(); !strings.HasSuffix(writes[0], ".1000000090000000010") {
		t.Errorf("wrote %q", writes)
	}
	if got := spans(r.holds(t, 12).Blobs); got != "1-10 11-11 12-12" {
		t.Error(got)
	}
}

func list(t *testing.T, s store.Store) []store.Info {
	infos, err := s.List(t.Context(), "")
	ok(t, err)
	return infos
}

func TestTimelineFindsItsMomentsAfterACompactionAndAFold(t *testing.T) {
	r := withChunks(t, 12)
	h, err := history.Read(t.Context(), r.Slot, history.Options{})
	ok(t, err)
	r.compact()
	s := r.open(false)
	ok(t, s.fold())
	for _, tick := range []int{7, 8, 2, 12, 0} {
		a, err := h.Timelines[0].At(t.Context(), tick)
		ok(t, err)
		wantDiary(t, a, tick)
	}
	r.Keep = slot.KeepCount(0)
	ok(t, errors.Join(s.Stop(t.Context()), r.open(false).fold()))
	_, err = h.Timelines[0].At(t.Context(), 5)
	is(t, err, history.ErrGone)
}

func TestHistoryReadsNoCheckpointThatChunksLeadTo(t *testing.T) {
	r := newRig(t, mem.New(), true, 9)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.fold(), s.fold(), s.chunk(1)))
	var read []string
	reader := &slot.Slot{Name: "w", Store: storehook.Wrap(r.base, false, func(c storehook.Call) error {
		if c.Op == "get" {
			read = append(read, lineage.ReplaceAllString(c.Name, ""))
		}
		return c.Run(c.Ctx)
	})}
	wantRead := func(want string) {
		t.Helper()
		if got := strings.Join(read, " "); got != want {
			t.Errorf("read %s, want %s", got, want)
		}
		read = nil
	}
	h, err := history.Read(t.Context(), reader, history.Options{})
	ok(t, err)
	wantRead("w w.ckpt0 w.wal1 w.wal2 w.wal3 w.wal4")
	st, err := history.RestoreKnown(t.Context(), reader, h.Timelines[0].Lineage, h.Timelines[0].Moments[2])
	ok(t, err)
	wantDiary(t, st.Archive, 2)
	wantRead("w w.ckpt2")
	ok(t, s.chunk(1))
	_, err = history.Read(t.Context(), reader, history.Options{Earlier: h})
	ok(t, err)
	wantRead("w.wal5")
}

// The patch is well formed and leads to a valid world, but not to the one that was captured.
func TestWrongPatchIsAnErrorAndNeverAWrongWorld(t *testing.T) {
	r := newRig(t, mem.New(), true, 3)
	s := r.open(false)
	ok(t, s.chunk(2))
	wrong, _ := patch.NewShadow(diaryAt(2)).Diff(nil, diaryAt(4), patch.Options{})
	s.tick = 3
	s.Append(chunk.Commit{Stamp: s.stamp(), Patch: wrong, Digest: patch.Digest(diaryAt(3), nil), Checked: true}, false)
	ok(t, s.Flush(t.Context()))
	_, err := r.Recover(t.Context())
	is(t, err, fault.ErrCorrupt)
	h, err := history.Read(t.Context(), r.Slot, history.Options{})
	ok(t, err)
	_, err = h.Timelines[0].At(t.Context(), 3)
	is(t, err, fault.ErrCorrupt)
	r.forget()
	is(t, slot.Thin(t.Context(), r.Slot, 3), fault.ErrCorrupt)
	is(t, s.Fold(t.Context()), fault.ErrCorrupt)
	r.wrote("put w.ckpt0")
	st, _, err := salvage(t, r.Slot)
	ok(t, err)
	wantDiary(t, st.Archive, 2)
}

func TestDamagedFloorHarmsNoSaveAndIsReplacedByAFold(t *testing.T) {
	r := withChunks(t, 4)
	r.compact()
	floor := slot.Blob{Slot: "w", Chunk: true, Lineage: r.holds(t, 4).Folded.Lineage}.Name()
	_, err := r.base.Put(t.Context(), floor, []byte("noise"), store.Always())
	ok(t, err)
	s := r.open(false)
	ok(t, s.fold())
	r.holds(t, 5)
	if data, _, _ := r.base.Get(t.Context(), floor); !strings.HasPrefix(string(data), "\x89FLOOR") {
		t.Errorf("the floor is %q", data)
	}
}

func TestDamageToAnyByteOfACompactedChunkIsFound(t *testing.T) {
	r := withChunks(t, 4)
	r.compact()
	name := r.holds(t, 4).Blobs[0].Name()
	sound, _, _ := r.base.Get(t.Context(), name)
	for i := range sound {
		data := slices.Clone(sound)
		data[i] ^= 1 << (i % 8)
		_, err := r.base.Put(t.Context(), name, data, store.Always())
		ok(t, err)
		st, loss, err := salvage(t, r.Slot)
		if ok(t, err); st.Archive.Tick != 0 || loss.Ticks != 4 || len(loss.Damage) != 1 || loss.Damage[0].Name != name {
			t.Fatalf("byte %d: %+v", i, loss)
		}
	}
}

// A blob that vanishes makes a timeline list the slot again, and so forget which moment each checkpoint holds.
func TestSalvageOfASlotThatChangesMeanwhileDoesNotPanic(t *testing.T) {
	for step, reached := 0, true; reached; step++ {
		r := newRig(t, mem.New(), true, 3)
		s := r.open(false)
		ok(t, errors.Join(s.fold(), s.chunk(1), s.Stop(t.Context())))
		earlier := slot.Blob{Slot: "w", Lineage: r.holds(t, 2).Folded.Lineage}.Name()
		spoil := func(name string) {
			_, err := r.base.Put(t.Context(), name, []byte("noise"), store.Always())
			ok(t, err)
		}
		spoil("w")
		gets := 0
		reached = false
		r.trap = func(c storehook.Call) (bool, error) {
			if c.Op == "get" {
				gets++
			}
			if gets <= step {
				return false, nil
			}
			reached = true
			spoil(earlier)
			return true, store.ErrNotFound
		}
		st, _, err := history.Salvage(t.Context(), r.Slot, fault.ErrCorrupt)
		if err == nil {
			wantDiary(t, st.Archive, 2)
		} else if !reached || !errors.Is(err, fault.ErrCorrupt) {
			t.Errorf("step %d: %v", step, err)
		}
	}
}

func TestFoldWhoseChunkAnotherWriterCompactedIsFencedAndNotBroken(t *testing.T) {
	base := mem.New()
	r, other := newRig(t, base, true, 3), newRig(t, base, true, 3) // Neither keeps the other out.
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(1)))
	o := other.open(false)
	ok(t, errors.Join(o.chunk(1), o.chunk(1), o.Stop(t.Context())))
	other.compact()
	is(t, s.Fold(t.Context()), fault.ErrFenced)
	if got := spans(other.holds(t, 4).Blobs); got != "1-3 4-4" || s.Status().Broken {
		t.Errorf("the log is %s, and the writer's status %+v", got, s.Status())
	}
}
