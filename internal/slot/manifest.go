package slot

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
)

// WithFiles returns env with a ReadFile, unless it has one, that finds the files of a manifest in the
// slot's folder of its store. There is no WriteFile to match: a checkpoint must change in one put.
func (s *Slot) WithFiles(ctx context.Context, env archive.Env) archive.Env {
	if env.ReadFile != nil {
		return env
	}
	limit := env.Limits.WithDefaults().Bytes
	env.ReadFile = func(file string) (data []byte, err error) {
		if err := store.CheckName(file); err != nil {
			return nil, fault.Corrupt("no store can hold it: %s", err.Error())
		}
		name := path.Join(path.Dir(s.Name), file)
		info, err := s.Store.Stat(ctx, name)
		if err == nil && info.Size > int64(limit) {
			return nil, archive.Exceeded("Bytes", limit)
		}
		if err == nil {
			data, _, err = s.Store.Get(ctx, name)
		}
		if errors.Is(err, store.ErrNotFound) {
			return nil, fs.ErrNotExist // the save is there, so this must not read as a missing one
		}
		return data, err
	}
	return env
}
