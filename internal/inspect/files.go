package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A File is a blob that was dropped, picked or pasted. Its name is a path with slashes.
type File struct {
	Name string
	Data []byte
}

// owners returns a function that names the checkpoint of a blob: the one beside it, or else one of that
// name in another folder, from which the log was kept apart.
func owners(files []File) func(slot.Blob) string {
	present := map[string]bool{}
	byBase := map[string]string{}
	for _, f := range slices.Backward(files) {
		present[f.Name] = true
		byBase[path.Base(f.Name)] = f.Name
	}
	return func(b slot.Blob) string {
		if present[b.Slot] {
			return b.Slot
		}
		return cmp.Or(byBase[path.Base(b.Slot)], b.Slot)
	}
}

// FromFiles returns the source with the given name among loose files, which hold its log or the tables
// of its manifest. An empty name means the first of [Saves].
func FromFiles(ctx context.Context, files []File, name string, formats slot.Formats) (*Source, error) {
	if saves := Saves(files); name == "" && len(saves) == 0 {
		return nil, errors.New("there is no save among the files; choose a save, or the folder of a slot")
	} else if name == "" {
		name = saves[0]
	}
	// A file may have a name that no store takes.
	slotName := path.Base(name)
	if slot.CheckName(slotName) != nil {
		slotName = "save"
	}
	blobs := mem.New()
	byName := map[string][]byte{}
	owner := owners(files)
	for _, f := range files {
		byName[path.Clean(f.Name)] = f.Data
		to := slotName
		if b, ok := slot.ParseBlob(f.Name); f.Name != name {
			if !ok || owner(b) != name {
				continue
			}
			b.Slot = slotName
			to = b.Name()
		}
		if _, err := blobs.Put(ctx, to, f.Data, store.Always()); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	if formats.Env.ReadFile == nil {
		formats.Env.ReadFile = func(file string) ([]byte, error) {
			// A picker that takes several files loses their folders.
			for _, at := range []string{path.Join(path.Dir(name), file), path.Base(file)} {
				if data, ok := byName[at]; ok {
					return slices.Clone(data), nil
				}
			}
			return nil, fs.ErrNotExist
		}
	}
	source := FromStore(blobs, nil, slotName, formats)
	return source, source.findLog(ctx)
}

// findLog moves the chunks to a second store, if that is where the checkpoint looks for them.
func (s *Source) findLog(ctx context.Context) error {
	blobs, err := s.slot.Blobs(ctx)
	if err != nil || !slices.ContainsFunc(blobs, func(b slot.Blob) bool { return b.Chunk }) {
		return err
	}
	if _, err := s.slot.Summary(ctx); !errors.Is(err, store.ErrNotFound) || !slot.Unreadable(err) {
		return nil
	}
	s.slot.Log = mem.New()
	for _, b := range blobs {
		if !b.Chunk {
			continue
		}
		data, _, err := s.slot.Store.Get(ctx, b.Name())
		if err == nil {
			_, err = s.slot.Log.Put(ctx, b.Name(), data, store.Always())
		}
		if err = cmp.Or(err, s.slot.Store.Delete(ctx, b.Name())); err != nil {
			return err
		}
	}
	return nil
}
