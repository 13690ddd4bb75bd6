// Package storetest checks that a store keeps the contract of [store.Store].
package storetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/cairn-ecs/cairn/store"
)

// Run checks a store, and its locks if it is a [store.Locker]. open gives an empty store each time.
func Run(t *testing.T, open func(t *testing.T) store.Store) {
	t.Helper()
	for _, c := range []struct {
		name  string
		check func(suite)
	}{
		{"absent blobs", suite.absent},
		{"contents", suite.contents},
		{"conditions", suite.conditions},
		{"racing puts", suite.races},
		{"whole blobs", suite.atomic},
		{"prefixes", suite.prefixes},
		{"many blobs", suite.many},
		{"bad names", suite.names},
		{"cancelled calls", suite.cancelled},
		{"locks", suite.locks},
	} {
		t.Run(c.name, func(t *testing.T) { c.check(suite{t, t.Context(), open(t)}) })
	}
}

type suite struct {
	t   *testing.T
	ctx context.Context
	s   store.Store
}

func (c suite) is(what string, err, want error) {
	c.t.Helper()
	if !errors.Is(err, want) {
		c.t.Fatalf("%s: got error %v, want %v", what, err, want)
	}
}

func (c suite) put(name string, data []byte, cond store.Condition) store.Version {
	c.t.Helper()
	v, err := c.s.Put(c.ctx, name, data, cond)
	c.is("put "+name, err, nil)
	if v == "" {
		c.t.Fatalf("put %s: empty version", name)
	}
	return v
}

func (c suite) holds(name string, want []byte, version store.Version) {
	c.t.Helper()
	got, v, err := c.s.Get(c.ctx, name)
	c.is("get "+name, err, nil)
	if !bytes.Equal(got, want) || v != version {
		c.t.Fatalf("get %s: %d bytes at version %q, want the %d that were put at %q", name, len(got), v, len(want), version)
	}
	clear(got)
	info, err := c.s.Stat(c.ctx, name)
	c.is("stat "+name, err, nil)
	listed, err := c.s.List(c.ctx, name)
	c.is("list "+name, err, nil)
	if len(listed) == 0 {
		c.t.Fatalf("list %s: nothing", name)
	}
	for _, info := range []store.Info{info, listed[0]} {
		if info.Name != name || info.Size != int64(len(want)) || info.Version != version || info.Modified.IsZero() {
			c.t.Fatalf("%s is described as %+v, want %d bytes at %q", name, info, len(want), version)
		}
	}
}

func (c suite) lists(prefix string, want ...string) {
	c.t.Helper()
	infos, err := c.s.List(c.ctx, prefix)
	c.is("list "+prefix, err, nil)
	var got []string
	for _, info := range infos {
		got = append(got, info.Name)
	}
	if !slices.Equal(got, want) {
		c.t.Fatalf("list %q: got %q, want %q", prefix, got, want)
	}
}

func (c suite) absent() {
	for range 2 {
		_, _, err := c.s.Get(c.ctx, "a")
		c.is("get", err, store.ErrNotFound)
		_, err = c.s.Stat(c.ctx, "a")
		c.is("stat", err, store.ErrNotFound)
		c.lists("")
		c.is("delete", c.s.Delete(c.ctx, "a"), nil)
		c.put("a", []byte("x"), store.IfAbsent())
		c.is("delete", c.s.Delete(c.ctx, "a"), nil)
	}
}

func (c suite) contents() {
	for _, size := range []int{0, 1, 5<<20 + 3, 1 << 20, 70_000} {
		want := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(want)
		lent := bytes.Clone(want)
		v := c.put("wörld 1+%41#.cairn", lent, store.Always())
		clear(lent)
		c.holds("wörld 1+%41#.cairn", want, v)
		c.holds("wörld 1+%41#.cairn", want, v)
	}
}

func (c suite) conditions() {
	v := c.put("a", []byte{0}, store.IfAbsent())
	_, err := c.s.Put(c.ctx, "a", []byte{1}, store.IfAbsent())
	c.is("a second creation", err, store.ErrConflict)
	_, err = c.s.Put(c.ctx, "b", []byte{1}, store.IfVersion(v))
	c.is("replacing an absent blob", err, store.ErrConflict)
	c.holds("a", []byte{0}, v)
	seen := []store.Version{v}
	for i := byte(1); i < 20; i++ {
		cond := store.IfVersion(v)
		if i%5 == 0 {
			c.is("delete", c.s.Delete(c.ctx, "a"), nil)
			cond = store.IfAbsent()
		}
		v = c.put("a", []byte{i}, cond)
		if slices.Contains(seen, v) {
			c.t.Fatalf("version %q was used for other contents", v)
		}
		_, err = c.s.Put(c.ctx, "a", []byte{99}, store.IfVersion(seen[len(seen)-1]))
		c.is("replacing a stale version", err, store.ErrConflict)
		c.holds("a", []byte{i}, v)
		seen = append(seen, v)
	}
}

