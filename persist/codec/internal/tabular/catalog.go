package tabular

import (
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/document"
	"github.com/cairn-ecs/cairn/internal/fault"
	"github.com/cairn-ecs/cairn/internal/nearest"
	"github.com/cairn-ecs/cairn/internal/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Catalog gives names to the columns of some schemas, and finds the column that a name means.
type Catalog struct {
	schemas []*archive.Schema
	aliases map[string][]alias
	longest int
	layouts map[*archive.Schema]*layout
}

// An alias is one way to name a schema. The lowest rank wins: the full name, then the short name,
// then the last part, and all of a save's own schemas before the game's.
type alias struct {
	schema *archive.Schema
	rank   int
}

const ranks = 3

// NewCatalog returns the catalog of a save's schemas and, where it lacks them, of the game's.
func NewCatalog(own, game []*archive.Schema) *Catalog {
	c := &Catalog{aliases: map[string][]alias{}, layouts: map[*archive.Schema]*layout{}}
	for i, schemas := range [][]*archive.Schema{own, game} {
		for _, s := range schemas {
			if c.exactly(s.Name) != nil {
				continue
			}
			c.schemas, c.longest = append(c.schemas, s), max(c.longest, len(s.Name))
			short := document.ShortName(s.Name)
			head, _, _ := strings.Cut(short, "[")
			names := [ranks]string{s.Name, short, short[strings.LastIndexByte(head, '.')+1:]}
			for rank, name := range names {
				if rank == 0 || name != names[rank-1] {
					c.aliases[name] = append(c.aliases[name], alias{s, ranks*i + rank})
				}
			}
		}
	}
	return c
}

func (c *Catalog) exactly(name string) *archive.Schema {
	for _, a := range c.aliases[name] {
		if a.schema.Name == name {
			return a.schema
		}
	}
	return nil
}

func (c *Catalog) layout(s *archive.Schema) *layout {
	if c.layouts[s] == nil {
		c.layouts[s] = newLayout(s.Type)
	}
	return c.layouts[s]
}

// name returns the plainest name of a leaf that means nothing else.
func (c *Catalog) name(s *archive.Schema, i int) string {
	path := c.layout(s).leaves[i].path
	for _, prefix := range []string{document.ShortName(s.Name), s.Name} {
		name := prefix + path
		if found := c.matches(name); len(found) == 1 && found[0] == (match{s, i}) && prefix != "" &&
			!isNote(name) && !isID(name) && strings.TrimSpace(name) == name && !strings.ContainsFunc(prefix, isControl) {
			return name
		}
	}
	return strconv.QuoteToASCII(s.Name) + path
}

func isControl(r rune) bool { return r < ' ' }

func isID(name string) bool { return strings.EqualFold(name, ID) }

// isNote reports whether a column is a person's own, which is not read.
func isNote(name string) bool { return strings.HasPrefix(name, "#") }

type match struct {
	schema *archive.Schema
	leaf   int
}

// matches returns the leaves of the best rank that a name could mean.
func (c *Catalog) matches(name string) (found []match) {
	if quoted, err := strconv.QuotedPrefix(name); err == nil && name[0] == '"' {
		full, _ := strconv.Unquote(quoted)
		if s := c.exactly(full); s != nil {
			if i, ok := c.layout(s).byPath[name[len(quoted):]]; ok {
				return []match{{s, i}}
			}
		}
		return nil
	}
	best := 2 * ranks
	for end := range min(len(name), c.longest) + 1 {
		if end < len(name) && name[end] != '.' {
			continue
		}
		for _, a := range c.aliases[name[:end]] {
			if i, ok := c.layout(a.schema).byPath[name[end:]]; ok && a.rank <= best {
				if a.rank < best {
					best, found = a.rank, found[:0]
				}
				found = append(found, match{a.schema, i})
			}
		}
	}
	return found
}

// find returns the one leaf that a name means.
func (c *Catalog) find(name string) (match, error) {
	switch found := c.matches(name); len(found) {
	case 0:
		return match{}, fault.Corrupt("there is no column %s%s", token.Quote(name), nearest.Hint(name, c.candidates(name)))
	case 1:
		return found[0], nil
	default:
		return match{}, fault.Corrupt("the column %s could belong to %s or to %s; write %s or %s", token.Quote(name),
			found[0].schema.Name, found[1].schema.Name, c.name(found[0].schema, found[0].leaf), c.name(found[1].schema, found[1].leaf))
	}
}

// candidates returns the columns of the schemas whose names are nearest to some start of name.
func (c *Catalog) candidates(name string) []string {
	names := make([]string, len(c.schemas))
	for i, s := range c.schemas {
		names[i] = s.Name
	}
	columns := []string{ID}
	for tries := 0; tries < 4 && name != "" && len(names) > 0; tries++ {
		s := c.exactly(nearest.Name(name, names))
		for i := range c.layout(s).leaves {
			columns = append(columns, c.name(s, i))
		}
		name = name[:max(0, strings.LastIndexAny(name, "._ "))]
	}
	return columns
}
