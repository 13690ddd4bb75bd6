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
func (a *app) open(ctx context.Context, more ...persist.Option) {
	if a.slot != nil {
		return
	}
	a.slot, a.trouble = persist.Open(ctx, a.game.World, a.saves, game.SlotName, a.options(more...)...)
	a.playing = a.trouble == nil || errors.Is(a.trouble, persist.ErrUnavailable)
	if a.playing && a.game.Len() == 0 {
		a.game.Found(uint64(time.Now().UnixNano()))
	}
	if a.trouble != nil {
		return
	}
	if loss := a.slot.Report().Salvaged; loss != nil {
		a.news = notice{text: fmt.Sprintf("The colony goes on from tick %d. %d later ticks could not be salvaged.", loss.Tick, loss.Ticks)}
	}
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
	defer a.open(ctx)
	return job()
}

// flush brings the stored slot up to date if it can. The status shows why not.
func (a *app) flush(ctx context.Context) {
	if a.slot != nil {
		_ = a.slot.Flush(ctx)
	}
}

// attempt does what the player asked for. It shows the text working meanwhile, and failed if it fails.
func (a *app) attempt(working, failed string, job func() error) {
	a.working, a.news = working, notice{}
	a.show()
	if err := job(); err != nil {
		a.news = notice{failed + " " + explain(err), err, time.Now()}
	}
	a.working = ""
}

func (a *app) newGame(ctx context.Context) {
	a.news = notice{}
	if !a.playing {
		// Replace sets aside a save that does not load, and keeps it.
		a.open(ctx, persist.Replace())
		if !a.playing {
			return
		}
	}
	a.game.Reset()
	a.game.Found(uint64(time.Now().UnixNano()))
	a.flush(ctx)
	a.account.hurry()
}

// export downloads the colony as it is now. That needs no storage, so it works when saving does not.
func (a *app) export(ctx context.Context) {
	if !a.playing {
		a.exportHistory(ctx)
		return
	}
	a.attempt("Exporting…", "Nothing was exported.", func() error {
		memory := mem.New()
		if err := persist.Save(ctx, a.game.World, memory, game.SlotName, a.options()...); err != nil {
			return err
		}
		data, _, err := memory.Get(ctx, game.SlotName)
		if err == nil {
			download(game.SlotName, data)
		}
		return err
	})
}

// exportHistory downloads the slot with its log, even if that does not load: the file for a bug report.
func (a *app) exportHistory(ctx context.Context) {
	a.attempt("Exporting…", "Nothing was exported.", func() error {
		a.flush(ctx)
		data, err := persist.Export(ctx, a.saves, game.SlotName)
		if err == nil {
			download("colony-history.cairn", data)
		}
		return err
	})
}

func (a *app) importFile(ctx context.Context, file js.Value) {
	a.attempt("Importing…", file.Get("name").String()+" was not imported, and your colony is as it was.", func() error {
		data, err := readFile(ctx, file)
		if err != nil {
			return err
		}
		return a.importData(ctx, data)
	})
}

func (a *app) importData(ctx context.Context, data []byte) error {
	defer a.account.hurry()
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

// askToKeep asks the browser never to clear the save. It may ask the player, and the game goes on meanwhile.
func (a *app) askToKeep(ctx context.Context) {
	go func() {
		lasting, _ := a.saves.Persistent(ctx)
		a.actions <- func(context.Context) {
			a.lasting = lasting
			if !lasting {
				a.news = notice{text: "This browser makes no promise to keep the save. Export keeps a copy."}
			}
		}
	}()
}
