// Package storebench measures how the calls of a store grow with the number of its blobs.
package storebench

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// Growth reports, for each call, its time among 10 n blobs as a multiple of its time among n. Listing
// everything is timed for each blob. So a call that does not depend on the other blobs gives about 1.
func Growth(b *testing.B, n int, open func(b *testing.B) store.Store) {
	for b.Loop() {
		small := measure(b, open(b), n)
		large := measure(b, open(b), 10*n)
		for call, took := range large {
			b.ReportMetric(float64(took)/float64(small[call]), call+"-growth")
		}
	}
}

func measure(b *testing.B, s store.Store, n int) map[string]time.Duration {
	ctx := b.Context()
	took := map[string]time.Duration{}
	// timeCalls makes a call for each of so many blobs, in no particular order.
	timeCalls := func(call string, count int, f func(name string) error) {
		start := time.Now()
		for i := range count {
			if err := f(fmt.Sprintf("slot%07d", i*7919%n)); err != nil {
				b.Fatal(err)
			}
		}
		took[call] = time.Since(start) / time.Duration(count)
	}
	timeCalls("put", n, func(name string) error { return only(s.Put(ctx, name, []byte(name), store.IfAbsent())) })
	timeCalls("stat", n, func(name string) error { return only(s.Stat(ctx, name)) })
	timeCalls("get", n, func(name string) error {
		_, _, err := s.Get(ctx, name)
		return err
	})
	timeCalls("list-one", 100, func(name string) error { return only(s.List(ctx, name)) })
	timeCalls("list-all", 5, func(string) error {
		infos, err := s.List(ctx, "")
		if len(infos) != n {
			return errors.Join(fmt.Errorf("%d blobs of %d are listed", len(infos), n), err)
		}
		return nil
	})
	took["list-all"] /= time.Duration(n)
	if locker, ok := s.(store.Locker); ok {
		timeCalls("lock", 100, func(name string) error {
			unlock, err := locker.Lock(ctx, name)
			if err == nil {
				unlock()
			}
			return err
		})
	}
	timeCalls("delete", n, func(name string) error { return s.Delete(ctx, name) })
	return took
}

func only[T any](_ T, err error) error { return err }
