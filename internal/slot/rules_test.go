package slot_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/internal/slot/export"
	"github.com/cairn-ecs/cairn/internal/slot/history"
	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/internal/test/storehook"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var diarySchema, _ = archive.NewSchema("Diary", archive.Resource, 0, "string")

// diaryAt is a world with a letter and a prefab key for each tick.
func diaryAt(tick int) *archive.Archive {
	c := archive.Column{Schema: diarySchema}
	c.Append(wire.AppendText(nil, strings.Repeat("x", tick)))
	a := &archive.Archive{Tick: uint64(tick), Schemas: []*archive.Schema{diarySchema}}
	a.Tables = []*archive.Table{{Role: archive.Resource, IDs: []archive.ID{0}, Columns: []archive.Column{c}}}
	for i := range tick {
		a.Prefabs = append(a.Prefabs, fmt.Sprint(i))
	}
	return a
}

func ok(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func wantDiary(t *testing.T, a *archive.Archive, tick int) {
	t.Helper()
	if a.Digest(archive.Env{}) != diaryAt(tick).Digest(archive.Env{}) {
		t.Fatalf("the world at tick %d is not that of tick %d", a.Tick, tick)
	}
}

// A rig is a slot whose store notes its writes, and can be made to misbehave.
type rig struct {
	*slot.Slot
	t    testing.TB
	base *mem.Store

	mu      sync.Mutex
	writes  []string
	trap    func(storehook.Call) (sprung bool, err error)
	lasting bool // the trap stays when it has sprung
}

func newRig(t testing.TB, base *mem.Store, locks bool, checkpoints int) *rig {
	r := &rig{t: t, base: base}
	r.Slot = &slot.Slot{Name: "w", Keep: slot.KeepCount(checkpoints), Store: storehook.Wrap(base, locks, r.call)}
	return r
}

var lineage = regexp.MustCompile(`\.[0-9a-f]{16}\.0{11}`)

func (r *rig) call(c storehook.Call) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c.Op == "put" || c.Op == "delete" {
		r.writes = append(r.writes, c.Op+" "+lineage.ReplaceAllString(c.Name, ""))
	}
	if r.trap != nil {
		if sprung, err := r.trap(c); sprung {
			if !r.lasting {
				r.trap = nil
			}
			return err
		}
	}
	return c.Run(c.Ctx)
}

// once puts f in place of the next call of a kind on a name that contains part.
func (r *rig) once(op, part string, f func(storehook.Call) error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.trap = func(c storehook.Call) (bool, error) {
		if c.Op != op || !strings.Contains(c.Name, part) {
			return false, nil
		}
		return true, f(c)
	}
}

// wrote checks the writes since it was last called.
func (r *rig) wrote(want ...string) {
	r.t.Helper()
	if got := r.forget(); !slices.Equal(got, want) {
		r.t.Fatalf("wrote %q\nwant %q", got, want)
	}
}

func (r *rig) forget() (writes []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	writes, r.writes = r.writes, nil
	return writes
}

func (r *rig) holds(t *testing.T, tick int) *slot.State {
	t.Helper()
	st, err := (&slot.Slot{Store: r.base, Name: "w"}).Recover(t.Context())
	ok(t, err)
	wantDiary(t, st.Archive, tick)
	return st
}

// A scribe writes the diary.
type scribe struct {
	*slot.Writer
	ctx    context.Context
	shadow *patch.Shadow
	tick   int
}

func (r *rig) open(manual bool) *scribe {
	ctx := r.t.Context()
	st, err := r.Recover(ctx)
	if ok(r.t, err); !manual {
		st, err = r.Claim(ctx, st)
		ok(r.t, err)
	}
	s := &scribe{Writer: r.NewWriter(st, slot.WriterConfig{Manual: manual, Tuning: slot.Tuning{ChunkWait: time.Hour, Backoff: time.Microsecond}}), ctx: ctx}
	r.t.Cleanup(func() { _ = s.Stop(context.Background()) })
	if st.Fresh() {
		s.Restart(diaryAt(0), slot.Stamp{}, false)
		ok(r.t, s.Flush(ctx))
	} else {
		s.tick = int(st.Archive.Tick)
	}
	s.shadow = patch.NewShadow(diaryAt(s.tick))
	return s
}

