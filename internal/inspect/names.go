package inspect

import (
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// names holds the ways to write the name of each schema.
type names struct {
	endings map[string][]*archive.Schema // a full name stands for its own schema alone
	written map[string]string            // by full name
	longest int
}

// endings returns the last parts of a name, shortest first, and then the name. Type arguments are
// not split.
func endings(name string) []string {
	stem := name
	if i := strings.IndexAny(name, "[<"); i >= 0 {
		stem = name[:i]
	}
	var parts []string
	for i := len(stem) - 1; i > 0 && len(parts) < 32; i-- {
		if strings.IndexByte("./:", stem[i-1]) >= 0 && stem[i] != ':' {
			parts = append(parts, name[i:])
		}
	}
	return append(parts, name)
}

func newNames(schemas []*archive.Schema) *names {
	n := &names{endings: map[string][]*archive.Schema{}, written: map[string]string{}}
	for _, s := range schemas {
		for _, part := range endings(s.Name) {
			n.endings[part] = append(n.endings[part], s)
		}
	}
	for _, s := range schemas {
		n.endings[s.Name] = []*archive.Schema{s}
		n.longest = max(n.longest, len(s.Name))
	}
	// The longest name wins in a path, so with a schema A.B, the field B of A is written `A`.B.
	shadowed := map[string]bool{}
	for part := range n.endings {
		for i := range len(part) {
			if part[i] == '.' && n.endings[part[:i]] != nil {
				shadowed[part[:i]] = true
			}
		}
	}
	for _, s := range schemas {
		parts := endings(s.Name)
		name := parts[slices.IndexFunc(parts, func(part string) bool { return slices.Equal(n.endings[part], []*archive.Schema{s}) })]
		if !syntax.IsName(name) || shadowed[name] {
			name = syntax.Backquote(name)
		}
		n.written[s.Name] = name
	}
	return n
}

// Name returns the shortest last part of a schema's name that means no other, as a query writes it.
func (w *World) Name(s *archive.Schema) string {
	if name, ok := w.names().written[s.Name]; ok {
		return name
	}
	return syntax.Backquote(s.Name)
}

// Schema finds a schema by its full name, by any last part that means no other, or by [World.Name].
func (w *World) Schema(name string) (*archive.Schema, error) {
	token := syntax.Token{Span: syntax.Span{End: len(name)}, Kind: syntax.Quoted, Text: name}
	if o, err := syntax.ParsePath(name); err == nil && o.Is(syntax.Quoted) && w.Archive.Schema(name) == nil {
		token = o.Tokens[0]
	}
	s, _, err := w.lead([]syntax.Token{token})
	return s, err
}

// lead finds the schema that a path starts with, and returns the tokens that follow its name.
func (w *World) lead(tokens []syntax.Token) (*archive.Schema, []syntax.Token, error) {
	n := w.names()
	name, used := tokens[0].Text, 1
	found := n.endings[name]
	wanted := []string{name}
	for i := 1; i < len(tokens) && tokens[0].Kind == syntax.Word && tokens[i].Kind == syntax.Word && len(name) <= n.longest; i++ {
		name += "." + tokens[i].Text
		wanted = append(wanted, name)
		if n.endings[name] != nil {
			found, used = n.endings[name], i+1
		}
	}
	span := syntax.Span{Start: tokens[0].Start, End: tokens[used-1].End}
	switch len(found) {
	case 1:
		return found[0], tokens[used:], nil
	case 0:
		choices, i := w.written(w.Archive.Schemas), 0
		for ; i+1 < len(wanted); i++ { // the first words may be the right package
			inside := n.inside(wanted[i])
			if inside == nil {
				break
			}
			choices = inside
		}
		span.End = tokens[i].End
		return nil, nil, span.Errorf("this save has nothing named %s%s", wanted[i], hint(wanted[i], choices))
	}
	return nil, nil, span.Errorf("%s is ambiguous; write one of %s", wanted[used-1], some(w.written(found)))
}

// inside returns the endings that start with a package's name, in order.
func (n *names) inside(pkg string) []string {
	var parts []string
	for part := range n.endings {
		if strings.HasPrefix(part, pkg+".") {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return parts
}

func (w *World) written(schemas []*archive.Schema) []string {
	names := make([]string, len(schemas))
	for i, s := range schemas {
		names[i] = w.Name(s)
	}
	return names
}

// hint ends the message about an unknown name. It adds no quotes, which would make a name a text.
func hint(name string, choices []string) string {
	if len(choices) == 0 {
		return ""
	}
	return "; the nearest is " + suggest.Name(name, choices)
}

func some(names []string) string {
	const most = 12
	if len(names) > most {
		return strings.Join(names[:most], ", ") + " and " + decimal(uint64(len(names)-most)) + " more"
	}
	return strings.Join(names, ", ")
}

// fieldName returns the name of a struct's field or a union's variant, as a path writes it.
func fieldName(t *archive.Type, i int) string {
	name := t.Fields[i].Name
	if t.Kind == archive.Union {
		if short := endings(name)[0]; fieldIndex(t, short) == i {
			name = short
		}
	}
	if syntax.IsWord(name) {
		return name
	}
	return syntax.Backquote(name)
}

func fieldNames(t *archive.Type) []string {
	names := make([]string, len(t.Fields))
	for i := range names {
		names[i] = fieldName(t, i)
	}
	return names
}

// fieldIndex finds a field by its name, or a variant by any last part that means no other. It
// returns -1 if there is none.
func fieldIndex(t *archive.Type, name string) int {
	found := slices.IndexFunc(t.Fields, func(f archive.Field) bool { return f.Name == name })
	if found >= 0 || t.Kind != archive.Union {
		return found
	}
	for i, f := range t.Fields {
		if slices.Contains(endings(f.Name), name) {
			if found >= 0 {
				return -1
			}
			found = i
		}
	}
	return found
}
