// Package mem is a store in memory: for tests, and for turning a world into bytes and back.
package mem

import (
	"bytes"
	"cmp"
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// Store implements [store.Store] and [store.Locker].
type Store struct {
	mu     sync.Mutex
	blobs  map[string]blob
	names  names
	locks  map[string]bool
	writes int64
}

type blob struct {
	data []byte // This is never changed once it is stored.
	info store.Info
}

// New returns an empty store.
func New() *Store { return &Store{blobs: map[string]blob{}, locks: map[string]bool{}} }

// do runs f under the lock, if the call is a valid one.
func (s *Store) do(ctx context.Context, op, name string, f func() error) error {
	err := cmp.Or(ctx.Err(), store.CheckName(name))
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		err = f()
	}
	if err != nil {
		return &store.Error{Op: op, Name: name, Err: err}
	}
	return nil
}

func (s *Store) find(ctx context.Context, op, name string) (b blob, err error) {
	err = s.do(ctx, op, name, func() error {
		b = s.blobs[name]
		if b.info.Version == "" {
			return store.ErrNotFound
		}
		return nil
	})
	return b, err
}

// Get implements [store.Store].
func (s *Store) Get(ctx context.Context, name string) ([]byte, store.Version, error) {
	b, err := s.find(ctx, "get", name)
	return bytes.Clone(b.data), b.info.Version, err
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, name string) (store.Info, error) {
	b, err := s.find(ctx, "stat", name)
	return b.info, err
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, prefix string) ([]store.Info, error) {
	if err := ctx.Err(); err != nil {
		return nil, &store.Error{Op: "list", Name: prefix, Err: err}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var infos []store.Info
	for _, name := range s.names.withPrefix(prefix) {
		infos = append(infos, s.blobs[name].info)
	}
	return infos, nil
}

// Put implements [store.Store].
func (s *Store) Put(ctx context.Context, name string, data []byte, cond store.Condition) (v store.Version, err error) {
	data = bytes.Clone(data)
	err = s.do(ctx, "put", name, func() error {
		old, exists := s.blobs[name]
		if !cond.Holds(old.info.Version) {
			return store.ErrConflict
		}
		if !exists {
			s.names.add(name)
		}
		s.writes++
		v = store.Version(strconv.FormatInt(s.writes, 10))
		s.blobs[name] = blob{data, store.Info{Name: name, Size: int64(len(data)), Version: v, Modified: time.Now()}}
		return nil
	})
	return v, err
}

// Delete implements [store.Store].
func (s *Store) Delete(ctx context.Context, name string) error {
	return s.do(ctx, "delete", name, func() error {
		if _, exists := s.blobs[name]; exists {
			delete(s.blobs, name)
			s.names.remove(name)
		}
		return nil
	})
}

// Lock implements [store.Locker].
func (s *Store) Lock(ctx context.Context, name string) (unlock func(), err error) {
	err = s.do(ctx, "lock", name, func() error {
		if s.locks[name] {
			return store.ErrLocked
		}
		s.locks[name] = true
		unlock = sync.OnceFunc(func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.locks, name)
		})
		return nil
	})
	return unlock, err
}
