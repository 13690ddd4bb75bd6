package bevy

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/csvtext"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/position"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func isIndex(cell string) bool { return cell != "" && strings.Trim(cell, "0123456789") == "" }

func (p *pass) readCSV(t *table) error {
	text := jsontext.UTF8(t.data)
	fail := func(at int, err error) error { return fmt.Errorf("%s: %w", position.In(text, at, 0), err) }
	if at := position.NotUTF8(text); at >= 0 {
		return fail(at, fault.Corrupt(`this is not UTF-8; save the file as "CSV UTF-8"`))
	}
	in, err := csvtext.Open(token.View(text), "id", isIndex, p.Env.Limits)
	if err != nil {
		return fail(in.At, err)
	}
	if in.Delimiter != ',' {
		return fail(in.At, fault.Corrupt("its cells are JSON, and must be separated by commas, as bevy_archive writes them"))
	}
	if err := p.headers.Hold(columnCost * len(in.Header)); err != nil {
		return err
	}
	var names []string
	for _, name := range in.Header {
		names = append(names, name.Text)
	}
	h, err := newHeader(names, t.components, false)
	if err != nil {
		return fail(in.Header[0].At, err)
	}
	values := make([]token.Node, len(names))
	var row []csvtext.Cell
	for {
		row, err = in.Next(row)
		if err != nil {
			return fail(in.At, err)
		}
		if row == nil {
			return nil
		}
		for i, c := range row {
			values[i], err = p.csvValue(c.Text)
			if err != nil {
				return fail(c.At, err)
			}
		}
		if err := p.visit(t, &values[h.id], h.cells(values)); err != nil {
			return fail(row[0].At, err)
		}
	}
}

// csvValue reads a cell, which is JSON or else a string.
func (p *pass) csvValue(text string) (token.Node, error) {
	if strings.TrimSpace(text) == "" {
		return token.Node{Kind: token.Null}, nil
	}
	// Our reader of JSON takes more than serde's does, such as comments.
	if data := []byte(text); json.Valid(data) {
		p.json.Reset(data, archive.Env{Limits: p.Env.Limits})
		v := p.trees.Read(&p.json)
		return v, p.json.End()
	}
	return token.Node{Kind: token.String, Text: text}, nil
}
