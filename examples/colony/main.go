//go:build !js

// Colony is a small game that survives being killed. Built for js/wasm it is a page that saves to
// IndexedDB (see make run). Natively it runs the same rules on files, as a server would.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

func main() {
	log.SetFlags(0)
	saves := flag.String("saves", "saves", "the `folder` that holds the save")
	seed := flag.Uint64("seed", uint64(time.Now().UnixNano()), "lays out a new colony")
	pace := flag.Duration("pace", game.TickTime, "the real time between ticks")
	ticks := flag.Uint64("ticks", 0, "stop at this tick, and not at Ctrl-C")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, file.New(*saves), *seed, *pace, *ticks)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, saves store.Store, seed uint64, pace time.Duration, last uint64) error {
	g := game.New()
	slot, err := persist.Open(ctx, g.World, saves, game.SlotName, g.Options()...)
	if err != nil {
		return err
	}
	if slot.Fresh() {
		g.Found(seed)
		fmt.Println("founded a colony; Ctrl-C closes it, and kill -9 does no harm")
	} else {
		fmt.Printf("resumed at tick %d\n", g.Tick())
	}
	var shown uint64
	for ctx.Err() == nil && (last == 0 || g.Tick() < last) {
		g.Update(game.TickTime)
		if saved := slot.Status().Tick; saved >= shown+game.TicksPerSecond {
			fmt.Printf("saved tick %d: %s\n", saved, g.Summary())
			shown = saved
		}
		time.Sleep(pace)
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := slot.Close(closing); err != nil {
		return err
	}
	fmt.Printf("closed at tick %d: %s\n", g.Tick(), g.Summary())
	return nil
}
