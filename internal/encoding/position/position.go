// Package position tells a person where in a text something is.
package position

import (
	"fmt"
	"unicode/utf8"
)

// Of returns the line and column of an offset, counted from 1. Any line ending counts.
func Of(text []byte, offset int) (line, column int) {
	line, start := 1, 0
	text = text[:min(offset, len(text))]
	for i, c := range text {
		if c == '\r' || c == '\n' && (i == 0 || text[i-1] != '\r') {
			line++
		}
		if c == '\r' || c == '\n' {
			start = i + 1
		}
	}
	return line, utf8.RuneCount(text[start:]) + 1
}

// In describes an offset in a text that has some lines of another above it.
func In(text []byte, offset, above int) string {
	line, column := Of(text, offset)
	return fmt.Sprintf("line %d, column %d", above+line, column)
}

// NotUTF8 returns the offset of the first byte that is not UTF-8, or -1.
func NotUTF8(text []byte) int {
	if utf8.Valid(text) {
		return -1
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}
