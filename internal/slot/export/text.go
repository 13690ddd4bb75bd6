package export

import (
	"bytes"
	"encoding/base64"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/slot"
)

// An export as text is the start mark, the number of characters of Base64, a colon, those characters,
// and the end mark. The export's own checksums cover it.
const (
	textStart = slot.ExportTextStart
	textEnd   = slot.ExportTextEnd
)

// Text returns an export as text that survives being wrapped, indented and quoted in a message.
func Text(file []byte) string {
	size := base64.RawStdEncoding.EncodedLen(len(file))
	text := append(make([]byte, 0, size+64), textStart...)
	text = strconv.AppendInt(text, int64(size), 10)
	text = append(text, ':')
	text = base64.RawStdEncoding.AppendEncode(text, file)
	return string(append(text, textEnd...))
}

func decodeText(text []byte) ([]byte, error) {
	text = slot.UnwrapText(text)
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
