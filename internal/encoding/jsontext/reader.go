// Package jsontext reads and writes JSON as tokens, on easyjson. It reads files as people leave them:
// with a byte order mark, in UTF-16, with any line ending, with comments and with trailing commas.
// Its errors give the line and column.
package jsontext

import (
	"bytes"
	"errors"
	"unicode"
	"unicode/utf8"

	"github.com/mailru/easyjson/jlexer"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Reader is the [token.Reader] of JSON.
type Reader struct {
	lexer       jlexer.Lexer
	text, clean []byte // the same length; clean has no comments or trailing commas
	base        int    // where in clean the lexer's data starts
	pos         int    // the end of the token before the current one
	next        token.Kind
	closing     bool // the lexer holds a closing bracket
	steps       uint
	marks       []mark
	stop        int // if not 0, the mark at which the run of a split reader ends
	env         archive.Env
	err         error
}

var _ token.Reader = (*Reader)(nil)

// NewReader returns a reader of data, which must not change while it or its results are in use.
func NewReader(data []byte, env archive.Env) *Reader {
	r := &Reader{}
	r.Reset(data, env)
	return r
}

// Reset starts on other data.
func (r *Reader) Reset(data []byte, env archive.Env) {
	*r = Reader{env: env}
	if limit := env.Limits.WithDefaults().Bytes; len(data) > limit {
		r.err = archive.Exceeded("Bytes", limit)
		return
	}
	r.text = UTF8(data)
	r.clean = r.text
	r.tidy()
	r.Seek(0)
}

// Seek implements [token.Reader].
func (r *Reader) Seek(pos int) {
	if pos > 0 {
		pos = r.start(pos)
	}
	r.lexer = jlexer.Lexer{Data: r.clean[pos:]}
	r.base = pos
	r.pos = pos
	r.next = token.Invalid
	r.closing = false
}

// Fork implements [token.Reader].
func (r *Reader) Fork(pos int) token.Reader {
	fork := *r
	fork.Seek(pos)
	return &fork
}

// start returns the offset of the token at a position.
func (r *Reader) start(pos int) int {
	return len(r.clean) - len(bytes.TrimLeft(r.clean[pos:], " \t\r\n,:"))
}

// Peek implements [token.Reader].
func (r *Reader) Peek() token.Kind {
	if r.next == token.Invalid {
		r.fetch()
		if r.closing {
			r.failSyntax(r.start(r.pos))
		}
	}
	return r.next
}

func (r *Reader) fetch() {
	if r.err != nil || r.closing {
		return
	}
	r.pos = r.base + r.lexer.GetPos()
	switch r.lexer.CurrentToken() {
	case jlexer.TokenString:
		r.next = token.String
	case jlexer.TokenNumber:
		r.next = token.Number
	case jlexer.TokenBool:
		r.next = token.Bool
	case jlexer.TokenNull:
		r.next = token.Null
	case jlexer.TokenDelim:
		switch r.lexer.Data[r.lexer.GetPos()-1] {
		case '{':
			r.next = token.Object
		case '[':
			r.next = token.Array
		default:
			r.closing = true
		}
	case jlexer.TokenUndef:
	}
	if !r.lexer.Ok() {
		if e, ok := errors.AsType[*jlexer.LexerError](r.lexer.Error()); ok {
			r.failSyntax(r.base + e.Offset)
		} else {
			r.failAt(len(r.text), fault.Corrupt("cut short: a value is missing"))
		}
	}
}

func (r *Reader) failSyntax(at int) {
	c, _ := utf8.DecodeRune(r.clean[at:])
	advice := ""
	switch previous := r.clean[r.before(at)]; {
	case c == '\'' || c == '“' || c == '”':
		advice = `; strings take straight double quotes`
	case at > r.start(r.pos):
		advice = " in a number"
	case c == ',' || c == ':' || c == '}' || c == ']':
		advice = "; something is missing before it"
	case at > 0 && !awaitsValue(previous):
		advice = "; a comma or colon is missing before it"
	case c < utf8.RuneSelf && unicode.IsLetter(c):
		advice = "; any word but true, false and null takes double quotes"
	}
	r.failAt(at, fault.Corrupt("unexpected %q%s", c, advice))
}

// done follows every value.
func (r *Reader) done() {
	r.next = token.Invalid
	r.lexer.WantComma()
}

// Null implements [token.Reader].
func (r *Reader) Null() {
	r.lexer.Skip()
	r.done()
}

// Bool implements [token.Reader].
func (r *Reader) Bool() bool {
	b := r.lexer.Bool()
	r.done()
	return b
}

// Number implements [token.Reader].
func (r *Reader) Number() token.Numeral {
	text := r.lexer.Raw()
	r.done()
	return token.Numeral{Text: text}
}

// Text implements [token.Reader].
func (r *Reader) Text() []byte {
	text := r.lexer.UnsafeBytes()
	r.done()
	return text
}

// Enter implements [token.Reader].
func (r *Reader) Enter() {
	r.lexer.Skip()
	r.next = token.Invalid
}

// More implements [token.Reader].
func (r *Reader) More() bool {
	r.step()
	r.fetch()
	if r.closing && r.err == nil {
		r.closing = false
		r.Null()
		return false
	}
	return r.err == nil && (r.stop == 0 || r.base+r.lexer.GetPos()-1 != r.stop)
}

// step counts an element or a key, and yields now and then.
func (r *Reader) step() {
	r.steps++
	if r.steps%1024 == 0 {
		r.env.Yield()
	}
}

// Key implements [token.Reader].
func (r *Reader) Key() []byte {
	if r.next != token.String {
		token.Unexpected(r, "a key in double quotes")
		return nil
	}
	key := r.lexer.UnsafeBytes()
	r.next = token.Invalid
	r.lexer.WantColon()
	return key
}

// End implements [token.Reader].
func (r *Reader) End() error {
	if r.err == nil {
		if rest := bytes.TrimLeft(r.lexer.Data[r.lexer.GetPos():], " \t\r\n"); len(rest) > 0 {
			r.failAt(len(r.clean)-len(rest), fault.Corrupt("more text follows the end of the JSON"))
		}
	}
	return r.err
}

// Pos implements [token.Reader].
func (r *Reader) Pos() int { return r.pos }

// Place implements [token.Reader].
func (r *Reader) Place(pos int) string { return place(r.text, r.start(pos)) }

// Fail implements [token.Reader].
func (r *Reader) Fail(pos int, cause error) { r.failAt(r.start(pos), cause) }

func (r *Reader) failAt(offset int, cause error) {
	r.next = token.Invalid
	if r.err == nil {
		r.err = &token.Error{Place: place(r.text, offset), Cause: cause}
	}
}

// Err implements [token.Reader].
func (r *Reader) Err() error { return r.err }
