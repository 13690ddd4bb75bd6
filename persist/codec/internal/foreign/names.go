package foreign

import (
	"maps"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// bareName returns the name of a type without its package or module. Type arguments keep theirs.
func bareName(name string) string {
	stem := name
	if i := strings.IndexAny(name, "[<"); i >= 0 {
		stem = name[:i]
	}
	return name[strings.LastIndexAny(stem, "./:")+1:]
}

var separators = strings.NewReplacer("_", "", "-", "")

// looseName returns what max_hp, max-hp and MaxHP have in common.
func looseName(name string) string { return strings.ToLower(separators.Replace(name)) }

// A nameIndex has the positions of the fields, variants or members of one type.
type nameIndex struct {
	exact map[string]int
	loose map[string]int // -1 where several have the name
}

func newNameIndex(t *archive.Type) nameIndex {
	index := nameIndex{exact: map[string]int{}, loose: map[string]int{}}
	exported := map[string]int{}
	unexported := index.loose
	for i, name := range encoded.Names(t) {
		index.exact[name] = i
		name = bareName(name)
		positions := unexported
		if first, _ := utf8.DecodeRuneInString(name); unicode.IsUpper(first) {
			positions = exported
		}
		key := looseName(name)
		if _, taken := positions[key]; taken {
			positions[key] = -1
		} else {
			positions[key] = i
		}
	}
	// The key hp means the field HP, and not a private hP beside it.
	maps.Copy(index.loose, exported)
	return index
}

// Find returns the position of the field, variant or member with a name, or else of the only one that
// differs from it just in case, underscores, hyphens and package. It returns -1 if there is none.
func (c *Converter) Find(t *archive.Type, name string) int {
	index, ok := c.names[t]
	if !ok {
		if c.names == nil {
			c.names = map[*archive.Type]nameIndex{}
		}
		index = newNameIndex(t)
		c.names[t] = index
	}
	if i, ok := index.exact[name]; ok {
		return i
	}
	if i, ok := index.loose[looseName(name)]; ok {
		return i
	}
	return -1
}

// FindRenamed is [Converter.Find] for the name that the options give a key.
func (c *Converter) FindRenamed(t Target, key string) int {
	if name, ok := c.Renamed(t, key); ok {
		if i := c.Find(t.Type, name); i >= 0 {
			return i
		}
	}
	return c.Find(t.Type, key)
}

// Renamed returns the name that the options give a key within t, if they give one.
func (c *Converter) Renamed(t Target, key string) (string, bool) {
	name := c.options.fields[field{t.owner, key}]
	return name, name != "" && name != dropped
}

// Dropped reports whether the options say that a key within t is not wanted.
func (c *Converter) Dropped(t Target, key string) bool {
	return c.options.fields[field{t.owner, key}] == dropped
}