// chunk writes a chunk of some ticks.
func (s *scribe) chunk(ticks int) error {
	for range ticks {
		s.tick++
		p, result := s.shadow.Diff(nil, diaryAt(s.tick), patch.Options{})
		s.Append(chunk.Commit{Stamp: s.stamp(), Patch: p, Cost: result.Cost, Digest: s.shadow.Digest(nil), Checked: true}, false)
	}
	return s.Flush(s.ctx)
}

// stamp lets each tick take a second.
func (s *scribe) stamp() slot.Stamp {
	return slot.Stamp{Tick: uint64(s.tick), Time: int64(s.tick), Played: 1000 * int64(s.tick), Number: uint64(s.tick)}
}

// salvage is what loading does with persist.Salvage.
func salvage(t *testing.T, s *slot.Slot) (*slot.State, *history.Loss, error) {
	st, cause := s.Recover(t.Context())
	if !slot.Salvageable(cause) {
		return st, nil, cause
	}
	return history.Salvage(t.Context(), s, cause)
}

func (s *scribe) fold() error { return errors.Join(s.chunk(1), s.Fold(s.ctx)) }

func TestFoldKeepsThenReplacesThenPrunesOldestFirst(t *testing.T) {
	r := newRig(t, mem.New(), true, 1)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.fold()))
	r.wrote("put w", "put w.wal1", "put w.wal2", "put w.ckpt0", "put w.wal0", "put w")
	ok(t, s.fold())
	r.wrote("put w.wal3", "put w.ckpt2", "put w.wal0", "put w", "delete w.ckpt0", "delete w.wal1", "delete w.wal2")
	r.holds(t, 3)
}

func TestFoldOfDamagedInputsWritesNothing(t *testing.T) {
	r := newRig(t, mem.New(), true, 0)
	s := r.open(false)
	ok(t, s.chunk(1))
	_, err := r.base.Put(t.Context(), r.holds(t, 1).Blobs[0].Name(), []byte("\x89CHUNK"), store.Always())
	ok(t, err)
	r.forget()
	is(t, s.Fold(t.Context()), fault.ErrCorrupt)
	if r.wrote(); !s.Status().Broken {
		t.Error("the writer does not ask for a new lineage")
	}
}

func TestReaderStartsOverWhenAFoldPrunesUnderIt(t *testing.T) {
	for _, call := range [][2]string{{"list", "w"}, {"get", ".wal."}} {
		for _, gather := range []bool{false, true} {
			base := mem.New()
			s, reader := newRig(t, base, true, 0).open(false), newRig(t, base, true, 0)
			ok(t, s.chunk(1))
			reader.once(call[0], call[1], func(c storehook.Call) error { return errors.Join(s.fold(), c.Run(c.Ctx)) })
			from := reader.Slot
			if gather {
				b, err := export.Gather(t.Context(), reader.Slot)
				ok(t, err)
				from, err = export.Mount(t.Context(), b, slot.Formats{})
				ok(t, err)
			}
			st, err := from.Recover(t.Context())
			ok(t, err)
			wantDiary(t, st.Archive, 2)
			reader.wrote()
		}
	}
}

// patchy lists as a folder can while files are added to it.
type patchy struct {
	store.Store
	missed string
}

func (p patchy) List(ctx context.Context, prefix string) ([]store.Info, error) {
	infos, err := p.Store.List(ctx, prefix)
	return slices.DeleteFunc(infos, func(info store.Info) bool { return strings.HasSuffix(info.Name, p.missed) }), err
}

func TestChunkThatAListingMissedIsNoGap(t *testing.T) {
	r := newRig(t, mem.New(), true, 0)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(1), s.chunk(1)))
	for _, missed := range []string{"01", "02"} {
		st, err := (&slot.Slot{Store: patchy{r.base, missed}, Name: "w"}).Recover(t.Context())
		ok(t, err)
		wantDiary(t, st.Archive, 3)
	}
}

