//go:build !js

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/postgres"
)

func main() {
	log.SetFlags(0)
	saves := flag.String("saves", "saves", "the `folder` that holds the save, or a postgres:// address")
	seed := flag.Uint64("seed", uint64(time.Now().UnixNano()), "lays out a new colony")
	pace := flag.Duration("pace", game.TickTime, "the real time between ticks")
	ticks := flag.Uint64("ticks", 0, "stop at this tick, and not at Ctrl-C")
	listen := flag.String("listen", "", "let browsers build in the colony together, at this `address`, such as localhost:8080")
	flag.Parse()
	s, err := openStore(*saves)
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err = run(ctx, s, settings{seed: *seed, pace: *pace, lastTick: *ticks, listen: *listen})
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func openStore(address string) (store.Store, error) {
	if strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://") {
		return postgres.Open(address)
	}
	return file.New(address), nil
}

type settings struct {
	seed     uint64
	pace     time.Duration
	lastTick uint64 // 0 for none
	listen   string
}

func run(ctx context.Context, saves store.Store, set settings) error {
	g := game.New()
	slot, err := persist.Open(ctx, g.World, saves, game.SlotName, g.Options()...)
	if err != nil {
		return err
	}
	if slot.Fresh() {
		g.Found(set.seed)
		fmt.Println("founded a colony; Ctrl-C closes it, and kill -9 does no harm")
	} else {
		fmt.Printf("resumed at tick %d\n", g.Tick())
	}
	tick := func() error {
		g.Update(game.TickTime)
		return nil
	}
	if set.listen != "" {
		h, err := startHost(g, slot, set.listen)
		if err != nil {
			return errors.Join(err, slot.Close(ctx))
		}
		defer h.close()
		tick = h.tick
	}
	var shown uint64
	for ctx.Err() == nil && (set.lastTick == 0 || g.Tick() < set.lastTick) {
		if err := tick(); err != nil {
			return errors.Join(err, slot.Close(ctx))
		}
		status := slot.Status()
		if errors.Is(status.Err, persist.ErrFenced) {
			return fmt.Errorf("another server has taken the colony over, after tick %d", status.Tick)
		}
		if saved := status.Tick; saved >= shown+game.TicksPerSecond {
			fmt.Printf("saved tick %d: %s\n", saved, g.Summary())
			shown = saved
		}
		time.Sleep(set.pace)
	}
	closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := slot.Close(closing); err != nil {
		return err
	}
	fmt.Printf("closed at tick %d: %s\n", g.Tick(), g.Summary())
	return nil
}
