// Package manifest saves a world for modders: a manifest in TOML or JSON that lists tables, each in
// CSV, MessagePack or Parquet, and each embedded or in a file beside it. It keeps everything that the
// binary format keeps.
//
//   - Load what a modder made: pass [TOML], [JSON] and [ZIP] to persist.AlsoRead. The files that a
//     manifest names are read from its own folder of the store, and never from outside it.
//   - Save as one file: pass one of those to persist.WithCodec.
//   - Choose the format of tables: [New], with [Tables].
//   - Read Parquet tables too: [AlsoRead], with the Format of package parquetcodec. A game that does
//     not import that package links no Parquet code.
//   - Write a folder: call Encode with an [archive.Env] that has WriteFile. See [Folder] and [Embed].
//
// CSV may come back from a spreadsheet, and entities and components may be added and removed by hand.
// A mistake is an error with its file, line and column. The layout is in docs/table-formats.md.
package manifest

import (
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tablefiles"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
)

// These are the usual results of [New]. They write tables as CSV, and read CSV and MessagePack.
var (
	TOML = New()         // named "manifest"
	JSON = New(AsJSON()) // named "json-manifest"
	ZIP  = New(Zipped()) // named "zip"
)

// A Format is how one table is stored: [CSV], [MessagePack], or the Format of package parquetcodec.
type Format interface{ tabular.Sealed }

// The formats that are always linked.
var (
	CSV         Format = tabular.Seal(tabular.CSV{})
	MessagePack Format = tabular.Seal(tabular.MessagePack{})
)

type codec struct {
	json, zip bool
	folder    string
	choose    func(*archive.Table) tabular.Format
	embed     func(*archive.Table) bool
	formats   map[string]tabular.Format
}

// New returns a codec that is [TOML] but for the options.
func New(opts ...Option) archive.Codec {
	c := &codec{folder: "tables", formats: map[string]tabular.Format{}}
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

// Tables writes tables in a format, and reads that format too. Conditions narrow it to the tables that
// meet them all. Where several of these options apply to a table, the last wins.
func Tables(format Format, conditions ...func(*archive.Table) bool) Option {
	chosen := tabular.Open(format)
	return option(func(c *codec) {
		otherwise := c.choose
		c.formats[chosen.Name()] = chosen
		c.choose = func(t *archive.Table) tabular.Format {
			for _, holds := range conditions {
				if !holds(t) {
					return otherwise(t)
				}
			}
			return chosen
		}
	})
}

// AlsoRead accepts tables in more formats, without changing what is written.
func AlsoRead(formats ...Format) Option {
	return option(func(c *codec) {
		for _, f := range formats {
			c.formats[tabular.Open(f).Name()] = tabular.Open(f)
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
		if path, err = tablefiles.Clean(path); err != nil {
			panic("manifest: Folder needs a relative path that stays within the manifest's folder")
		}
	}
	return option(func(c *codec) { c.folder = path })
}
