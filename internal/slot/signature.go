package slot

import (
	"bytes"
	"unicode"

	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// These mark what package export writes. They are here because a reader of saves tells a person who gave it one.
// Neither mark of the text has a character that chat programs take for formatting.
const (
	ExportMagic     = "\x89SLOT\r\n\x1a"
	ExportTextStart = "CAIRNSAVE:"
	ExportTextEnd   = ":ENDSAVE"
)

// textMargin is how much of a message may surround an export's text.
const textMargin = 4096

// IsExport reports whether data is an export, as a file or as text, even a damaged one.
func IsExport(data []byte) bool {
	return len(data) > 1 && wire.HasMagic(data, ExportMagic) || IsExportText(data)
}

// UnwrapText removes what mail and chat programs add to long lines.
func UnwrapText(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), r == '>', r == '\u00ad', r == '\u200b', r == '\u2060', r == '\ufeff':
			return -1
		}
		return r
	}, text)
}

// IsExportText looks for either mark. A save may quote one, in a label, but never outside quotes or framing.
func IsExportText(data []byte) bool {
	head := UnwrapText(data[:min(len(data), textMargin)])
	if before, _, ok := bytes.Cut(head, []byte(ExportTextStart)); ok {
		return !bytes.ContainsFunc(before, unicode.IsControl) && !bytes.Contains(before, []byte(`"cairn"`)) &&
			!bytes.Contains(before, []byte("cairn=")) && !bytes.ContainsRune(before, unicode.ReplacementChar)
	}
	return len(head) > 2 && bytes.HasPrefix([]byte(ExportTextStart), head) ||
		bytes.HasSuffix(UnwrapText(data[max(len(data)-textMargin, 0):]), []byte(ExportTextEnd))
}
