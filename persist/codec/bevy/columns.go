package bevy

import (
	"fmt"
	"iter"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/msgpackvalue"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// fieldsOf visits a Rust struct, and yields the name of each field. The loop's body consumes the value.
// In MessagePack a struct may be an array, whose fields have the given names by their order.
func fieldsOf(r token.Reader, names ...string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if r.Peek() == token.Array {
			for i := range token.Elements(r) {
				if i >= len(names) {
					token.Skip(r)
				} else if !yield(names[i]) {
					return
				}
			}
			return
		}
		if !token.Open(r, token.Object) {
			return
		}
		seen := make([]bool, len(names))
		for r.More() {
			i := slices.Index(names, token.View(r.Key()))
			if i < 0 {
				token.Skip(r)
				continue
			}
			if seen[i] {
				token.Failf(r, "the key %q occurs twice; remove one", names[i])
			}
			seen[i] = true
			if r.Err() != nil || !yield(names[i]) {
				return
			}
		}
	}
}

// A columnar is a table that is held column by column. Each column has a reader of its own, so that
// only one row is in memory.
type columnar struct {
	names   []string
	columns []token.Reader
	ids     token.Reader
}

func (p *pass) readColumns(t *table) error {
	c, err := p.openColumns(t)
	if err != nil {
		return err
	}
	h := wholeColumns(c.names)
	if t.format == formatCSVMsgPack {
		h, err = newHeader(append(c.names, "id"), t.components, false)
		if err != nil {
			return err
		}
	}
	values := make([]token.Node, len(c.columns))
	for c.ids.More() {
		id := p.trees.Read(c.ids)
		if err := c.ids.Err(); err != nil {
			return err
		}
		for i, column := range c.columns {
			column.More()
			values[i] = p.trees.Read(column)
			if err := column.Err(); err != nil {
				return err
			}
		}
		if err := p.visit(t, &id, h.cells(values)); err != nil {
			return fmt.Errorf("%s: %w", c.ids.Place(id.Pos), err)
		}
	}
	return c.ids.Err()
}

// openColumns finds the parts of a table, and checks that they are all of one length.
func (p *pass) openColumns(t *table) (*columnar, error) {
	var r token.Reader
	switch {
	case t.within != nil:
		r = t.within.Fork(t.pos)
	case t.format == formatJSON:
		r = jsontext.NewReader(t.data, p.Env)
	default:
		r = msgpackvalue.NewReader(t.data, p.Env)
	}
	keyNames, keyIDs := "component_types", "entities"
	keys := []string{keyNames, "storage_types", "columns", keyIDs}
	if t.format == formatCSVMsgPack {
		keyNames, keyIDs = "headers", "row_index"
		keys = []string{keyNames, "columns", keyIDs}
	}
	c := &columnar{}
	start := token.Start(r)
	missing := []string{keyNames, "columns", keyIDs}
	var lengths []int
	rows := 0
	for key := range fieldsOf(r, keys...) {
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == key })
		switch key {
		case keyNames:
			for range token.Elements(r) {
				token.Check(r, p.headers.Hold(overhead.Key))
				c.names = append(c.names, token.ReadText(r))
			}
		case "columns":
			for range token.Elements(r) {
				token.Check(r, p.headers.Hold(columnCost))
				column, length := forkArray(r)
				c.columns = append(c.columns, column)
				lengths = append(lengths, length)
			}
		case keyIDs:
			c.ids, rows = forkArray(r)
		default:
			token.Skip(r)
		}
	}
	if len(missing) > 0 {
		token.FailAt(r, start, "it has no array %q", missing[0])
	}
	err := r.Err()
	if t.within == nil {
		err = r.End()
	}
	if err != nil {
		return nil, err
	}
	return c, checkColumns(c.names, lengths, rows)
}

// forkArray consumes an array. It returns another reader that has entered the array, and its length.
func forkArray(r token.Reader) (fork token.Reader, length int) {
	fork = r.Fork(token.Start(r))
	token.Open(fork, token.Array)
	token.Open(r, token.Array)
	for r.More() {
		token.Skip(r)
		length++
	}
	return fork, length
}

func checkColumns(names []string, lengths []int, rows int) error {
	if len(names) != len(lengths) {
		return fault.Corrupt("it has %d names for %d columns", len(names), len(lengths))
	}
	seen := map[string]bool{}
	for i, name := range names {
		if seen[name] {
			return fault.Corrupt("the column %s occurs twice; remove one", token.Quote(name))
		}
		if lengths[i] != rows {
			return fault.Corrupt("the column %s does not have a value for each of the %d entities", token.Quote(name), rows)
		}
		seen[name] = true
	}
	return nil
}
