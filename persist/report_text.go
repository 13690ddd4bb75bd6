package persist

import (
	"fmt"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
)

// String sums the report up on one line, for a log. Long lists are cut, and the wording may change.
func (r Report) String() string {
	var parts []string
	if r.Edited {
		parts = append(parts, "edited by hand")
	}
	if r.Replaced != nil {
		parts = append(parts, fmt.Sprintf("replaced a save that did not load (%v)", r.Replaced))
	}
	if loss := r.Salvaged; loss != nil {
		least := ""
		if !loss.Exact {
			least = " or more"
		}
		parts = append(parts, fmt.Sprintf("salvaged at tick %d, with %d%s lost (%v)", loss.Tick, loss.Ticks, least, loss.Cause))
	}
	plain := func(name string) string { return name }
	parts = appendList(parts, "renamed", r.Renamed, func(n Rename) string { return n.Path + " from " + n.Was })
	parts = appendList(parts, "defaulted", r.Defaulted, plain)
	parts = appendList(parts, "converted", r.Converted, plain)
	parts = appendList(parts, "dropped", r.Dropped, plain)
	parts = appendList(parts, "migrated", r.Migrated, migrationText)
	parts = appendList(parts, "kept as unknown", r.Unknown, plain)
	parts = appendList(parts, "missing prefabs", r.MissingPrefabs, plain)
	parts = appendList(parts, "dangling", r.Dangling, referenceText)
	parts = appendList(parts, "cut", r.Cut, referenceText)
	parts = appendList(parts, "loaded as zero", r.Rejected, error.Error)
	if len(r.Entities) > 0 {
		parts = append(parts, fmt.Sprint("entities merged: ", len(r.Entities)))
	}
	if parts == nil {
		return "nothing to report"
	}
	return strings.Join(parts, "; ")
}

func appendList[T any](parts []string, title string, list []T, text func(T) string) []string {
	return appendItems(parts, title, len(list), func(i int) string { return text(list[i]) })
}

// appendItems is not generic, so that a browser game holds it once.
func appendItems(parts []string, title string, count int, text func(int) string) []string {
	const most = 8
	if count == 0 {
		return parts
	}
	var texts []string
	for i := range min(count, most) {
		texts = append(texts, text(i))
	}
	line := title + ": " + strings.Join(texts, ", ")
	if count > most {
		line += fmt.Sprintf(" and %d more", count-most)
	}
	return append(parts, line)
}

func migrationText(m Migration) string {
	if m.Type == "" {
		m.Type = "the world"
	}
	return fmt.Sprintf("%s from version %d to %d", m.Type, m.From, m.To)
}

func referenceText(r Reference) string {
	if r.Holder == (ecs.Entity{}) {
		return fmt.Sprintf("%s to %v", r.Type, r.Target)
	}
	return fmt.Sprintf("%s of entity %v to %v", r.Type, r.Holder, r.Target)
}
