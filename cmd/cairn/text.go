//go:build !js

package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// hazardous reports whether a terminal would act on r, or let it reorder the text around it.
func hazardous(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func printableASCII[S string | []byte](s S) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// plain escapes, as Go does, whatever in text from a save is not safe to show on a terminal.
func plain(text string) string {
	if printableASCII(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if hazardous(r) || r == utf8.RuneError && size == 1 {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			b.WriteString(text[:size])
		}
		text = text[size:]
	}
	return b.String()
}

// plainJSON is plain for one line of JSON, and does not change its meaning.
func plainJSON(line []byte) []byte {
	if printableASCII(line) {
		return line
	}
	var safe []byte
	for _, r := range string(line) {
		if hazardous(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe
}

// displayWidth returns how many columns of a terminal plain text takes.
func displayWidth(text string) int {
	if printableASCII(text) {
		return len(text)
	}
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// grouped writes a count with commas.
func grouped(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// count reads as "1 chunk" or "1,200 chunks".
func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return grouped(n) + " " + many
}

// size writes a number of bytes in decimal units.
func size(bytes int) string {
	n, unit := float64(bytes)/1000, "kMGT"
	if bytes < 1000 {
		return strconv.Itoa(bytes) + " B"
	}
	for n >= 999.95 && len(unit) > 1 {
		n, unit = n/1000, unit[1:]
	}
	return fmt.Sprintf("%.1f %cB", n, unit[0])
}

// clock writes the time of a commit, or nothing if it is unknown.
func clock(milliseconds int64) string {
	if milliseconds == 0 {
		return ""
	}
	return time.UnixMilli(milliseconds).UTC().Format("2006-01-02T15:04:05.000Z")
}