func TestReplacementStartsALineageAndKeepsTheOld(t *testing.T) {
	r := newRig(t, mem.New(), true, 1)
	ok(t, r.open(false).chunk(2))
	for tick := 10; tick < 30; tick++ {
		old, err := r.Read(t.Context())
		ok(t, err)
		_, err = r.Replace(t.Context(), old, diaryAt(tick), map[int]slot.Keeping{10: slot.Pinned}[tick])
		ok(t, err)
		_, err = r.Replace(t.Context(), old, diaryAt(99), slot.Turnover)
		is(t, err, fault.ErrFenced)
	}
	h, err := history.Read(t.Context(), r.Slot, history.Options{Thorough: true})
	ok(t, err)
	var got []string
	for _, line := range h.Timelines {
		got = append(got, fmt.Sprint(line.Moments[len(line.Moments)-1].Tick, line.Current, line.Pinned))
	}
	if want := []string{"29 true false", "28 false false", "2 false true"}; !slices.Equal(got, want) || h.Damage != nil {
		t.Fatalf("got %q and %v, want %q", got, h.Damage, want)
	}
}

func TestWithoutLocksAWriterClaimsAndFoldsBeforeItsFirstChunk(t *testing.T) {
	base := mem.New()
	first := newRig(t, base, false, 9).open(false)
	ok(t, first.chunk(1))
	r := newRig(t, base, false, 9)
	ok(t, r.open(false).chunk(2))
	if got := r.forget(); !strings.HasPrefix(strings.Join(got, ", "), "put w.wal2, put w.ckpt0, put w.wal0, put w, put w.wal3") {
		t.Fatalf("wrote %q", got) // the fold that Open asked for may follow
	}
	is(t, first.chunk(1), fault.ErrFenced)
	r.holds(t, 3)
}

func TestChunkUnderAPrunedNumberIsNotAcknowledged(t *testing.T) {
	base := mem.New()
	r := newRig(t, base, false, 0)
	stalled := r.open(false)
	r.once("put", ".wal.", func(c storehook.Call) error {
		s := newRig(t, base, false, 0).open(false)
		ok(t, errors.Join(s.fold(), s.fold(), c.Run(c.Ctx)))
		return nil
	})
	is(t, stalled.chunk(7), fault.ErrFenced)
	if r.holds(t, 2); stalled.Status().Durable.Tick != 0 {
		t.Error("the chunk counts as durable")
	}
}

func TestManualWriterDoesNotReplaceWhatAnotherAcknowledged(t *testing.T) {
	base := mem.New()
	logging, r := newRig(t, base, false, 0).open(false), newRig(t, base, false, 0)
	manual := r.open(true)
	r.wrote()
	r.once("put", ".ckpt.", func(c storehook.Call) error {
		if err := logging.chunk(1); !errors.Is(err, fault.ErrFenced) {
			t.Errorf("the other writer got %v", err)
		}
		return c.Run(c.Ctx)
	})
	manual.Restart(diaryAt(5), slot.Stamp{Tick: 5}, false)
	ok(t, manual.Flush(t.Context()))
	r.holds(t, 5)
}

func TestPutThatLandedAndFailedIsSentAgain(t *testing.T) {
	r := newRig(t, mem.New(), true, 9)
	s := r.open(false)
	landed := func(c storehook.Call) error { return errors.Join(c.Run(c.Ctx), store.ErrUnavailable) }
	r.forget()
	r.once("put", ".wal.", landed)
	ok(t, s.chunk(1))
	r.wrote("put w.wal1", "put w.wal1", "put w.wal1") // the second meets the first; the third is for the sync
	r.holds(t, 1)
}

