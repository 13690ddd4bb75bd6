// Package manifest saves a world for modders: a manifest in TOML or JSON that lists tables, each in
// CSV, MessagePack or Parquet, and each embedded or in a file beside it. It keeps everything that the
// binary format keeps.
//
//   - Load what a modder made: pass [TOML], [JSON] and [ZIP] to persist.AlsoRead. The files that a
//     manifest names are read from its own folder of the store, and never from outside it.
//   - Save as one file: pass one of those to persist.WithCodec.
//   - Choose the format of tables: [New], with [Tables] or [Choose].
//   - Read Parquet tables too: [AlsoRead], with the Format of package parquetcodec. A game that does
//     not import that package links no Parquet code.
//   - Write a folder: call Encode with an [archive.Env] that has WriteFile. See [Folder] and [Embed].
//
// CSV may come back from a spreadsheet, and entities and components may be added and removed by hand.
// A mistake is an error with its file, line and column. The layout is in docs/table-formats.md.
package manifest

import (
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/beside"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
)

// These write their tables as CSV, and read CSV and MessagePack.
var (
	TOML = New()         // named "manifest"
	JSON = New(AsJSON()) // named "json-manifest"
	ZIP  = New(Zipped()) // named "zip"
)

// A Format is how one table is stored. Only Cairn's own packages can implement it.
type Format interface{ tabular.Format }

// The formats that are always linked.
var (
	CSV         Format = tabular.CSV{}
	MessagePack Format = tabular.MessagePack{}
)

type codec struct {
	json, zip bool
	folder    string
	choose    func(*archive.Table) Format
	embed     func(*archive.Table) bool
	formats   map[string]Format
}

// New returns a codec that is [TOML] but for the options.
func New(opts ...Option) archive.Codec {
	c := &codec{folder: "tables", formats: map[string]Format{}}
	AlsoRead(MessagePack).apply(c)
	Tables(CSV).apply(c)
	for _, o := range opts {
		o.apply(c)
	}
	return c
}

func (c *codec) Name() string {
	switch {
	case c.zip:
		return "zip"
	case c.json:
		return "json-manifest"
	}
	return "manifest"
}

// An Option adjusts [New].
type Option interface{ apply(*codec) }

type option func(*codec)

func (o option) apply(c *codec) { o(c) }

// AsJSON makes the manifest JSON.
func AsJSON() Option { return option(func(c *codec) { c.json = true }) }

// Zipped puts the manifest and its files in one ZIP. Such a codec reads a ZIP with either kind of manifest.
func Zipped() Option { return option(func(c *codec) { c.zip = true }) }

// Tables writes every table in one format, and reads that format too.
func Tables(format Format) Option {
	return Choose(func(*archive.Table) Format { return format }, format)
}

// Choose asks for the format of each table that is written. Any other answer than [CSV] and
// [MessagePack] must be among the formats, which are read too.
func Choose(choose func(*archive.Table) Format, formats ...Format) Option {
	return option(func(c *codec) {
		c.choose = choose
		AlsoRead(formats...).apply(c)
	})
}

// AlsoRead accepts tables in more formats, without changing what is written.
func AlsoRead(formats ...Format) Option {
	return option(func(c *codec) {
		for _, f := range formats {
			c.formats[f.Name()] = f
		}
	})
}

// Embed keeps the tables that it approves in the manifest itself. Without it, a table is embedded only
// where it cannot have a file: outside a ZIP, with no WriteFile, which is how package persist saves.
func Embed(embed func(*archive.Table) bool) Option { return option(func(c *codec) { c.embed = embed }) }

// Folder says where the files of tables are written, relative to the manifest. It is "tables" unless
// given, and "." is the manifest's own. Two manifests in one place need a folder each.
func Folder(path string) Option {
	if path != "." {
		var err error
		if path, err = beside.Clean(path); err != nil {
			panic("manifest: Folder needs a relative path that stays within the manifest's folder")
		}
	}
	return option(func(c *codec) { c.folder = path })
}
