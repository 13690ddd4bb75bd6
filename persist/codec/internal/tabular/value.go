package tabular

import (
	"errors"
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// AppendPrefab appends the reference to a key.
func (l *Loader) AppendPrefab(dst, key []byte) ([]byte, error) {
	ref, err := l.Values.Prefab(key)
	return wire.AppendUint(dst, ref, prefabType.Size()), err
}

// AppendJSON appends the value in a cell of JSON.
func (l *Loader) AppendJSON(dst []byte, t *archive.Type, text []byte) ([]byte, error) {
	row, err := l.Values.Parse(dst, t, text)
	if e, ok := errors.AsType[*token.Error](err); ok {
		err = fmt.Errorf("in the cell's JSON at %w", e)
	}
	return row, err
}
