//go:build !js

package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// A place is where a SAVE argument points.
type place struct {
	store store.Store
	name  string // of the slot in the store
	shown string // the argument as messages give it, without any password
	path  string // of the file, if the store is a folder
	close func() // may be nil
}

func (p place) release() {
	if p.close != nil {
		p.close()
	}
}

// schemes open the arguments that start with SCHEME://. A file adds its own in its init function.
var schemes = map[string]func(ctx context.Context, address string) (place, error){}

// locate finds the store and slot that an argument names. The caller releases the place.
func locate(ctx context.Context, arg string) (place, error) {
	if scheme, _, ok := strings.Cut(arg, "://"); ok && !strings.ContainsAny(scheme, `/\`) {
		open := schemes[scheme]
		if open == nil {
			return place{}, fmt.Errorf("no store has addresses that start with %s://; give the path of a file", scheme)
		}
		return open(ctx, arg)
	}
	path := arg
	if target, err := filepath.EvalSymlinks(arg); err == nil {
		path = target // a slot's log lies beside the file, and not beside a link to it
	}
	return place{store: file.New(filepath.Dir(path)), name: filepath.Base(path), shown: arg, path: path}, nil
}
