// Package parquetcodec saves a world as Parquet, for analytics and for huge worlds: a file for each
// table, with typed columns named Component.field, and a manifest that lists them. It keeps
// everything that the binary format keeps.
//
//   - Save and load as one ZIP: pass [Codec] to persist.WithCodec.
//   - Mix Parquet with CSV, or write a folder: pass [Format] to the options of package manifest.
//
// Files that another program has written again are read too. The layout is in docs/table-formats.md.
package parquetcodec

import (
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
)

// Format is Parquet as the format of a manifest's table.
var Format manifest.Format = tabular.Seal(format{})

// Codec is a ZIP of a manifest and a Parquet file for each table. It reads whatever [manifest.ZIP] does too.
var Codec = manifest.New(manifest.Zipped(), manifest.Tables(Format))

type format struct{}

func (format) Name() string { return "parquet" }
