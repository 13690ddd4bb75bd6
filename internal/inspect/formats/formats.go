// Package formats lists the codecs and compressions that the tools link. An input is recognised by its
// content, and an output by the ending of its name.
//
// This package holds the light set, for the viewer's first download. Package all, below it, has the rest.
package formats

import (
	"fmt"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/arkserde"
	"github.com/cairn-ecs/cairn/persist/codec/gzipcompress"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
	"github.com/cairn-ecs/cairn/persist/codec/zstdcompress"
)

// Light returns the formats that are small enough to link always. A save that may be in another gives
// fault.ErrCodec.
func Light() slot.Formats { return With(unlinked{}) }

// With returns the light formats, and others that are tried after them.
func With(others ...archive.Codec) slot.Formats {
	f := slot.Formats{Codecs: append([]archive.Codec{jsoncodec.Codec, msgpackcodec.Codec, arkserde.Codec}, others...)}
	for _, p := range Packings() {
		f.Compressions = append(f.Compressions, p.Compression)
	}
	return f
}

// An Output is a format that can be written.
type Output struct {
	Name   string        // for people
	Ending string        // with its dot
	Codec  archive.Codec // nil if it is not linked
}

// Outputs is a list of formats to choose from.
type Outputs []Output

// LightOutputs returns every format that can be written. Those that are not light give fault.ErrCodec.
func LightOutputs() Outputs {
	return Outputs{
		{"Binary", ".cairn", archive.Binary},
		{"JSON", ".json", jsoncodec.Codec},
		{"MessagePack", ".msgpack", msgpackcodec.Codec},
		{"Manifest in TOML, with CSV tables", ".toml", nil},
		{"Manifest in JSON, with CSV tables", ".manifest.json", nil},
		{"Manifest and CSV tables in a ZIP", ".zip", nil},
		{"Parquet tables in a ZIP", ".parquet.zip", nil},
	}
}

// A Packing is a compression, whose ending may follow that of any output.
type Packing struct {
	Ending      string
	Compression archive.Compression
}

// Packings returns every compression.
func Packings() []Packing {
	return []Packing{{".gz", gzipcompress.Compression}, {".zst", zstdcompress.Compression}}
}

// For returns the output with the longest ending that a file's name has, in any case, and its
// compression, which may be nil.
func (outputs Outputs) For(name string) (Output, archive.Compression, error) {
	var compression archive.Compression
	var endings, packings []string
	stem := strings.ToLower(name)
	for _, p := range Packings() {
		if rest, ok := strings.CutSuffix(stem, p.Ending); ok && compression == nil {
			stem, compression = rest, p.Compression
		}
		packings = append(packings, p.Ending)
	}
	var found Output
	for _, o := range outputs {
		if strings.HasSuffix(stem, o.Ending) && len(o.Ending) > len(found.Ending) {
			found = o
		}
		endings = append(endings, o.Ending)
	}
	if found.Ending == "" {
		return found, nil, fmt.Errorf("its ending names no format; use one of %s, and after it %s to compress",
			strings.Join(endings, ", "), strings.Join(packings, " or "))
	}
	if found.Codec == nil {
		return found, nil, fault.New(fault.ErrCodec, "the codec for %s is not linked", found.Ending)
	}
	return found, compression, nil
}

// Encode returns an archive as the one file with the given name, or with just that ending.
func (outputs Outputs) Encode(a *archive.Archive, name string, env archive.Env) ([]byte, error) {
	o, compression, err := outputs.For(name)
	if err != nil {
		return nil, err
	}
	return Encode(a, o.Codec, compression, env)
}

// Encode returns an archive in a codec, and compressed unless compression is nil.
func Encode(a *archive.Archive, codec archive.Codec, compression archive.Compression, env archive.Env) ([]byte, error) {
	data, err := codec.Encode(nil, a, env)
	if err != nil || compression == nil {
		return data, err
	}
	return compression.Compress(nil, data, env)
}