func TestOnlyAnEmptyOrDeletedSlotIsFresh(t *testing.T) {
	r := newRig(t, mem.New(), true, 0)
	s := r.open(false)
	ok(t, errors.Join(s.chunk(1), s.chunk(1)))
	ok(t, r.base.Delete(t.Context(), r.holds(t, 2).Blobs[0].Name()))
	for range 2 {
		st, err := r.Recover(t.Context())
		if is(t, err, fault.ErrCorrupt); st.Fresh() {
			t.Fatal("a damaged slot is fresh")
		}
		ok(t, r.base.Delete(t.Context(), "w"))
	}
	r.forget()
	r.once("delete", ".wal.", func(storehook.Call) error { return store.ErrUnavailable })
	is(t, r.Delete(t.Context()), store.ErrUnavailable)
	r.wrote("delete w.sync", "delete w.sync.copy", "put w", "delete w.wal2")
	_, err := r.Summary(t.Context())
	is(t, err, slot.ErrAbsent)
	r.open(false)
	r.wrote("delete w.wal2", "put w")
	ok(t, r.Delete(t.Context()))
	if left, _ := r.base.List(t.Context(), ""); len(left) > 0 {
		t.Errorf("%v remain", left)
	}
}

func TestReadingWritesNothing(t *testing.T) {
	r := newRig(t, mem.New(), false, 3)
	s := r.open(false)
	ok(t, errors.Join(s.fold(), s.chunk(1), r.base.Delete(t.Context(), "w")))
	r.forget()
	st, _, err := salvage(t, r.Slot)
	ok(t, err)
	wantDiary(t, st.Archive, 2)
	_, err = r.Summary(t.Context())
	is(t, err, fault.ErrCorrupt)
	r.wrote()
}

func TestTimelineGivesEveryCommitInAnyOrder(t *testing.T) {
	r := newRig(t, mem.New(), false, 9)
	for range 3 {
		s := r.open(false)
		ok(t, errors.Join(s.chunk(3), s.fold(), s.chunk(2)))
	}
	h, err := history.Read(t.Context(), r.Slot, history.Options{Thorough: true})
	ok(t, err)
	line := h.Timelines[0]
	if len(line.Moments) != 19 || line.Find(99) != 18 || h.Damage != nil {
		t.Fatalf("%d moments, and %v", len(line.Moments), h.Damage)
	}
	for _, stride := range []int{1, 18, 7} {
		for i := range 19 {
			tick := i * stride % 19
			a, err := line.At(t.Context(), line.Find(uint64(tick)))
			ok(t, err)
			if wantDiary(t, a, tick); a.Envelope.Time != int64(tick) {
				t.Fatalf("tick %d has the time %d", tick, a.Envelope.Time)
			}
		}
	}
}

func TestChunkNeverMeetsAForkOfItsCheckpoint(t *testing.T) {
	r, fork := newRig(t, mem.New(), true, 9), newRig(t, mem.New(), true, 9)
	s := r.open(false)
	b, err := export.Gather(t.Context(), r.Slot)
	ok(t, err)
	ok(t, fork.Unpack(t.Context(), b))
	f := fork.open(false)
	ok(t, errors.Join(s.fold(), s.chunk(1), f.chunk(5), f.Fold(t.Context())))
	data, _, _ := fork.base.Get(t.Context(), "w")
	_, err = r.base.Put(t.Context(), "w", data, store.Always())
	ok(t, err)
	_, err = r.Recover(t.Context())
	is(t, err, fault.ErrDiverged)
	h, err := history.Read(t.Context(), r.Slot, history.Options{Thorough: true})
	ok(t, err)
	if len(h.Timelines) != 2 || h.Timelines[0].Moments[0].Tick != 5 || len(h.Timelines[1].Moments) != 3 {
		t.Fatalf("got %+v", h.Timelines)
	}
}

func TestSalvageStopsBeforeABadPatch(t *testing.T) {
	for _, bad := range [][]byte{{9, 0, 0, 3}, {9, 0, 1, 1, '0'}} { // a table cut short, and a prefab key twice
		r := newRig(t, mem.New(), true, 0)
		s := r.open(false)
		ok(t, s.chunk(4))
		s.Append(chunk.Commit{Stamp: s.stamp(), Patch: bad}, false)
		ok(t, s.chunk(3))
		st, loss, err := salvage(t, r.Slot)
		ok(t, err)
		if wantDiary(t, st.Archive, 4); loss.String() != "tick 4, losing 3 ticks" {
			t.Error(loss)
		}
	}
}
