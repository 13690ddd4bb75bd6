package persist

import (
	"context"
	"math"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/slot/deadline"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/settings"
	"github.com/cairn-ecs/cairn/store"
)

// An Option adjusts a call of this package. Options that do not concern a call are ignored by it, so
// a game may keep one list.
type Option interface{ sealed }

type config struct {
	slot     slot.Slot
	game     string
	version  int
	label    func() string
	replace  bool
	salvage  salvager                                               // nil unless [Salvage] was given
	rewind   func(context.Context, *slot.Slot) (*slot.State, error) // finds an earlier state, if one is wanted
	forGiven bool                                                   // [KeepFor] was given
	writing
	evolving
}

func newConfig(s store.Store, name string, opts []Option) (*config, error) {
	c := &config{slot: settings.Defaults(s, name)}
	for _, o := range opts {
		o.apply(c)
	}
	if c.onError != nil {
		c.slot.GaveWay = func(err error) { c.onError(failed("save", name, err)) }
	}
	c.slot.Store = deadline.Wrap(c.slot.Store, c.tuning.Timeout)
	c.slot.Log = deadline.Wrap(c.slot.Log, c.tuning.Timeout)
	return c, slot.CheckName(name)
}

// Game names the game and numbers its release. A save with another name is refused as the wrong game,
// and one with a higher version as too new.
func Game(name string, version int) Option {
	if name == "" || !utf8.ValidString(name) || version < 0 || version > math.MaxInt32 {
		panic("persist: Game needs a name in UTF-8, and a version from 0 to 2147483647")
	}
	return option(func(c *config) {
		c.game = name
		c.version = version
	})
}

// Label gives a save the game's own description, such as "Day 12, Riverside". describe is called for
// each commit, between ticks.
func Label(describe func() string) Option { return option(func(c *config) { c.label = describe }) }

// WithCodec writes checkpoints with codec, and reads them too. The default, binary, is always read.
func WithCodec(codec archive.Codec) Option {
	return option(func(c *config) {
		c.slot.Codec = codec
		c.slot.Codecs = append(c.slot.Codecs, codec)
	})
}

// AlsoRead accepts saves with more codecs and kinds of compression, without changing what is written.
func AlsoRead(formats ...archive.Format) Option {
	return option(func(c *config) { c.slot.Accept(formats) })
}

// WithCompression compresses checkpoints and chunks. Those that are not compressed are still read.
func WithCompression(compression archive.Compression) Option {
	return option(func(c *config) {
		c.slot.Compression = compression
		c.slot.Compressions = append(c.slot.Compressions, compression)
	})
}

// WithLog keeps a slot's chunks in a second store. Every later call on the slot needs it too.
func WithLog(log store.Store) Option { return option(func(c *config) { c.slot.Log = log }) }

// WithLimits changes how large a save may be, for reading and for writing.
func WithLimits(limits archive.Limits) Option {
	return option(func(c *config) { c.slot.Env.Limits = limits })
}

// Replace lets [Save], [Open] and [Import] write over a save that is unreadable, too new or another
// game's, and [Copy] over any. The old one is kept beside the new, and unless it was sound, never pruned.
// Open still resumes a save that it can load.
func Replace() Option { return option(func(c *config) { c.replace = true }) }
