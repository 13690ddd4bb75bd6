// Opener is the Go side of the frozen IndexedDB databases. With "write" it stores the frozen slots of the newest
// format, and with the name of a format it checks what is there.
package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/idb"
)

// The slot's blobs are small. These freeze how one is cut into pieces, and how an empty one is kept.
var others = map[string][]byte{"other/größe 1": bytes.Repeat([]byte("seven b"), 160_000), "other/empty": {}}

func main() {
	run := map[string]func(context.Context, store.Store) error{"write": write, "format1": check, "format2": checkWithSaga}[os.Args[1]]
	if err := run(context.Background(), idb.New("frozen").AskLater()); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func write(ctx context.Context, s store.Store) error {
	for name, data := range others {
		if _, err := s.Put(ctx, name, data, store.IfAbsent()); err != nil {
			return err
		}
	}
	return errors.Join(frozen.Fill(ctx, s, frozen.Format2(), "slot"), frozen.Fill(ctx, s, frozen.Format2(), "saga"))
}

func checkWithSaga(ctx context.Context, s store.Store) error {
	moments, err := frozen.CheckSagaSlot(ctx, s)
	if err == nil && moments != frozen.SagaMoments {
		err = fmt.Errorf("the saga has %d moments", moments)
	}
	return errors.Join(err, check(ctx, s))
}

func check(ctx context.Context, s store.Store) error {
	for name, want := range others {
		if got, _, err := s.Get(ctx, name); err != nil || !bytes.Equal(got, want) {
			return errors.Join(fmt.Errorf("%s differs", name), err)
		}
	}
	for tick := range uint64(frozen.LastTick + 1) {
		if err := checkTick(ctx, s, tick, persist.AtTick(tick)); err != nil {
			return err
		}
	}
	// Closing folds the log, so it writes over frozen records.
	slot, err := persist.Open(ctx, frozen.New().World, s, "world", frozen.Release)
	if err != nil {
		return err
	}
	if err := slot.Close(ctx); err != nil {
		return err
	}
	return checkTick(ctx, s, frozen.LastTick)
}

func checkTick(ctx context.Context, s store.Store, tick uint64, opts ...persist.Option) error {
	g := frozen.New()
	_, err := persist.Load(ctx, g.World, s, "world", append(opts, frozen.Release)...)
	if err == nil {
		err = g.Check(tick)
	}
	if err != nil {
		return fmt.Errorf("tick %d: %w", tick, err)
	}
	return nil
}
