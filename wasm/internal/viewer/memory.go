// Package viewer runs the viewer's engine in a Web Worker, for web/pages/js/worker.js.
package viewer

import (
	"context"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/store"
)

// A memory keeps the blobs that were read, for as long as listings show them unchanged. Following a game
// reads its whole log again and again, and a transaction for each of hundreds of chunks would hold up the
// game's own writes. It is not safe for concurrent use.
type memory struct {
	store.Store
	listed map[string]*blob
}

type blob struct {
	version store.Version
	data    []byte // nil until it is read
}

// remember returns s with a [memory].
func remember(s store.Store) store.Store { return &memory{s, map[string]*blob{}} }

func (m *memory) List(ctx context.Context, prefix string) ([]store.Info, error) {
	infos, err := m.Store.List(ctx, prefix)
	if err != nil {
		return nil, err
	}
	listed := map[string]*blob{}
	for name, b := range m.listed {
		if !strings.HasPrefix(name, prefix) {
			listed[name] = b
		}
	}
	for _, info := range infos {
		// A slot's checkpoint is replaced in place, and is read without a listing before it.
		if _, ok := slot.ParseBlob(info.Name); !ok {
			continue
		}
		b := m.listed[info.Name]
		if b == nil || b.version != info.Version {
			b = &blob{version: info.Version}
		}
		listed[info.Name] = b
	}
	m.listed = listed
	return infos, nil
}

func (m *memory) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	b := m.listed[name]
	if b != nil && b.data != nil {
		return slices.Clone(b.data), b.version, nil
	}
	data, version, err := m.Store.Get(ctx, name)
	if err == nil && b != nil {
		b.data = slices.Clone(data)
		b.version = version
	}
	return data, version, err
}
