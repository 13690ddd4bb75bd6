//go:build !js

package idb

import (
	"context"
	"fmt"

	"github.com/cairn-ecs/cairn/store"
)

var errNative = fmt.Errorf("%w: IndexedDB exists only in a browser; build with GOOS=js GOARCH=wasm, or use package file", store.ErrUnavailable)

type database struct{}

func newDatabase(string) database { return database{} }

func (database) get(context.Context, string) ([]byte, store.Version, error) {
	return nil, "", errNative
}
func (database) stat(context.Context, string) (store.Info, error)   { return store.Info{}, errNative }
func (database) list(context.Context, string) ([]store.Info, error) { return nil, errNative }
func (database) delete(context.Context, string) error               { return errNative }
func (database) mayWrite(context.Context, string) error             { return errNative }
func (database) lock(context.Context, string) (func(), error)       { return nil, errNative }
func (database) persistent(context.Context, bool) (bool, error)     { return false, errNative }

func (database) put(context.Context, string, []byte, store.Condition) (store.Version, error) {
	return "", errNative
}
