// Package jsonvalue converts one encoded row to JSON text and back, in the form that a JSON save has.
package jsonvalue

import (
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// An Encoder writes values on one line. It reuses its memory.
type Encoder struct {
	Prefabs []string // the archive's
	// BareIntegers writes integers beyond 2^53 as numbers, which JavaScript rounds, and not as strings.
	BareIntegers bool

	rows rowcodec.Encoder
	w    jsontext.Writer
}

// Append appends a row of a valid archive, or any part of one that is a value of type t.
func (e *Encoder) Append(dst []byte, t *archive.Type, row []byte) []byte {
	e.rows.Prefabs = e.Prefabs
	e.rows.QuoteLarge = !e.BareIntegers
	e.rows.Write(&e.w, t, row)
	return e.w.Finish(dst)
}

// A Decoder reads values. Set its Prefabs before the first, and read them back after the last.
type Decoder struct {
	rowcodec.Decoder
	r jsontext.Reader
}

// Parse appends the row of the one value in text. An error is a *token.Error, with a place in text.
func (d *Decoder) Parse(dst []byte, t *archive.Type, text []byte) ([]byte, error) {
	d.r.Reset(text, archive.Env{Limits: d.Limits})
	row := d.Read(dst, &d.r, t)
	if err := d.r.End(); err != nil {
		return dst, err
	}
	return row, nil
}
