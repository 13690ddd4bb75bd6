package jsontext

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/encoding/position"
)

// UTF8 returns text without its byte order mark, and converted if it is in UTF-16. What cannot be
// converted becomes a byte that is not UTF-8, so that a reader refuses it at its place.
func UTF8(data []byte) []byte {
	const mark = "\ufeff"
	if len(data) >= 2 {
		switch a, b := data[0], data[1]; {
		case a == 0xff && b == 0xfe, a != 0 && a < utf8.RuneSelf && b == 0:
			data = fromUTF16(data, binary.LittleEndian)
		case a == 0xfe && b == 0xff, a == 0 && b != 0 && b < utf8.RuneSelf:
			data = fromUTF16(data, binary.BigEndian)
		}
	}
	for bytes.HasPrefix(data, []byte(mark)) {
		data = data[len(mark):]
	}
	return data
}

func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	text := make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) && len(data) >= 4 {
			if pair := utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); pair != utf8.RuneError {
				r, data = pair, data[2:]
			}
		}
		if utf16.IsSurrogate(r) {
			text = append(text, 0xff)
		} else {
			text = utf8.AppendRune(text, r)
		}
	}
	if len(data) > 0 {
		text = append(text, 0xff)
	}
	return text
}

// place describes an offset in text. Columns count characters, from 1.
func place(text []byte, offset int) string { return position.In(text, offset, 0) }
