// Package web serves the viewer, Cairn's save inspector, from a Go program. The pages are embedded, and
// need no build step.
//
//   - Show a slot, following the game that writes it: [Handler].
//   - Reach it by another name than localhost: [Hosts].
//   - Read what the game writes: [WithLog], [AlsoRead], [WithLimits].
//   - Bound or forbid the files that a page may send: [UploadLimit].
//
// The handler never writes to a store and takes no lock. It shows the whole save to whoever can reach
// it: put it behind your own authentication.
package web

import (
	"net/http"

	"github.com/cairn-ecs/cairn/internal/formats/all"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/protocol"
	"github.com/cairn-ecs/cairn/internal/inspect/protocol/server"
	"github.com/cairn-ecs/cairn/internal/wal"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/web/pages"
)

// An Option changes a [Handler].
type Option interface{ apply(*settings) }

type option func(*settings)

func (o option) apply(s *settings) { o(s) }

type settings struct {
	log     store.Store
	formats wal.Formats
	hosts   []string
	upload  int64
}

// Hosts adds to the names by which the handler may be reached, which are otherwise localhost and the
// loopback addresses. A name has no port. Any other Host is refused, so that a foreign site cannot
// read the save by pointing its own name at your address.
func Hosts(names ...string) Option {
	return option(func(s *settings) { s.hosts = append(s.hosts, names...) })
}

// WithLog names the store of the slot's log, if the game keeps it in a second one.
func WithLog(log store.Store) Option { return option(func(s *settings) { s.log = log }) }

// AlsoRead adds codecs of your own to those of Cairn, which are all linked.
func AlsoRead(codecs ...archive.Codec) Option {
	return option(func(s *settings) { s.formats.Codecs = append(s.formats.Codecs, codecs...) })
}

// WithLimits sets the limits on every save that is read.
func WithLimits(limits archive.Limits) Option {
	return option(func(s *settings) { s.formats.Env.Limits = limits })
}

// UploadLimit bounds the bytes that a page may send, to open another save or to compare with one. They
// are held only in memory, four saves at most. The default is 256 MiB, and zero forbids it.
func UploadLimit(bytes int64) Option { return option(func(s *settings) { s.upload = bytes }) }

// Handler serves the viewer for the slot or save with the given name, and for nothing else in the store.
// Its addresses are relative, so it works under any prefix that [http.StripPrefix] removes.
func Handler(s store.Store, name string, opts ...Option) http.Handler {
	set := settings{formats: all.Formats(), upload: 256 << 20}
	for _, o := range opts {
		o.apply(&set)
	}
	engine := protocol.New(protocol.Config{Formats: set.formats, Outputs: all.Outputs(), Served: inspect.FromStore(s, set.log, name, set.formats)})
	return &server.Handler{Engine: engine, Pages: pages.FS, Hosts: set.hosts, Upload: set.upload}
}
