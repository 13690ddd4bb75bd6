package persist_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A shelf is a store in which the releases of a game find each other's saves, in one codec.
type shelf struct {
	*testing.T
	store *mem.Store
	codec archive.Codec
}

func onEachShelf(t *testing.T, test func(s shelf)) {
	for _, codec := range []archive.Codec{archive.Binary, jsoncodec.Codec} {
		t.Run(codec.Name(), func(t *testing.T) { test(shelf{t, mem.New(), codec}) })
	}
}

// empty returns a shelf with the same codec and no saves.
func (s shelf) empty() shelf { return shelf{s.T, mem.New(), s.codec} }

func (s shelf) with(opts []persist.Option) []persist.Option {
	return append([]persist.Option{persist.WithCodec(s.codec)}, opts...)
}

func (s shelf) trySave(w *ecs.World, opts ...persist.Option) error {
	return persist.Save(s.Context(), w, s.store, "save", s.with(opts)...)
}

func (s shelf) save(w *ecs.World, opts ...persist.Option) {
	s.Helper()
	noError(s, s.trySave(w, opts...))
}

func (s shelf) tryLoad(w *ecs.World, opts ...persist.Option) error {
	_, err := persist.Load(s.Context(), w, s.store, "save", s.with(opts)...)
	return err
}

func (s shelf) load(w *ecs.World, opts ...persist.Option) persist.Report {
	s.Helper()
	report, err := persist.Load(s.Context(), w, s.store, "save", s.with(opts)...)
	noError(s, err)
	return report
}

func (s shelf) tryMerge(w *ecs.World, opts ...persist.Option) error {
	_, err := persist.Merge(s.Context(), w, s.store, "save", s.with(opts)...)
	return err
}

func (s shelf) merge(w *ecs.World, opts ...persist.Option) persist.Report {
	s.Helper()
	report, err := persist.Merge(s.Context(), w, s.store, "save", s.with(opts)...)
	noError(s, err)
	return report
}

func (s shelf) open(w *ecs.World, opts ...persist.Option) *persist.Slot {
	s.Helper()
	slot, err := persist.Open(s.Context(), w, s.store, "save", s.with(opts)...)
	noError(s, err)
	return slot
}

// kill leaves what the slot's world holds in its log, unfolded.
func (s shelf) kill(slot *persist.Slot) {
	s.Helper()
	noError(s, slot.Flush(s.Context()))
	persist.Abandon(slot)
}

func (s shelf) archive() *archive.Archive {
	s.Helper()
	data, _, err := s.store.Get(s.Context(), "save")
	noError(s, err)
	a, err := s.codec.Decode(data, archive.Env{})
	noError(s, err)
	return a
}

func (s shelf) equal(got, want any) {
	s.Helper()
	if !reflect.DeepEqual(got, want) {
		s.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// refused wants an ErrSchema whose message has all the parts.
func (s shelf) refused(err error, parts ...string) {
	s.Helper()
	s.failed(err, persist.ErrSchema, parts...)
}

func (s shelf) failed(err, kind error, parts ...string) {
	s.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		s.Fatalf("got the error %v, want %v", err, kind)
	}
	s.Log(err)
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			s.Errorf("the error lacks %q", part)
		}
	}
}

// A holder is a world with one component, which every release saves as "Thing".
type holder[T any] struct {
	*ecs.World
	thing *ecs.Component[T]
}

func newHolder[T any](declare func(*ecs.World), opts ...ecs.Option) holder[T] {
	w := ecs.NewWorld()
	if declare != nil {
		declare(w)
	}
	return holder[T]{w, ecs.Register[T](w, append([]ecs.Option{ecs.Name("Thing")}, opts...)...)}
}

func (h holder[T]) with(values ...T) *ecs.World {
	for _, v := range values {
		h.Spawn(h.thing.With(v))
	}
	return h.World
}

func (h holder[T]) values() (values []T) {
	for _, row := range ecs.NewQuery1(h.thing).All() {
		values = append(values, *row.Get())
	}
	return values
}

// reloaded returns what becomes of a value that one world saves and another loads.
func reloaded[T any](s shelf, declare func(*ecs.World), v T) T {
	s.Helper()
	s, h := s.empty(), newHolder[T](declare)
	s.save(newHolder[T](declare).with(v))
	s.load(h.World)
	return h.values()[0]
}

// evolved returns what becomes of values that were saved as another type.
func evolved[New, Old any](s shelf, declare func(*ecs.World), values ...Old) ([]New, error) {
	s.Helper()
	s, h := s.empty(), newHolder[New](declare)
	s.save(newHolder[Old](nil).with(values...))
	err := s.tryLoad(h.World)
	return h.values(), err
}

func wantPanic(t *testing.T, part string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if message, _ := recover().(string); !strings.Contains(message, part) {
			t.Errorf("got the panic %q, want one with %q", message, part)
		}
	}()
	f()
}
