// Package all lists every format: the light ones of package formats, and those that are made of tables.
package all

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/bevy"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

// Formats returns every format that can be read.
func Formats() slot.Formats {
	parquet := manifest.AlsoRead(parquetcodec.Format)
	return formats.With(
		bevy.Codec, // before our ZIP, which claims any
		manifest.New(parquet, manifest.Zipped()),
		manifest.New(parquet, manifest.AsJSON()),
		manifest.New(parquet),
	)
}

// Outputs returns every format that can be written.
func Outputs() formats.Outputs {
	outputs := formats.LightOutputs()
	for i, o := range outputs {
		if o.Codec == nil {
			outputs[i].Codec = Manifest(o.Ending)
		}
	}
	return outputs
}

// Manifest returns the codec of an output's ending with more options, or nil if it is no manifest.
func Manifest(ending string, more ...manifest.Option) archive.Codec {
	opts, ok := map[string][]manifest.Option{
		".toml":          {},
		".manifest.json": {manifest.AsJSON()},
		".zip":           {manifest.Zipped()},
		".parquet.zip":   {manifest.Zipped(), manifest.Tables(parquetcodec.Format)},
	}[ending]
	if !ok {
		return nil
	}
	return manifest.New(slices.Concat(opts, more)...)
}
