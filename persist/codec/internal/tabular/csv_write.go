package tabular

import (
	"math"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/csvtext"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// CSV has a header, and a line for each row. No cell that it writes is empty.
type CSV struct{}

const null = "null"

// Name implements [Format].
func (CSV) Name() string { return "csv" }

// WriteTable implements [Format].
func (CSV) WriteTable(v *View) ([]byte, error) {
	w := csvWriter{json: jsonvalue.Encoder{Prefabs: v.Prefabs}}
	for _, name := range v.Names {
		w.Text(name)
	}
	w.EndRow()
	for row := range v.Rows() {
		for i, cell := range row {
			w.value(v.Types[i], cell)
		}
		w.EndRow()
	}
	return w.File(), nil
}

type csvWriter struct {
	csvtext.Writer
	json jsonvalue.Encoder
	text []byte
}

// pointsAtScalar reports whether t is written as what it points at, or null.
func pointsAtScalar(t *archive.Type) bool {
	return t.Kind == archive.Pointer && (isBoolOrNumber(t.Elem) || t.Elem.Kind == archive.String)
}

func isBoolOrNumber(t *archive.Type) bool { return t.Kind == archive.Bool || encoded.IsNumber(t) }

// isWord reports whether the name of an enum's member could not be taken for a number or for null.
func isWord(name string) bool {
	if name == "" || name == null {
		return false
	}
	// This goes by the first byte of UTF-8, so that it does not depend on the version of Unicode. The
	// characters that start with 0xc2 and 0xe2 include spaces, signs and the minus sign.
	c := name[0]
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c == '_' || c > 0xc2 && c != 0xe2
}

func (w *csvWriter) value(t *archive.Type, cell []byte) {
	r := wire.Reader{Data: cell}
	switch {
	case pointsAtScalar(t) && cell[0] == 0, t.Kind == archive.Prefab && wire.Uint(cell) == 0:
		w.Raw(null)
	case pointsAtScalar(t) && t.Elem.Kind == archive.String:
		r.Take(1)
		w.notNull(token.View(r.Bytes()))
	case pointsAtScalar(t):
		w.value(t.Elem, cell[1:])
	case t.Kind == archive.String:
		w.Text(token.View(r.Bytes()))
	case t.Kind == archive.Prefab:
		w.notNull(w.json.Prefabs[wire.Uint(cell)-1])
	case t.Kind == archive.Bool:
		w.Raw(strconv.FormatBool(cell[0] == 1))
	case t.Kind == archive.Entity:
		w.text, _ = archive.ID(wire.Uint(cell)).AppendText(w.text[:0])
		w.Raw(token.View(w.text))
	case t.Kind.Integer():
		w.integer(t, encoded.Bits(&r, t))
	case encoded.IsFloat(t):
		w.float(t, cell)
	default:
		w.text = w.json.Append(w.text[:0], t, cell)
		w.Text(token.View(w.text))
	}
}

// notNull writes text that must not read as null, nor start a row that reads as the header again.
func (w *csvWriter) notNull(text string) {
	if text == null || text == ID {
		w.Raw(`\"` + text + `"`)
	} else {
		w.Text(text)
	}
}

func (w *csvWriter) integer(t *archive.Type, bits uint64) {
	for _, m := range t.Members {
		if m.Value == bits && isWord(m.Name) {
			w.Text(m.Name)
			return
		}
	}
	if t.Kind.Signed() {
		w.text = strconv.AppendInt(w.text[:0], int64(bits), 10)
	} else {
		w.text = strconv.AppendUint(w.text[:0], bits, 10)
	}
	w.Number(token.View(w.text))
}

func (w *csvWriter) float(t *archive.Type, cell []byte) {
	switch f := encoded.Float(t.Kind, wire.Uint(cell)); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		w.text = w.json.Append(w.text[:0], t, cell)
		w.Text(token.View(w.text[1 : len(w.text)-1]))
		return
	case f == 0 || math.Abs(f) >= 1e-6 && math.Abs(f) < 1e15:
		w.text = strconv.AppendFloat(w.text[:0], f, 'f', -1, 8*t.Size())
	default:
		w.text = strconv.AppendFloat(w.text[:0], f, 'e', -1, 8*t.Size())
	}
	w.Number(token.View(w.text))
}
