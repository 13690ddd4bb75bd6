package slot

import (
	"bytes"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/slot/chunk"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// otherKinds are sound files that a person may take for a save, by their first bytes.
var otherKinds = [...]struct{ magic, what string }{
	{"PAR1", "one Parquet table; open the manifest that lists it"},
	{"id,", "one CSV table; open the manifest that lists it"},
	{"id;", "one CSV table; open the manifest that lists it"},
	{"ARROW1", "an Arrow file"},
	{"SQLite format", "an SQLite database"},
	{"<?xml", "XML"},
	{"\xfd7zXZ", "compressed with xz; expand it first"},
	{"BZh", "compressed with bzip2; expand it first"},
	{"\x04\x22\x4d\x18", "compressed with LZ4; expand it first"},
	{"7z\xbc\xaf", "a 7z archive; unpack it first"},
	{"Rar!", "a RAR archive; unpack it first"},
}

// unrecognised explains data that no linked codec claims.
func unrecognised(data []byte, given []archive.Codec) error {
	switch {
	case len(data) == 0:
		return fault.Corrupt("the file is empty")
	case wire.HasMagic(data, chunk.Magic):
		return fault.Corrupt("it is a chunk of a slot's log, not a save; open the file whose name ends before .wal")
	case IsExport(data):
		return fault.Corrupt("it is an export, not a save; bring it into a slot with persist.Import")
	}
	text := bytes.Trim(bytes.TrimPrefix(data, []byte("\ufeff")), " \t\r\n")
	head := text[:min(len(text), 512)]
	if bytes.HasPrefix(head, []byte("```")) || bytes.Contains(head, []byte("\n```")) {
		return fault.Corrupt("it is inside a Markdown fence; remove the lines that start with ```, and all outside them")
	}
	if format, codec := missingCodec(head); codec != "" {
		for _, c := range given {
			if c != nil && c.Name() == format {
				return fault.Corrupt("it seems to be a %s with other text before it; remove that text", format)
			}
		}
		return fault.New(fault.ErrCodec, "it is a %s save, whose codec was not given; pass %s to persist.WithCodec or persist.AlsoRead", format, codec)
	}
	if what := otherKind(text); what != "" {
		return fault.Unsupported("unsupported: it is not a Cairn save, but %s", what)
	}
	return fault.Corrupt("it is not a Cairn save, or its start is damaged: it begins with %q", data[:min(len(data), 16)])
}

// missingCodec names the codec that would read a file with the given start, if there is one.
func missingCodec(head []byte) (format, codec string) {
	starts := func(s string) bool { return bytes.HasPrefix(head, []byte(s)) }
	has := func(s string) bool { return bytes.Contains(head, []byte(s)) }
	switch {
	case starts("{") && has(`"cairn"`):
		return "JSON", "jsoncodec.Codec (or for a manifest, manifest.JSON)"
	case starts("PK\x03\x04") && has("cairn"):
		return "ZIP", "manifest.ZIP (or for Parquet, parquetcodec.Codec)"
	case has("cairn") && head[0]&0xf0 == 0x80 && head[1] == 0xa5:
		return "MessagePack", "msgpackcodec.Codec"
	case has("cairn = "):
		return "manifest", "manifest.TOML"
	case starts("{") && (has(`"World" : {"Entities"`) || has(`"Types" : [`)):
		return "foreign (ark-serde)", "arkserde.Codec"
	case has("[[world.archetypes]]") || has("[[entities.components]]") || has(`{"components":[{"type":`) || starts("\x95\x91") && len(head) > 10:
		return "foreign (bevy_archive)", "bevy.Codec"
	}
	return "", ""
}

// otherKind describes a file that seems to be whole, and of a kind that no linked codec reads.
func otherKind(data []byte) string {
	starts := func(s string) bool { return bytes.HasPrefix(data, []byte(s)) }
	ends := func(s string) bool { return bytes.HasSuffix(data, []byte(s)) }
	for _, kind := range otherKinds {
		if starts(kind.magic) {
			return kind.what
		}
	}
	switch {
	case starts("PK") && bytes.Contains(data, []byte("PK\x05\x06")):
		return "a ZIP with no manifest that the given codecs read"
	case bytes.Contains(data, []byte(`"schemas"`)):
		return "" // It may be a JSON save that has lost its first key.
	case starts("{") && ends("}"), starts("[") && ends("]"):
		return "JSON of a kind that none of the given codecs reads"
	}
	return ""
}
