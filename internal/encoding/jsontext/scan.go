package jsontext

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// structural marks the bytes at which tidy has work, and plain those that a string holds as they are.
var structural, plain = func() (structural, plain [256]bool) {
	for _, c := range `"/{}[]` {
		structural[c] = true
	}
	for c := ' '; c < utf8.RuneSelf; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return structural, plain
}()

// tidy does what the lexer does not. It blanks comments and trailing commas, so that no offset moves;
// it checks strings; it matches brackets; and it marks where a long list can be split.
func (r *Reader) tidy() {
	const pauseGap = 128 << 10
	var open []int // the offsets of the brackets that are open
	text := r.text
	deepest := token.MaxDepth(r.env.Limits)
	nextPause, nextMark := 0, markGap
	for i := 0; r.err == nil; {
		// This loop sees most bytes of a save, so it calls nothing, and passes eight digits at a time.
		for i < len(text) && !structural[text[i]] {
			i++
			if text[i-1] == '.' {
				for i+8 <= len(text) && allDigits(binary.LittleEndian.Uint64(text[i:])) {
					i += 8
				}
			}
		}
		if i == len(text) {
			break
		}
		switch c := text[i]; c {
		case '"':
			i = r.checkString(i)
		case '/':
			i = r.blankComment(i)
		case '{', '[':
			if c == '{' && len(open) == 2 && i > nextMark {
				r.marks = append(r.marks, mark{list: open[1], at: i})
				nextMark = i + markGap
			}
			open = append(open, i)
			if len(open) > deepest {
				r.failAt(i, archive.Exceeded("Depth", r.env.Limits.WithDefaults().Depth))
			}
			i++
		default:
			if len(open) == 0 {
				r.failAt(i, fault.Corrupt("this %c closes nothing", c))
				return
			}
			r.closeBracket(open[len(open)-1], i)
			open = open[:len(open)-1]
			i++
		}
		if i > nextPause {
			nextPause = i + pauseGap
			r.env.Yield()
		}
	}
	if len(open) > 0 && r.err == nil {
		last := open[len(open)-1]
		r.failAt(len(text), fault.Corrupt("cut short: the %c at %s is never closed", text[last], place(text, last)))
	}
}

// closeBracket checks that the brackets at two offsets match, and blanks a comma before the second.
func (r *Reader) closeBracket(opener, closer int) {
	if (r.text[opener] == '{') != (r.text[closer] == '}') {
		r.failAt(closer, fault.Corrupt("found %c, but the %c at %s is still open", r.text[closer], r.text[opener], place(r.text, opener)))
	}
	comma := r.before(closer)
	if r.clean[comma] == ',' && !awaitsValue(r.clean[r.before(comma)]) {
		r.blank(comma, comma+1)
	}
}

// awaitsValue reports whether a key or a value comes after the byte c.
func awaitsValue(c byte) bool { return c == '[' || c == '{' || c == ',' || c == ':' }

// before returns the offset of the last byte before i that is not white space, or else 0.
func (r *Reader) before(i int) int {
	i--
	for i > 0 && r.clean[i] <= ' ' {
		i--
	}
	return max(i, 0)
}

func (r *Reader) blank(from, to int) {
	if &r.clean[0] == &r.text[0] {
		r.clean = slices.Clone(r.text)
	}
	for i := from; i < to; i++ {
		r.clean[i] = ' '
	}
}

func (r *Reader) blankComment(i int) int {
	n, closed := commentLen(r.text[i:])
	if !closed {
		r.failAt(i, fault.Corrupt("cut short: this comment is never closed"))
	}
	r.blank(i, i+n)
	return i + max(n, 1)
}

// commentLen returns the length of the comment that text starts with, or 0.
func commentLen(text []byte) (n int, closed bool) {
	switch {
	case bytes.HasPrefix(text, []byte("//")):
		n = bytes.IndexAny(text, "\r\n")
		if n < 0 {
			n = len(text)
		}
	case bytes.HasPrefix(text, []byte("/*")):
		n = bytes.Index(text[2:], []byte("*/"))
		if n < 0 {
			return len(text), false
		}
		n += 4
	}
	return n, true
}

// checkString returns the offset after the string that starts at from.
func (r *Reader) checkString(from int) int {
	text := r.text
	i := from + 1
	for {
		for i < len(text) && plain[text[i]] {
			i++
		}
		if i < len(text) && text[i] == '"' {
			return i + 1
		}
		size, rest := 1, text[i:]
		switch {
		case !utf8.FullRune(rest), rest[0] == '\\' && !bytes.ContainsAny(rest[1:], "\"\r\n"):
			r.failAt(len(text), fault.Corrupt("cut short: the string at %s is never closed", place(text, from)))
		case rest[0] == '\\':
			size = escapeLen(rest)
			if size == 0 {
				r.failAt(i, fault.Corrupt(`this escape stands for no character; write \\ for a backslash`))
			}
		case rest[0] == '\n' || rest[0] == '\r':
			r.failAt(from, fault.Corrupt(`this string is not closed on its line; add the quote, or write \n for a line break`))
		case rest[0] >= utf8.RuneSelf:
			_, size = utf8.DecodeRune(rest)
			if size == 1 {
				r.failAt(i, fault.Corrupt("this character is not valid Unicode; save the file as UTF-8"))
			}
		case rest[0] != '\t':
			r.failAt(i, fault.Corrupt(`damaged: a string holds the control character \u%04x`, rest[0]))
		}
		i += size
		if r.err != nil {
			return i
		}
	}
}

// escapeLen returns the length of a valid escape, or 0. The lexer would turn half of a surrogate
// pair into U+FFFD without a word.
func escapeLen(text []byte) int {
	unit := func(at int) rune {
		if len(text) >= at+6 && text[at] == '\\' && text[at+1] == 'u' {
			if n, err := strconv.ParseUint(token.View(text[at+2:at+6]), 16, 16); err == nil {
				return rune(n)
			}
		}
		return -1
	}
	switch first := unit(0); {
	case bytes.IndexByte([]byte(`"\/bfnrt`), text[1]) >= 0:
		return 2
	case first >= 0 && !utf16.IsSurrogate(first):
		return 6
	case utf16.DecodeRune(first, unit(6)) != utf8.RuneError:
		return 12
	}
	return 0
}

// Start returns data as UTF-8, from its first character that is neither white space nor a comment.
func Start(data []byte) []byte {
	text := UTF8(data)
	for {
		text = bytes.TrimLeft(text, " \t\r\n")
		n, _ := commentLen(text)
		if n == 0 {
			return text
		}
		text = text[n:]
	}
}

// TopKeys yields the keys of the outermost object, as far as they can be made out in input that may
// be damaged or not JSON at all. It is for telling formats apart.
func TopKeys(data []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		text := Start(data)
		if len(text) == 0 || text[0] != '{' {
			return
		}
		var last []byte
		depth := 0
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case '/':
				n, _ := commentLen(text[i:])
				i += max(n-1, 0)
			case '"':
				from := i + 1
				i = closingQuote(text, from)
				last = text[from:i]
			case ':':
				if depth == 1 && !yield(token.View(last)) {
					return
				}
			}
		}
	}
}

// closingQuote returns where the string whose contents start at i ends: at a quote, or else with its line.
func closingQuote(text []byte, i int) int {
	for ; i < len(text) && text[i] != '"' && text[i] != '\n'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return min(i, len(text))
}
