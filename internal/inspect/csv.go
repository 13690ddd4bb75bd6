package inspect

import (
	"context"
	"io"

	"github.com/cairn-ecs/cairn/internal/encoding/csvtext"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// WriteCSV writes a row for each of ids, with its ID and a cell for each path. A spreadsheet takes no
// text in it for a formula, and rounds no number.
func (w *World) WriteCSV(ctx context.Context, to io.Writer, ids []archive.ID, paths []*Path) error {
	return work(ctx, "writing", len(ids), func(j *job) error {
		var out csvtext.Writer
		out.Raw("id")
		for _, p := range paths {
			out.Text(p.String())
		}
		out.EndRow()
		for _, id := range ids {
			out.Raw(id.String())
			for _, p := range paths {
				switch text, ok := p.Text(id, 0); {
				case !ok:
					out.Raw("")
				case isNumber(p.Type) && len(p.Type.Members) == 0 && !p.many:
					out.Number(text)
				case p.Type.Kind == archive.Bool || p.Type.Kind == archive.Entity:
					out.Raw(text)
				default:
					out.Text(text)
				}
			}
			out.EndRow()
			j.rows(1)
		}
		_, err := to.Write(out.File())
		return err
	})
}
