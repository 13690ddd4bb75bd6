package inspect

import (
	"context"
	"io"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/encoding/csvtext"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// WriteCSV writes a row for each of ids, with its ID and a cell for each path. A spreadsheet takes no
// text in it for a formula, and rounds no number. A missing value and a nil pointer leave the cell empty.
func (w *World) WriteCSV(ctx context.Context, to io.Writer, ids []archive.ID, paths []*Path) error {
	return work(ctx, "writing", len(ids), func(j *job) error {
		var out csvtext.Writer
		out.Raw("id")
		targets := make([]*Path, len(paths))
		for i, p := range paths {
			out.Text(p.String())
			targets[i] = p
			if !p.many {
				targets[i] = p.through(false)
			}
		}
		out.EndRow()
		for _, id := range ids {
			out.Raw(id.String())
			for _, p := range targets {
				writeCell(&out, p, id)
			}
			out.EndRow()
			j.rows(1)
		}
		_, err := to.Write(out.File())
		return err
	})
}

func writeCell(out *csvtext.Writer, p *Path, id archive.ID) {
	text, present := p.Text(id, 0)
	switch {
	case !present:
		out.Raw("")
	case text == "":
		out.Raw("")
		out.Buf = append(out.Buf, `""`...) // the quotes tell an empty string from a missing value
	case p.many:
		out.Text(text)
	case encoded.IsNumber(p.Type) && len(p.Type.Members) == 0:
		out.Number(text)
	case p.Type.Kind == archive.Bool || p.Type.Kind == archive.Entity:
		out.Raw(text)
	default:
		out.Text(text)
	}
}
