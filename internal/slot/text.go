package slot

import (
	"bytes"
	"encoding/base64"
	"strconv"
	"unicode"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// An export as text is the start mark, the number of characters of Base64, a colon, those characters,
// and the end mark. The export's own checksums cover it. Neither mark has a character that chat
// programs take for formatting.
const (
	textStart = "CAIRNSAVE:"
	textEnd   = ":ENDSAVE"
	// textMargin is how much of a message may surround the text.
	textMargin = 4096
)

// Text returns the bundle as text that survives being wrapped, indented and quoted in a message.
func (b *Bundle) Text(pause func()) string {
	data := b.Encode(pause)
	size := base64.RawStdEncoding.EncodedLen(len(data))
	text := strconv.AppendInt(append(make([]byte, 0, size+64), textStart...), int64(size), 10)
	return string(append(base64.RawStdEncoding.AppendEncode(append(text, ':'), data), textEnd...))
}

// unwrap removes what mail and chat programs add to long lines.
func unwrap(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r), r == '>', r == '\u00ad', r == '\u200b', r == '\u2060', r == '\ufeff':
			return -1
		}
		return r
	}, text)
}

// isText looks for either mark. A save may quote one, in a label, but never outside quotes or framing.
func isText(data []byte) bool {
	head := unwrap(data[:min(len(data), textMargin)])
	if before, _, ok := bytes.Cut(head, []byte(textStart)); ok {
		return !bytes.ContainsFunc(before, unicode.IsControl) && !bytes.Contains(before, []byte(`"cairn"`)) &&
			!bytes.Contains(before, []byte("cairn=")) && !bytes.ContainsRune(before, unicode.ReplacementChar)
	}
	return len(head) > 2 && bytes.HasPrefix([]byte(textStart), head) ||
		bytes.HasSuffix(unwrap(data[max(len(data)-textMargin, 0):]), []byte(textEnd))
}

func decodeText(text []byte) ([]byte, error) {
	text = unwrap(text)
	_, rest, started := bytes.Cut(text, []byte(textStart))
	if !started && bytes.HasSuffix(text, []byte(textEnd)) {
		return nil, fault.Corrupt("the text is cut short: its start is missing; copy it again, from %s on", textStart)
	}
	number, rest, counted := bytes.Cut(rest, []byte(":"))
	size, err := strconv.Atoi(string(number))
	body, _, _ := bytes.Cut(rest, []byte(":"))
	switch {
	case !counted:
		return nil, fault.Corrupt("the text is cut short: only its first few characters remain; copy all of it, up to %s", textEnd)
	case err != nil:
		return nil, fault.Corrupt("the text is damaged: no length follows %s; copy it again", textStart)
	case len(body) < size:
		return nil, fault.Corrupt("the text is cut short: %d of %d characters remain; copy all of it, up to %s, or send it as a file", len(body), size, textEnd)
	}
	data, err := base64.RawStdEncoding.Strict().AppendDecode(nil, body)
	if err != nil || len(body) != size {
		return nil, fault.Corrupt("the text is damaged: characters were changed or added; copy it again, or send it as a file")
	}
	return data, nil
}
