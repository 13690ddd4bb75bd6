package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

func (a *app) options(more ...persist.Option) []persist.Option {
	quiet := persist.OnError(func(error) {}) // the page shows the slot's status, which has any failure
	return append(append(a.game.Options(), persist.AlsoRead(jsoncodec.Codec), quiet), more...)
}

// open resumes the colony, or founds one. Where the browser gives no storage, the colony lives in memory.
func (a *app) open(ctx context.Context, more ...persist.Option) error {
	if a.slot != nil {
		return nil
	}
	slot, err := persist.Open(ctx, a.game.World, a.saves, game.SlotName, a.options(more...)...)
	a.slot, a.playing = slot, err == nil || errors.Is(err, persist.ErrUnavailable)
	if a.playing && a.game.Len() == 0 {
		a.game.Found(uint64(time.Now().UnixNano()))
	}
	if err != nil {
		return openError{err}
	}
	if loss := slot.Report().Salvaged; loss != nil {
		return fmt.Errorf("the colony goes on from tick %d, and %d later ticks are lost: %w", loss.Tick, loss.Ticks, loss.Cause)
	}
	return nil
}

// reopen closes the slot for a job that needs its lock, and opens it again whatever comes of that.
func (a *app) reopen(ctx context.Context, job func() error) error {
	if a.slot != nil {
		// If this fails the slot stays open, since closing would drop what is not saved.
		if err := a.slot.Flush(ctx); err != nil && !errors.Is(err, persist.ErrFenced) {
			return err
		}
		_ = a.slot.Close(ctx)
		a.slot = nil
	}
	if err := job(); err != nil {
		_ = a.open(ctx)
		return err
	}
	return a.open(ctx)
}

func (a *app) newGame(ctx context.Context) error {
	if !a.playing {
		// Replace sets aside a save that does not load, and keeps it.
		if err := a.open(ctx, persist.Replace()); !a.playing {
			return err
		}
	}
	a.game.Reset()
	a.game.Found(uint64(time.Now().UnixNano()))
	if a.slot == nil {
		return nil
	}
	return a.slot.Flush(ctx)
}

// export downloads the colony as it is now. That needs no storage, so it works when saving does not.
func (a *app) export(ctx context.Context) error {
	if !a.playing {
		return a.exportHistory(ctx)
	}
	memory := mem.New()
	if err := persist.Save(ctx, a.game.World, memory, game.SlotName, a.options()...); err != nil {
		return err
	}
	data, _, err := memory.Get(ctx, game.SlotName)
	if err == nil {
		download(game.SlotName, data)
	}
	return err
}

// exportHistory downloads the slot with its log, even if that does not load: the file for a bug report.
func (a *app) exportHistory(ctx context.Context) error {
	a.flush(ctx)
	data, err := persist.Export(ctx, a.saves, game.SlotName)
	if err == nil {
		download("colony-history.cairn", data)
	}
	return err
}

// flush brings the stored slot up to date if it can. The status shows why not.
func (a *app) flush(ctx context.Context) {
	if a.slot != nil {
		_ = a.slot.Flush(ctx)
	}
}

func (a *app) importFile(ctx context.Context, file js.Value) error {
	data, err := readFile(ctx, file)
	if err == nil {
		err = a.importData(ctx, data)
	}
	if err != nil {
		return fmt.Errorf("%s was not imported: %w", file.Get("name").String(), err)
	}
	return nil
}

func (a *app) importData(ctx context.Context, data []byte) error {
	if a.playing && a.slot == nil {
		memory := mem.New()
		if err := persist.Import(ctx, a.game.World, memory, game.SlotName, data, a.options()...); err != nil {
			return err
		}
		_, err := persist.Load(ctx, a.game.World, memory, game.SlotName, a.options()...)
		return err
	}
	return a.reopen(ctx, func() error {
		return persist.Import(ctx, a.game.World, a.saves, game.SlotName, data, a.options(persist.Replace())...)
	})
}

// inspect makes sure that the viewer, which the link opens in a new tab, has something to show.
func (a *app) inspect(ctx context.Context) error {
	a.flush(ctx)
	return nil
}
