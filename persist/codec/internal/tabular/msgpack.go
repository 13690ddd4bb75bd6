package tabular

import (
	"errors"

	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// MessagePack is a map of "columns", which are names, and "rows", which are arrays of values.
type MessagePack struct{}

// Name implements [Format].
func (MessagePack) Name() string { return "msgpack" }

// WriteTable implements [Format].
func (MessagePack) WriteTable(v *View) ([]byte, error) {
	w := &msgpackvalue.Writer{Pause: v.Env.Pause}
	values := rowcodec.Encoder{Prefabs: v.Prefabs}
	w.Object(2, token.Inline)
	w.Key("columns")
	w.Array(len(v.Names), token.Inline)
	for _, name := range v.Names {
		w.Text(name)
	}
	w.End()
	w.Key("rows")
	w.Array(v.Len(), token.Inline)
	for row := range v.Rows() {
		w.Array(len(row), token.Inline)
		for i, cell := range row {
			values.Write(w, v.Types[i], cell)
		}
		w.End()
	}
	w.End()
	w.End()
	return w.Buf, nil
}

// ReadTable implements [Format].
func (MessagePack) ReadTable(data []byte, s *Sink) error {
	r := msgpackvalue.NewReader(data, s.Env)
	s.Place = r.Place
	var cells []*Cell
	rows := -1
	for key := range token.Keys(r, "columns", "rows") {
		r.Peek()
		if key == "rows" {
			rows = r.Pos()
			token.Skip(r)
			continue
		}
		for range token.Elements(r) {
			cell, err := s.Column(token.ReadText(r), r.Pos())
			cells = append(cells, cell)
			if r.Err() == nil && err != nil {
				return err
			}
		}
	}
	if rows < 0 {
		token.FailAt(r, 0, `the key "rows" is missing`)
	}
	if err := r.End(); err != nil {
		return err
	}
	if err := s.Begin(); err != nil {
		return err
	}
	r.Seek(rows)
	for range token.Elements(r) {
		readRow(r, cells, s)
		if r.Err() != nil {
			break
		}
		if err := s.Row(); err != nil {
			return err
		}
	}
	return r.Err()
}

func readRow(r token.Reader, cells []*Cell, s *Sink) {
	pos, n := r.Pos(), 0
	token.Open(r, token.Array)
	for ; r.More(); n++ {
		if n >= len(cells) || cells[n] == nil {
			token.Skip(r)
			continue
		}
		c := cells[n]
		c.At = r.Pos()
		if token.TakeNull(r) {
			c.SetNull()
			continue
		}
		token.Check(r, s.Fill(c, s.Values.Read(c.Value[:0], r, c.Type)))
		if e, ok := errors.AsType[*token.Error](r.Err()); ok {
			token.Within(e, c.Name)
		}
	}
	if n != len(cells) {
		token.FailAt(r, pos, "this row has %d values for %d columns", n, len(cells))
	}
}
