package tabular

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// AppendPrefab appends the reference to a key.
func (l *Loader) AppendPrefab(dst, key []byte) ([]byte, error) {
	if len(key) == 0 || !utf8.Valid(key) {
		return dst, fault.Corrupt("%s cannot be the key of a prefab; write null for none", token.Quote(key))
	}
	return wire.AppendUint(dst, l.Values.Prefab(nil, key), prefabType.Size()), nil // only a bad key needs a reader
}

// AppendJSON appends the value in a cell of JSON.
func (l *Loader) AppendJSON(dst []byte, t *archive.Type, text []byte) ([]byte, error) {
	row, err := l.Values.Parse(dst, t, text)
	if e, ok := errors.AsType[*token.Error](err); ok {
		err = fmt.Errorf("in the cell's JSON at %w", e)
	}
	return row, err
}
