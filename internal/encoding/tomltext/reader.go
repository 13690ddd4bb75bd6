package tomltext

import (
	"bytes"

	"github.com/cairn-ecs/cairn/internal/encoding/position"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// A Reader is the [token.Reader] of TOML.
type Reader struct {
	text  []byte
	nodes []node
	next  int     // the node that Peek sees
	open  [][]int // the elements that are left of each array and table that was entered
	pos   int
	err   error
}

var _ token.Reader = (*Reader)(nil)

// Peek implements [token.Reader].
func (r *Reader) Peek() token.Kind {
	if r.err != nil {
		return token.Invalid
	}
	r.pos = 2 * r.next
	return r.nodes[r.next].kind
}

// Null implements [token.Reader]. TOML has none.
func (r *Reader) Null() {}

// Bool implements [token.Reader].
func (r *Reader) Bool() bool { return string(r.Text()) == "true" }

// Number implements [token.Reader].
func (r *Reader) Number() token.Numeral { return r.nodes[r.next].number }

// Text implements [token.Reader].
func (r *Reader) Text() []byte { return r.nodes[r.next].text }

// Enter implements [token.Reader].
func (r *Reader) Enter() { r.open = append(r.open, r.nodes[r.next].elems) }

// More implements [token.Reader].
func (r *Reader) More() bool {
	last := len(r.open) - 1
	if r.err != nil || last < 0 {
		return false
	}
	if len(r.open[last]) == 0 {
		r.open = r.open[:last]
		return false
	}
	r.next = r.open[last][0]
	r.open[last] = r.open[last][1:]
	r.pos = 2 * r.next
	return true
}

// Key implements [token.Reader].
func (r *Reader) Key() []byte {
	r.pos = 2*r.next + 1
	return r.nodes[r.next].key
}

// Pos implements [token.Reader].
func (r *Reader) Pos() int { return r.pos }

// Seek implements [token.Reader].
func (r *Reader) Seek(pos int) {
	r.next = pos / 2
	r.pos = pos
	r.open = r.open[:0]
}

// Fork implements [token.Reader].
func (r *Reader) Fork(pos int) token.Reader {
	fork := *r
	fork.open = nil
	fork.Seek(pos)
	return &fork
}

// End implements [token.Reader].
func (r *Reader) End() error { return r.err }

func (r *Reader) offset(pos int) int {
	if pos%2 == 1 {
		return r.nodes[pos/2].keyAt
	}
	return r.nodes[pos/2].at
}

// Place implements [token.Reader].
func (r *Reader) Place(pos int) string { return position.In(r.text, r.offset(pos), 0) }

// LinesAbove returns how many lines of the file come before the string at a position, if that starts
// on a line of its own and has no escapes, so that a place in it is a place in the file.
func (r *Reader) LinesAbove(pos int) (int, bool) {
	const opening = len("'''\n")
	at := r.offset(pos)
	raw := r.text[at:]
	if !bytes.HasPrefix(raw, []byte("'''\n")) && !bytes.HasPrefix(raw, []byte("\"\"\"\n")) || !bytes.HasPrefix(raw[opening:], r.nodes[pos/2].text) {
		return 0, false
	}
	return bytes.Count(r.text[:at], []byte("\n")) + 1, true
}

// Fail implements [token.Reader].
func (r *Reader) Fail(pos int, cause error) { r.failAt(r.offset(pos), cause) }

func (r *Reader) failAt(offset int, cause error) {
	if r.err == nil {
		r.err = &token.Error{Place: position.In(r.text, offset, 0), Cause: cause}
	}
}

// Err implements [token.Reader].
func (r *Reader) Err() error { return r.err }
