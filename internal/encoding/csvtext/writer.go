// Package csvtext writes CSV that survives a spreadsheet, and reads CSV that went through one.
package csvtext

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// A Writer appends rows with commas and line feeds. The zero value is ready for use.
type Writer struct {
	Buf []byte

	cells   int // in the current row
	scratch []byte
}

// Raw adds a cell that a spreadsheet may interpret as it likes, such as true. It must not be text
// from a save.
func (w *Writer) Raw(cell string) {
	w.scratch = append(w.scratch[:0], cell...)
	w.cell(w.scratch)
}

// Text adds a cell that a spreadsheet does not take for a formula, a number or a date. [Unguard]
// gives back every byte of it.
func (w *Writer) Text(text string) {
	w.scratch = appendGuarded(w.scratch[:0], text)
	w.cell(w.scratch)
}

// generalWidth is how many characters of a number Excel shows, and so saves, in its General format.
const generalWidth = 11

// Number adds a number as strconv writes it. One that a spreadsheet would round, or take for a
// formula, becomes text by an apostrophe.
func (w *Writer) Number(number string) {
	w.scratch = w.scratch[:0]
	digits, plain := 0, number != "-0"
	for i, c := range []byte(number) {
		if c >= '0' && c <= '9' || c == '.' {
			digits++
		} else if c != '-' || i > 0 {
			plain = false
		}
	}
	if !plain || digits > generalWidth {
		w.scratch = append(w.scratch, '\'')
	}
	w.scratch = append(w.scratch, number...)
	w.cell(w.scratch)
}

func (w *Writer) cell(text []byte) {
	w.cells++
	if w.cells > 1 {
		w.Buf = append(w.Buf, ',')
	}
	if !slices.ContainsFunc(text, needsQuotes) {
		w.Buf = append(w.Buf, text...)
		return
	}
	w.Buf = append(w.Buf, '"')
	for _, c := range text {
		w.Buf = append(w.Buf, c)
		if c == '"' {
			w.Buf = append(w.Buf, c)
		}
	}
	w.Buf = append(w.Buf, '"')
}

// needsQuotes covers every delimiter, since a spreadsheet may be set to split at another.
func needsQuotes(c byte) bool {
	return c == ',' || c == '"' || c == ';' || c == '|' || c == '\t' || c == '\n' || c == '\r'
}

// EndRow follows the cells of each row.
func (w *Writer) EndRow() {
	w.Buf = append(w.Buf, '\n')
	w.cells = 0
}

// File returns the rows as a file. Unless they are ASCII it starts with a byte order mark, without
// which Excel assumes a code page.
func (w *Writer) File() []byte {
	if utf8.RuneCount(w.Buf) == len(w.Buf) {
		return w.Buf
	}
	return bytes.Join([][]byte{[]byte("\ufeff"), w.Buf}, nil)
}
