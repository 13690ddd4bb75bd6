package slot

import (
	"context"
	"errors"
	"maps"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/store"
)

// attempts bounds the loops that start over when another writer gets in between.
const attempts = 50

// ErrKeepsChanging is the error of a call that had to start over too often.
var ErrKeepsChanging = fault.New(store.ErrUnavailable, "the slot keeps changing; try again")

// ErrAbsent is the error for a slot that does not exist.
var ErrAbsent = fault.New(store.ErrNotFound, "there is no such save")

var errMoved = errors.New("the slot changed while it was read")

// UntilStable repeats a read until no writer has got in its way. A read shows that one did by failing to find a
// blob that it had listed.
func UntilStable(read func() error) error {
	for range attempts {
		err := read()
		vanished := errors.Is(err, store.ErrNotFound) && !Unreadable(err) && !errors.Is(err, ErrAbsent)
		if !vanished && !errors.Is(err, errMoved) {
			return err
		}
	}
	return ErrKeepsChanging
}

// version returns that of NAME, which is empty if it is absent.
func (s *Slot) version(ctx context.Context) (store.Version, error) {
	return versionIn(ctx, s.Store, s.Name)
}

func versionIn(ctx context.Context, from store.Store, name string) (store.Version, error) {
	info, err := from.Stat(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return info.Version, err
}

// floors holds the versions of some floors. The keys have no size or version.
type floors map[Blob]store.Version

func (s *Slot) readFloors(ctx context.Context, into floors) error {
	for floor := range into {
		version, err := s.blobVersion(ctx, floor)
		if err != nil {
			return err
		}
		into[floor] = version
	}
	return nil
}

// listStably lists the blobs that go with a version of NAME. It fills in the watched floors, and gives errMoved if
// one of those or NAME moved meanwhile (rules 1 and 9). After that, a writer can only make a listed blob vanish,
// as long as it is read with [Slot.Fetch].
func (s *Slot) listStably(ctx context.Context, head store.Version, watched floors) (blobs, others []Blob, err error) {
	if err := s.readFloors(ctx, watched); err != nil {
		return nil, nil, err
	}
	before := maps.Clone(watched)
	if blobs, others, err = s.list(ctx); err != nil {
		return nil, nil, err
	}
	if err := s.readFloors(ctx, watched); err != nil {
		return nil, nil, err
	}
	// A fold may have pruned chunks meanwhile, even all of them, which would look like a clean slot.
	now, err := s.version(ctx)
	if err != nil {
		return nil, nil, err
	}
	if now != head || !maps.Equal(before, watched) {
		return nil, nil, errMoved
	}
	return blobs, others, nil
}

// Fetch returns the bytes of a listed blob. A chunk that was replaced since gives [store.ErrNotFound], as one that is gone
// does: its number may have been freed, and then taken by a stalled writer whose chunk does not count (rule 9).
func (s *Slot) Fetch(ctx context.Context, b Blob) ([]byte, error) {
	in := s.StoreOf(b)
	data, version, err := in.Get(ctx, b.Name())
	if err != nil || !b.Chunk || b.Version == "" || version == b.Version {
		return data, err
	}
	// Only another listing can tell, since a proxy may give Get other versions than List.
	now, err := in.List(ctx, b.Name())
	if err != nil {
		return nil, err
	}
	if len(now) == 0 || now[0].Name != b.Name() || now[0].Version != b.Version {
		return nil, fault.New(store.ErrNotFound, "chunk %q was replaced while the slot was read", b.Name())
	}
	return data, nil
}

// A Survey is NAME and the list of the slot's other blobs, at one moment.
type Survey struct {
	Head    []byte // nil if NAME is missing
	Version store.Version
	Blobs   []Blob

	floor *Blob // of the lineage of NAME, if that is known to have format 2
}

// Survey works on any slot, whether or not that can be read. It gives [ErrAbsent] if there is none. Call it within
// [UntilStable]. If NAME is as it was in the earlier survey, which may be nil, it is not read again.
func (s *Slot) Survey(ctx context.Context, earlier *Survey) (*Survey, error) {
	v, err := s.surveyHead(ctx, earlier)
	if err != nil {
		return nil, err
	}
	if IsTombstone(v.Head) {
		return nil, ErrAbsent
	}
	watched := floors{}
	if v.floor != nil {
		watched[*v.floor] = ""
	}
	// Only a listing tells which other lineages have floors, so a slot that has any is listed again.
	for {
		known := len(watched)
		var others []Blob
		v.Blobs, others, err = s.listStably(ctx, v.Version, watched)
		if err != nil {
			return nil, err
		}
		if err := s.watchFloors(ctx, watched, v.Blobs, others); err != nil {
			return nil, err
		}
		if len(watched) == known {
			break
		}
	}
	if v.Version == "" && len(v.Blobs) == 0 {
		return nil, ErrAbsent
	}
	return v, nil
}

func (s *Slot) surveyHead(ctx context.Context, earlier *Survey) (*Survey, error) {
	if earlier != nil {
		version, err := s.version(ctx)
		if err != nil || version == earlier.Version {
			return &Survey{Head: earlier.Head, Version: version, floor: earlier.floor}, err
		}
	}
	head, version, err := s.Store.Get(ctx, s.Name)
	if errors.Is(err, store.ErrNotFound) {
		return &Survey{}, nil
	}
	if err != nil {
		return nil, err
	}
	v := &Survey{Head: Present(head), Version: version}
	if a, _ := s.DecodeHead(head, s.env()); a != nil && a.Envelope.Format == wire.Format2 {
		v.floor = new(s.floorOf(&a.Envelope))
	}
	return v, nil
}

// watchFloors adds the floors that a listing shows, and any that it missed of the lineages that it shows.
func (s *Slot) watchFloors(ctx context.Context, watched floors, blobs, others []Blob) error {
	floorOf := func(b Blob) Blob { return Blob{Slot: b.Slot, Chunk: true, Lineage: b.Lineage, Elsewhere: b.Elsewhere} }
	for _, b := range others {
		if b.IsFloor() {
			watched[floorOf(b)] = ""
		}
	}
	unlisted := floors{}
	for _, b := range blobs {
		if _, ok := watched[floorOf(b)]; b.Chunk && !ok {
			unlisted[floorOf(b)] = ""
		}
	}
	err := s.readFloors(ctx, unlisted)
	for floor, version := range unlisted {
		if version != "" {
			watched[floor] = ""
		}
	}
	return err
}

// Present keeps an empty blob from being taken for a missing one.
func Present(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
