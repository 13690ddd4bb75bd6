package evolve

import (
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/binding"
)

// regroup makes a valid archive of one whose columns were renamed, dropped, or given the role of a
// component in place of a sparse one or the reverse. Rows keep their order.
func regroup(a *archive.Archive, env archive.Env) error {
	a.Tables = slices.DeleteFunc(a.Tables, func(t *archive.Table) bool {
		return len(t.Columns) == 0 && t.Role != archive.Component && t.Role != archive.Free
	})
	numberCommands(a)
	a.Sort()
	if misplaced(a) {
		a.Tables = rebuild(a)
		a.Sort()
	}
	return a.Validate(env)
}

// misplaced reports whether two tables have one key, or a column is in a table of the wrong role.
func misplaced(a *archive.Archive) bool {
	for i, t := range a.Tables {
		if i > 0 && a.Tables[i-1].Compare(t) == 0 {
			return true
		}
		if slices.ContainsFunc(t.Columns, func(c archive.Column) bool { return c.Schema.Role != t.Role }) {
			return true
		}
	}
	return false
}

func rebuild(a *archive.Archive) []*archive.Table {
	var builder entities.Builder
	placed := map[*archive.Schema]bool{}
	for _, t := range a.Tables {
		if t.Role == archive.Component || t.Role == archive.Sparse && t.Columns[0].Schema.Role == archive.Component {
			continue
		}
		for row, id := range t.IDs {
			if t.Role == archive.Free {
				builder.Free(id)
			} else {
				c := &t.Columns[0]
				builder.Add(id, entities.Cell{Schema: c.Schema, Row: c.Row(row)})
				placed[c.Schema] = true
			}
		}
	}
	index := entities.NewIndex(a)
	var cells []entities.Cell
	for _, t := range a.Tables {
		if t.Role != archive.Component {
			continue
		}
		for _, id := range t.IDs {
			cells = slices.DeleteFunc(index.Cells(cells[:0], id), func(c entities.Cell) bool { return placed[c.Schema] })
			builder.Spawn(id, cells...)
		}
	}
	return builder.Tables()
}

// numberCommands closes the gaps that dropped commands leave in the queue.
func numberCommands(a *archive.Archive) {
	var commands []*archive.Table
	for _, t := range a.Tables {
		if t.Role == archive.Command {
			t.IDs = slices.Clone(t.IDs)
			commands = append(commands, t)
		}
	}
	binding.CloseGaps(commands)
}