func (c suite) races() {
	var current store.Version
	for round := range byte(10) {
		var versions [8]store.Version
		var errs [8]error
		var group sync.WaitGroup
		for i := range errs {
			group.Go(func() {
				versions[i], errs[i] = c.s.Put(c.ctx, "a", []byte{round, byte(i)}, store.IfVersion(current))
			})
		}
		group.Wait()
		winner := slices.Index(errs[:], nil)
		for i, err := range errs {
			if i != winner {
				c.is("a put that lost", err, store.ErrConflict)
			}
		}
		if winner < 0 {
			c.t.Fatal("no put won")
		}
		current = versions[winner]
		c.holds("a", []byte{round, byte(winner)}, current)
	}
}

func (c suite) atomic() {
	const size = 2<<20 + 1
	c.put("a", make([]byte, size), store.Always())
	done := make(chan error, 1)
	go func() {
		var err error
		for i := byte(1); i < 5 && err == nil; i++ {
			_, err = c.s.Put(c.ctx, "a", bytes.Repeat([]byte{i}, size), store.Always())
		}
		done <- err
	}()
	for range 8 {
		data, _, err := c.s.Get(c.ctx, "a")
		if err != nil || len(data) != size || bytes.Count(data, data[:1]) != size {
			c.t.Errorf("a get during a put gave %d bytes that are not one blob, and error %v", len(data), err)
		}
	}
	c.is("put", <-done, nil)
}

func (c suite) prefixes() {
	names := []string{"B", "a", "a%", "a.wal.1", "a_", "ab", "d.x", "d/e/f", "d/g", "é", "\uffee", "\U0001F600"}
	for _, name := range slices.Backward(names) {
		c.put(name, nil, store.IfAbsent())
	}
	c.lists("", names...)
	c.lists("a", "a", "a%", "a.wal.1", "a_", "ab")
	c.lists("a.", "a.wal.1")
	c.lists("a%", "a%")
	c.lists("a_", "a_")
	c.lists("d", "d.x", "d/e/f", "d/g")
	c.lists("d/", "d/e/f", "d/g")
	c.lists("z")
	c.lists("z/y")
}

func (c suite) many() {
	names := make([]string, 1100)
	errs := make([]error, len(names))
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := worker; i < len(names); i += 4 {
				names[i] = fmt.Sprintf("n.%04d", i)
				_, errs[i] = c.s.Put(c.ctx, names[i], []byte{1}, store.IfAbsent())
			}
		})
	}
	group.Wait()
	c.is("put", errors.Join(errs...), nil)
	c.lists("n.", names...)
}

func (c suite) names() {
	for _, name := range []string{"", ".", "..", "../a", "a/../b", "/a", "a/", "a//b", `..\a`, "c:a", ".a", "a\x00", "\xff", "nul.txt"} {
		_, err := c.s.Put(c.ctx, name, nil, store.Always())
		c.is("put "+name, err, store.ErrName)
		_, _, err = c.s.Get(c.ctx, name)
		c.is("get "+name, err, store.ErrName)
		_, err = c.s.Stat(c.ctx, name)
		c.is("stat "+name, err, store.ErrName)
		c.is("delete "+name, c.s.Delete(c.ctx, name), store.ErrName)
	}
	c.lists("")
	c.lists("../")
}

func (c suite) cancelled() {
	ctx, cancel := context.WithCancel(c.ctx)
	cancel()
	_, err := c.s.Put(ctx, "a", nil, store.Always())
	c.is("put", err, context.Canceled)
	_, _, err = c.s.Get(ctx, "a")
	c.is("get", err, context.Canceled)
	_, err = c.s.List(ctx, "")
	c.is("list", err, context.Canceled)
	c.lists("")
}

func (c suite) locks() {
	locker, ok := c.s.(store.Locker)
	if !ok {
		return
	}
	unlockOther, err := locker.Lock(c.ctx, "b")
	c.is("lock", err, nil)
	defer unlockOther()
	for range 2 {
		unlock, err := locker.Lock(c.ctx, "a")
		c.is("lock", err, nil)
		_, err = locker.Lock(c.ctx, "a")
		c.is("a second lock", err, store.ErrLocked)
		c.lists("")
		unlock()
	}
}
