package main

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/cairn-ecs/cairn/examples/colony/game"
	"github.com/cairn-ecs/cairn/page"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/cloud"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
)

func (a *app) newSession() *cloud.Session {
	quiet := persist.OnError(func(error) {}) // the page shows the slot's status, which has any failure
	return &cloud.Session{
		World:     a.game.World,
		Local:     a.saves,
		Name:      game.SlotName,
		Options:   append(a.game.Options(), persist.AlsoRead(jsoncodec.Codec), quiet),
		SameGame:  func(local, remote persist.Summary) bool { return game.SameColony(local.Label, remote.Label) },
		Thumbnail: a.canvas.thumbnail,
	}
}

// playing reports whether there is a colony to play. Where the browser gives no storage, that lives in memory.
func (a *app) playing() bool {
	err := a.session.Status().OpenErr
	return err == nil || errors.Is(err, persist.ErrUnavailable)
}

// open resumes the colony, or founds one. The session's status has any failure.
func (a *app) open(ctx context.Context, more ...persist.Option) {
	if err := a.session.Open(ctx, more...); err == nil {
		if loss := a.session.Slot().Report().Salvaged; loss != nil {
			a.news = notice{text: fmt.Sprintf("The colony goes on from tick %d. %d later ticks could not be salvaged.", loss.Tick, loss.Ticks)}
		}
	}
	if a.playing() && a.game.Len() == 0 {
		a.game.Found(uint64(time.Now().UnixNano()))
		a.session.Hurry()
	}
}

// attempt does what the player asked for. It shows the text working meanwhile, and failed if it fails.
func (a *app) attempt(working, failed string, job func() error) {
	a.working = working
	a.news = notice{}
	a.show()
	if err := job(); err != nil {
		a.news = notice{text: failed + " " + page.Explain(err), cause: err, time: time.Now()}
	}
	a.working = ""
}

func (a *app) newGame(ctx context.Context) {
	a.news = notice{}
	if !a.playing() {
		a.open(ctx, persist.Replace()) // That sets aside a save that does not load, and keeps it.
		return
	}
	a.session.Hurry() // so that the old colony is kept up to its last tick
	a.game.Reset()
	a.game.Found(uint64(time.Now().UnixNano()))
	a.flush(ctx)
	a.session.Hurry()
}

// flush brings the stored slot up to date if it can. The status shows why not.
func (a *app) flush(ctx context.Context) {
	if slot := a.session.Slot(); slot != nil {
		_ = slot.Flush(ctx)
	}
}

// export downloads the colony as it is now.
func (a *app) export(ctx context.Context) {
	if !a.playing() {
		a.exportHistory(ctx)
		return
	}
	a.download(game.SlotName, func() ([]byte, error) { return a.session.Export(ctx) })
}

// exportHistory downloads the slot with its log, even if that does not load: the file for a bug report.
func (a *app) exportHistory(ctx context.Context) {
	a.download("colony-history.cairn", func() ([]byte, error) {
		a.flush(ctx)
		return persist.Export(ctx, a.saves, game.SlotName)
	})
}

func (a *app) download(name string, export func() ([]byte, error)) {
	a.attempt("Exporting…", "Nothing was exported.", func() error {
		data, err := export()
		if err == nil {
			page.Download(name, data)
		}
		return err
	})
}

func (a *app) importFile(ctx context.Context, file js.Value) {
	a.attempt("Importing…", file.Get("name").String()+" was not imported, and your colony is as it was.", func() error {
		data, err := page.ReadFile(ctx, file, 64<<20)
		if err != nil {
			return err
		}
		return a.session.Import(ctx, data)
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
