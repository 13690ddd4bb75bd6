package bevy

import (
	"fmt"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// A pass reads every table once.
type pass struct {
	*world
	each     func(t *table, id uint32, cells []cell) error
	trees    token.Trees  // the values of the current row
	headers  token.Trees  // what is held for the current table
	unpacked *quota.Quota // the pages of Parquet
	work     *quota.Quota // bytes and cells, since many tables can name the same data
	json     jsontext.Reader
	visited  int
}

// columnCost is the memory that is held for each column of the current table.
const columnCost = 640

// scan calls each for every row of every table. The cells are valid only during the call.
func (w *world) scan(each func(t *table, id uint32, cells []cell) error) error {
	p := &pass{
		world:    w,
		each:     each,
		trees:    token.Trees{Memory: w.Memory},
		headers:  token.Trees{Memory: w.Memory},
		unpacked: quota.New(w.Env.Limits, 8),
		work:     quota.New(w.Env.Limits, 2),
	}
	for _, t := range w.tables {
		err := p.read(t)
		if err != nil && t.name != "" {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) read(t *table) error {
	defer p.headers.Release()
	if err := p.work.Take(int64(len(t.data))); err != nil {
		return err
	}
	switch t.format {
	case formatCSV:
		return p.readCSV(t)
	case formatParquet:
		return p.readParquet(t)
	case formatEntities:
		return p.readEntities(t)
	}
	return p.readColumns(t)
}

// visit passes on one row, and then lets go of its values.
func (p *pass) visit(t *table, id *token.Node, cells []cell) error {
	defer p.trees.Release()
	p.visited++
	if p.visited%64 == 0 {
		p.Env.Yield()
	}
	if id.Kind != token.Number {
		return fault.Corrupt("its id is %s, and must be a number", id.Kind)
	}
	index, err := id.Number.Int(4, false)
	if err != nil {
		return err
	}
	if err := p.work.Take(int64(len(cells))); err != nil {
		return err
	}
	return p.each(t, uint32(index), cells)
}
