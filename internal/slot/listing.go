package slot

import (
	"context"
	"errors"
	"slices"
	"sort"
	"strings"

	"github.com/cairn-ecs/cairn/store"
)

// Names returns the sorted names that start with prefix and have a checkpoint, a chunk or an earlier
// checkpoint. It reads no blob, so [Slot.Summary] may still find one deleted, or not a save.
func Names(ctx context.Context, from store.Store, prefix string) ([]string, error) {
	infos, err := from.List(ctx, prefix)
	return namesIn(infos, prefix), err
}

func namesIn(infos []store.Info, prefix string) []string {
	var names []string
	for _, info := range infos {
		name := info.Name
		if b, ok := ParseBlob(name); ok && b.HoldsPlay() {
			name = b.Slot
		}
		if len(name) >= len(prefix) && CheckName(name) == nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A Listing lets many slots share one call of List. A store may read a whole folder for each such call, so
// one for each slot would take time that grows with the square of their number.
type Listing struct {
	Names []string // as from [Names]

	like       Slot
	main, logs []store.Info
}

// List lists the slots whose names start with prefix, in the stores of s. It ignores the name of s.
func (s *Slot) List(ctx context.Context, prefix string) (*Listing, error) {
	main, err := s.Store.List(ctx, prefix)
	if err != nil {
		return nil, err
	}
	l := &Listing{Names: namesIn(main, prefix), like: *s, main: main}
	if s.Log != nil && len(l.Names) > 0 {
		if l.logs, err = s.Log.List(ctx, prefix); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// Slot returns one of the listed slots, for reading. It lists its blobs anew only once it has met one that changed.
func (l *Listing) Slot(name string) *Slot {
	outdated := new(false)
	s := l.like
	s.Name = name
	s.Store = listedStore{s.Store, l.main, outdated}
	if s.Log != nil {
		s.Log = listedStore{s.Log, l.logs, outdated}
	}
	return &s
}

// HasAttachments reports whether the listing shows attachments for a slot.
func (l *Listing) HasAttachments(name string) bool {
	return len(withPrefix(l.main, AttachmentsOf(name).Name())) > 0
}

// A listedStore answers List from an earlier listing, until a Get or a Stat disagrees with that.
type listedStore struct {
	store.Store
	infos    []store.Info
	outdated *bool // shared by the two stores of a slot
}

func (s listedStore) List(ctx context.Context, prefix string) ([]store.Info, error) {
	if *s.outdated {
		return s.Store.List(ctx, prefix)
	}
	return slices.Clone(withPrefix(s.infos, prefix)), nil
}

func (s listedStore) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	data, version, err := s.Store.Get(ctx, name)
	s.compare(name, version, err)
	return data, version, err
}

func (s listedStore) Stat(ctx context.Context, name string) (store.Info, error) {
	info, err := s.Store.Stat(ctx, name)
	s.compare(name, info.Version, err)
	return info, err
}

// compare notes whether the answer to a call differs from the listing.
func (s listedStore) compare(name string, version store.Version, err error) {
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return
	}
	var listed store.Version
	if found := withPrefix(s.infos, name); len(found) > 0 && found[0].Name == name {
		listed = found[0].Version
	}
	if version != listed {
		*s.outdated = true
	}
}

// withPrefix returns the part of a sorted listing whose names start with prefix.
func withPrefix(infos []store.Info, prefix string) []store.Info {
	first := sort.Search(len(infos), func(i int) bool { return infos[i].Name >= prefix })
	infos = infos[first:]
	end := sort.Search(len(infos), func(i int) bool { return !strings.HasPrefix(infos[i].Name, prefix) })
	return infos[:end]
}
