// Package msgpackvalue reads and writes MessagePack as tokens, on msgp. Package rowcodec turns
// those into rows.
package msgpackvalue

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/tinylib/msgp/msgp"

	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// Floats bypass msgp: passing a signalling NaN as a Go float may change its bits.
const (
	markFloat32 = 0xca
	markFloat64 = 0xcb
)

// A Writer is the [token.Writer] of MessagePack. It appends to Buf.
type Writer struct {
	Buf   []byte
	Pause func() // if not nil, called now and then

	pause int // the length of Buf at which to call it next
}

var _ token.Writer = (*Writer)(nil)

func (w *Writer) set(buf []byte) {
	w.Buf = buf
	if len(buf) > w.pause && w.Pause != nil {
		w.pause = len(buf) + 16<<10
		w.Pause()
	}
}

// Null implements [token.Writer].
func (w *Writer) Null() { w.set(msgp.AppendNil(w.Buf)) }

// Bool implements [token.Writer].
func (w *Writer) Bool(b bool) { w.set(msgp.AppendBool(w.Buf, b)) }

// Int implements [token.Writer].
func (w *Writer) Int(n int64) { w.set(msgp.AppendInt64(w.Buf, n)) }

// Uint implements [token.Writer].
func (w *Writer) Uint(n uint64) { w.set(msgp.AppendUint64(w.Buf, n)) }

// Float implements [token.Writer].
func (w *Writer) Float(bits uint64, width int) {
	if width == 4 {
		w.set(binary.BigEndian.AppendUint32(append(w.Buf, markFloat32), uint32(bits)))
	} else {
		w.set(binary.BigEndian.AppendUint64(append(w.Buf, markFloat64), bits))
	}
}

// Text implements [token.Writer]. What is not UTF-8 becomes binary data, since libraries refuse such a string.
func (w *Writer) Text(s string) {
	if utf8.ValidString(s) {
		w.Key(s)
	} else {
		w.Bytes([]byte(s), token.Inline)
	}
}

// Key implements [token.Writer].
func (w *Writer) Key(s string) { w.set(msgp.AppendString(w.Buf, s)) }

// Bytes implements [token.Writer].
func (w *Writer) Bytes(b []byte, _ token.Layout) { w.set(msgp.AppendBytes(w.Buf, b)) }

// Array implements [token.Writer].
func (w *Writer) Array(n int, _ token.Layout) { w.set(msgp.AppendArrayHeader(w.Buf, uint32(n))) }

// Object implements [token.Writer].
func (w *Writer) Object(n int, _ token.Layout) { w.set(msgp.AppendMapHeader(w.Buf, uint32(n))) }

// End implements [token.Writer].
func (w *Writer) End() {}
