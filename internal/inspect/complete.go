package inspect

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Completion is something that may be typed at a place in a query.
type Completion struct {
	Text   string
	Detail string // its role or type
}

const maxCompletions = 50

// Complete returns what may stand at the cursor of a query, the likeliest first, and the bytes of the
// query that a choice replaces.
func (w *World) Complete(query string, cursor int) (start, end int, choices []Completion) {
	cursor = min(max(cursor, 0), len(query))
	inWord := func(r rune) bool { return syntax.IsWord(string(r)) }
	start = len(strings.TrimRightFunc(query[:cursor], inWord))
	end = len(query) - len(strings.TrimLeftFunc(query[cursor:], inWord))
	typed := query[start:cursor]
	if quote := openQuote(query[:cursor]); quote >= 0 {
		start, typed = quote, query[quote+1:cursor]
		if strings.HasPrefix(query[end:], query[quote:quote+1]) {
			end++
		}
		choices = slices.DeleteFunc(w.choices(query[:start]), func(c Completion) bool {
			return (query[quote] == '`') != (c.Text[0] == '`') || query[quote] != '`' && c.Text[0] != '"'
		})
	} else {
		choices = w.choices(query[:start])
	}
	place := func(c Completion) int {
		return strings.Index(strings.ToLower(strings.TrimLeft(c.Text, "`\"")), strings.ToLower(typed))
	}
	choices = slices.DeleteFunc(choices, func(c Completion) bool { return place(c) < 0 })
	slices.SortStableFunc(choices, func(a, b Completion) int { return min(place(a), 1) - min(place(b), 1) })
	return start, end, choices[:min(len(choices), maxCompletions)]
}

// openQuote returns the position of a quote that is not closed, or -1.
func openQuote(text string) int {
	open := -1
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case open < 0 && (c == '"' || c == '\'' || c == '`'):
			open = i
		case open < 0:
		case c == text[open]:
			open = -1
		case c == '\\' && text[open] != '`':
			i++
		}
	}
	return open
}

// choices returns all that may follow the start of a query.
func (w *World) choices(before string) []Completion {
	if head, ok := strings.CutSuffix(before, "."); ok {
		if p := w.lastPath(head); p != nil {
			return fieldChoices(p.through(true).Type)
		}
		// It may be the package in a name.
		prefix := before[strings.LastIndexAny(before, " \t\n(!&|=<>~")+1:]
		var rest []Completion
		for _, c := range w.nameChoices() {
			if tail, ok := strings.CutPrefix(c.Text, prefix); ok && tail != "" {
				rest = append(rest, Completion{tail, c.Detail})
			}
		}
		return rest
	}
	before = strings.TrimRightFunc(before, unicode.IsSpace)
	if head := strings.TrimRight(before, "=!<>"); head != before && (!strings.HasSuffix(before, "!") || w.lastPath(head) != nil) {
		if p := w.lastPath(strings.TrimRightFunc(head, unicode.IsSpace)); p != nil {
			if values := w.valueChoices(p); values != nil {
				return values
			}
		}
		return w.nameChoices()
	}
	last, _ := utf8.DecodeLastRuneInString(before)
	word := strings.ToLower(before[strings.LastIndexAny(before, " \t\n()!")+1:])
	if before == "" || strings.ContainsRune("(!&|", last) || word == "and" || word == "or" || word == "not" {
		return append(w.nameChoices(), Completion{"id", "the entity itself"}, Completion{"len(", "the length of a list or text"})
	}
	var operators []Completion
	if w.lastPath(before) != nil || word == "id" {
		operators = []Completion{{"==", "equals"}, {"!=", "differs from"}, {"<", "below"}, {"<=", "at most"}, {">", "above"}, {">=", "at least"}, {"~", "contains text"}}
	}
	return append(operators, Completion{"&&", "and"}, Completion{"||", "or"})
}

// lastPath returns the path that text ends with, or nil.
func (w *World) lastPath(text string) *Path {
	const longest = 1024
	for i := max(len(text)-longest, 0); i < len(text); i++ {
		if i == 0 || strings.IndexByte(" \t\n(!&|=<>~", text[i-1]) >= 0 {
			if p, err := w.Path(text[i:]); err == nil {
				return p
			}
		}
	}
	return nil
}

func (w *World) nameChoices() []Completion {
	var choices []Completion
	for _, s := range w.Archive.Schemas {
		if s.Role.OnEntities() || s.Role == archive.Resource {
			choices = append(choices, Completion{w.Name(s), s.Role.String()})
		}
	}
	slices.SortFunc(choices, func(a, b Completion) int { return strings.Compare(a.Text, b.Text) })
	return choices
}

func fieldChoices(t *archive.Type) []Completion {
	if encoded.IsComplex(t) {
		return []Completion{{"Real", "float"}, {"Imag", "float"}}
	}
	var choices []Completion
	for i, f := range t.Fields {
		choices = append(choices, Completion{fieldName(t, i), clip([]byte(f.Type.String()), 40)})
	}
	return choices
}

// valueChoices returns the values of a type that has few, or nil.
func (w *World) valueChoices(p *Path) []Completion {
	var choices []Completion
	t := p.settled(true).Type
	for _, m := range t.Members {
		if !syntax.IsName(m.Name) || strings.Contains(m.Name, ".") {
			m.Name = strconv.Quote(m.Name)
		}
		choices = append(choices, Completion{m.Name, "enum member"})
	}
	switch t.Kind {
	case archive.Bool:
		choices = []Completion{{"true", "bool"}, {"false", "bool"}}
	case archive.Prefab:
		for _, key := range w.Archive.Prefabs {
			choices = append(choices, Completion{strconv.Quote(key), "prefab"})
		}
		choices = append(choices, Completion{"none", "no prefab"})
	case archive.Entity:
		choices = []Completion{{"none", "no entity"}}
	case archive.Union:
		choices = fieldChoices(t)
	default:
	}
	if nilable(p.Type) {
		choices = append(choices, Completion{"nil", "no value"})
	}
	return choices
}
