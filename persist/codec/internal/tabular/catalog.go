package tabular

import (
	"math"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
)

// A Catalog gives names to the columns of some schemas, and finds the column that a name means.
type Catalog struct {
	schemas []*archive.Schema
	byName  map[string]*archive.Schema
	aliases map[string][]alias // in lower case
	longest int
	layouts map[*archive.Schema]*layout
	memory  *overhead.Budget
}

// An alias is one way to name a schema. The lowest rank wins: the full name, then the short name,
// then the last part, and all of a save's own schemas before the game's. A name in
// another case comes after all of those.
type alias struct {
	schema *archive.Schema
	name   string
	rank   int
}

const ranks = 3

// NewCatalog returns the catalog of a save's schemas and, where it lacks them, of the game's. It
// charges memory, which may be nil, for the columns of each schema that is looked at.
func NewCatalog(own, game []*archive.Schema, memory *overhead.Budget) *Catalog {
	c := &Catalog{byName: map[string]*archive.Schema{}, aliases: map[string][]alias{}, layouts: map[*archive.Schema]*layout{}, memory: memory}
	for i, schemas := range [][]*archive.Schema{own, game} {
		for _, s := range schemas {
			if c.byName[s.Name] != nil {
				continue
			}
			c.schemas = append(c.schemas, s)
			c.byName[s.Name] = s
			c.longest = max(c.longest, len(s.Name))
			short := entitydoc.ShortName(s.Name)
			head, _, _ := strings.Cut(short, "[")
			names := [ranks]string{s.Name, short, short[strings.LastIndexByte(head, '.')+1:]}
			for rank, name := range names {
				if rank == 0 || name != names[rank-1] {
					key := strings.ToLower(name)
					c.aliases[key] = append(c.aliases[key], alias{s, name, ranks*i + rank})
				}
			}
		}
	}
	return c
}

func (c *Catalog) layout(s *archive.Schema) *layout {
	if c.layouts[s] == nil {
		c.layouts[s] = newLayout(s.Type)
		for _, leaf := range c.layouts[s].leaves {
			c.memory.Charge(columnCost + 2*len(leaf.path))
		}
	}
	return c.layouts[s]
}

// name returns the plainest name of a leaf that means nothing else.
func (c *Catalog) name(s *archive.Schema, i int) string {
	path := c.layout(s).leaves[i].path
	for _, prefix := range []string{entitydoc.ShortName(s.Name), s.Name} {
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
	best := math.MaxInt
	try := func(a alias, prefix, path string) {
		if c.memory.Err() != nil {
			return
		}
		l := c.layout(a.schema)
		for _, i := range l.byPath[strings.ToLower(path)] {
			rank := a.rank
			if a.name != prefix || l.leaves[i].path != path {
				rank += 2 * ranks
			}
			if rank < best {
				best, found = rank, found[:0]
			}
			if rank == best {
				found = append(found, match{a.schema, i})
			}
		}
	}
	if quoted, err := strconv.QuotedPrefix(name); err == nil && name[0] == '"' {
		if full, _ := strconv.Unquote(quoted); c.byName[full] != nil {
			try(alias{schema: c.byName[full]}, "", name[len(quoted):])
		}
		return found
	}
	for end := range min(len(name), c.longest) + 1 {
		if end == len(name) || name[end] == '.' {
			for _, a := range c.aliases[strings.ToLower(name[:end])] {
				try(a, name[:end], name[end:])
			}
		}
	}
	return found
}

// find returns the one leaf that a name means.
func (c *Catalog) find(name string) (match, error) {
	found := c.matches(name)
	if err := c.memory.Err(); err != nil {
		return match{}, err
	}
	switch len(found) {
	case 0:
		return match{}, fault.Corrupt("there is no column %s%s; if it holds notes, name it %s", token.Quote(name), suggest.Hint(name, c.candidates(name)), token.Quote("#"+name))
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
		s := c.byName[suggest.Name(name, names)]
		for i := range c.layout(s).leaves {
			columns = append(columns, c.name(s, i))
		}
		name = name[:max(0, strings.LastIndexAny(name, "._ "))]
	}
	return columns
}
