// Package web serves the viewer, Cairn's save inspector, from a Go program. The pages are embedded, and
// need no build step.
//
//   - Show a slot, following the game that writes it: [Handler].
//   - Inspect a running game, with or without a slot: [Live], [AllowEdits].
//   - Reach it by another name than localhost: [Hosts].
//   - Read what the game writes: [WithLog], [AlsoRead], [WithLimits].
//   - Bound or forbid the files that a page may send: [UploadLimit].
//
// A handler takes no lock, and changes nothing unless it is given AllowEdits. It shows the whole world to
// whoever can reach it: put it behind your own authentication.
package web

import (
	"embed"
	"io/fs"
	"net/http"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/viewer/engine"
	"github.com/cairn-ecs/cairn/internal/viewer/link"
	"github.com/cairn-ecs/cairn/internal/viewer/server"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/live"
	"github.com/cairn-ecs/cairn/store"
)

//go:embed pages
var embedded embed.FS

// An Option changes [Handler] or [Live].
type Option = server.Option

// Hosts adds to the names by which the handler may be reached, which are otherwise localhost and the
// loopback addresses. A name has no port. Any other Host is refused, so that a foreign site cannot
// read the save by pointing its own name at your address.
func Hosts(names ...string) Option {
	return server.Set(func(s *server.Settings) { s.Hosts = append(s.Hosts, names...) })
}

// WithLog names the store of the slot's log, if the game keeps it in a second one.
func WithLog(log store.Store) Option { return server.Set(func(s *server.Settings) { s.Log = log }) }

// AlsoRead adds codecs of your own to those of Cairn, which are all linked.
func AlsoRead(formats ...archive.Format) Option {
	return server.Set(func(s *server.Settings) { s.Formats.Accept(formats) })
}

// WithLimits sets the limits on every save that is read.
func WithLimits(limits archive.Limits) Option {
	return server.Set(func(s *server.Settings) { s.Formats.Env.Limits = limits })
}

// UploadLimit bounds the bytes that a page may send, to open another save or to compare with one. They
// are held only in memory, four saves at most. The default is 256 MiB, and zero forbids it.
func UploadLimit(bytes int64) Option {
	return server.Set(func(s *server.Settings) { s.Upload = bytes })
}

// AllowEdits lets the pages of [Live] pause and step the game, switch its systems, edit its values, and take it back to a
// moment of its slot. [Handler] ignores it.
func AllowEdits() Option { return server.Set(func(s *server.Settings) { s.Edits = true }) }

// Handler serves the viewer for the slot or save with the given name, and for nothing else in the store.
// Its addresses are relative, so it works under any prefix that [http.StripPrefix] removes.
func Handler(s store.Store, name string, opts ...Option) http.Handler {
	set := settingsOf(opts)
	if set.Source == nil {
		set.Source = inspect.FromStore(s, set.Log, name, set.Formats)
	}
	return serve(set, engine.Config{Served: set.Source})
}

// Live is [Handler] for a running world, and for the history of any slot that is open on it, now or later. Call it on the
// world's goroutine. The handler may then be served from any other: it waits for the next call of Update, or of
// [live.Poll], and works between ticks. While no page is open, it costs the game nothing.
func Live(w *ecs.World, opts ...Option) http.Handler {
	set := settingsOf(opts)
	var allowed []live.Option
	if set.Edits {
		allowed = append(allowed, live.AllowEdits())
	}
	return serve(set, engine.Config{Game: link.Of(live.Attach(w, "Running game", allowed...))})
}

func settingsOf(opts []Option) server.Settings {
	set := server.Settings{Formats: all.Formats(), Upload: 256 << 20}
	set.Apply(opts)
	return set
}

func serve(set server.Settings, config engine.Config) http.Handler {
	config.Formats = set.Formats
	config.Outputs = all.Outputs()
	pages, _ := fs.Sub(embedded, "pages") // it fails only for a malformed name
	return &server.Handler{Engine: engine.New(config), Pages: pages, Hosts: set.Hosts, Upload: set.Upload}
}
