package archive

import (
	"bytes"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
)

// Validate checks that the archive is a consistent world within the limits, and that every row is a
// value of its type. Code that walks an archive may rely on that. A reference to a dead entity is
// no error.
func (a *Archive) Validate(env Env) error {
	env.Limits = env.Limits.WithDefaults()
	if err := a.checkNames(env.Limits); err != nil {
		return err
	}
	size := 0
	for i, t := range a.Tables {
		if i > 0 && a.Tables[i-1].Compare(t) >= 0 {
			return fault.Corrupt("%s occurs twice or out of order", t)
		}
		if err := a.checkTable(t, &env); err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		size += t.Size()
		if size > env.Limits.Bytes || size < 0 {
			return Exceeded("Bytes", env.Limits.Bytes)
		}
	}
	return a.checkIDs(&env)
}

func (a *Archive) checkNames(limits Limits) error {
	if a.GameVersion < 0 || a.GameVersion > math.MaxInt32 {
		return fault.Corrupt("the game version %d is out of range", a.GameVersion)
	}
	names := append([]string{a.Game, a.Envelope.Label}, a.Prefabs...)
	for i, s := range a.Schemas {
		if i > 0 && a.Schemas[i-1].Name >= s.Name {
			return fault.Corrupt("schema %s occurs twice or out of order", s.Name)
		}
		names = append(names, s.Name)
	}
	for _, name := range names {
		if len(name) > limits.Name {
			return Exceeded("Name", limits.Name)
		}
		if !utf8.ValidString(name) {
			return fault.Corrupt("the name %q is not UTF-8", name)
		}
	}
	seen := map[string]bool{"": true}
	for _, key := range a.Prefabs {
		if seen[key] {
			return fault.Corrupt("the prefab key %q is empty or occurs twice", key)
		}
		seen[key] = true
	}
	return nil
}

func (a *Archive) checkTable(t *Table, env *Env) error {
	switch {
	case len(t.IDs) == 0:
		return fault.Corrupt("it has no rows")
	case t.Role > Free, t.Role != Component && t.Role != Free && len(t.Columns) != 1:
		return fault.Corrupt("its role cannot have these columns")
	}
	for i := range t.Columns {
		c := &t.Columns[i]
		switch {
		case a.Schema(c.Schema.Name) != c.Schema || c.Schema.Role != t.Role:
			return fault.Corrupt("%s has no schema with this role", c.Schema.Name)
		case i > 0 && compareColumns(t.Columns[i-1], *c) >= 0:
			return fault.Corrupt("%s occurs twice or out of order", c.Schema.Name)
		case !c.hasRows(len(t.IDs)):
			return fault.Corrupt("%s does not have %d rows", c.Schema.Name, len(t.IDs))
		case !c.Schema.Type.needsCheck(), c.hasOnlyShortStrings():
			continue
		}
		check := rowChecker{prefabs: uint64(len(a.Prefabs)), limit: env.Limits.Depth}
		for row, id := range t.IDs {
			check.Data = c.Row(row)
			check.value(c.Schema.Type, 0)
			if err := check.End(); err != nil {
				return fmt.Errorf("%s of %s: %w", c.Schema.Name, id, err)
			}
			if row%2048 == 2047 {
				env.Yield()
			}
		}
	}
	return nil
}

func (c *Column) hasRows(n int) bool {
	if size := c.Schema.Type.size; size >= 0 {
		return int64(len(c.Data)) == int64(n)*int64(size)
	}
	last := uint32(0)
	for _, end := range c.Ends {
		if end < last {
			return false
		}
		last = end
	}
	return len(c.Ends) == n && int64(last) == int64(len(c.Data))
}

// hasOnlyShortStrings is a quick check of the commonest column whose rows vary in size: a name, which
// is a string or a struct of one. The ends of the rows must have been checked.
func (c *Column) hasOnlyShortStrings() bool {
	t := c.Schema.Type
	if t.Kind == Struct && len(t.Fields) == 1 {
		t = t.Fields[0].Type
	}
	if t.Kind != String {
		return false
	}
	start := uint32(0)
	for _, end := range c.Ends {
		if end == start || end-start > 0x80 || uint32(c.Data[start]) != end-start-1 {
			return false
		}
		start = end
	}
	return true
}

// needsCheck reports whether some bytes of the right length are not a value of t.
func (t *Type) needsCheck() bool { return t.size < 0 || t.Holds(Bool) || t.Holds(Prefab) }

type rowChecker struct {
	wire.Reader
	prefabs uint64
	limit   int
}

func (c *rowChecker) value(t *Type, depth int) {
	if depth > c.limit {
		c.Fail(Exceeded("Depth", c.limit))
	}
	if !t.needsCheck() || c.Err != nil {
		c.Take(t.min)
		return
	}
	switch t.Kind {
	case Bool:
		c.Bool()
	case Prefab:
		if n := c.Uint(4); n > c.prefabs {
			c.Corrupt("it refers to prefab %d of %d", n, c.prefabs)
		}
	case String:
		c.Bytes()
	case Array:
		c.elements(t.Elem, t.Len, depth)
	case Slice:
		c.elements(t.Elem, max(c.Len(t.Elem.min), 0), depth)
	case Map:
		c.entries(t, depth)
	case Pointer:
		if c.Bool() {
			c.value(t.Elem, depth+1)
		}
	case Union:
		if n := c.Int(len(t.Fields)); n > 0 {
			c.value(t.Fields[n-1].Type, depth+1)
		}
	default:
		for _, f := range t.Fields {
			c.value(f.Type, depth+1)
		}
	}
}

func (c *rowChecker) elements(t *Type, n, depth int) {
	if !t.needsCheck() {
		c.Take(n * t.size)
		return
	}
	for ; n > 0 && c.Err == nil; n-- {
		c.value(t, depth+1)
	}
}

func (c *rowChecker) entries(t *Type, depth int) {
	var last []byte
	for n := c.Len(t.EntrySize()); n > 0 && c.Err == nil; n-- {
		entry := c.Data
		c.value(t.Key, depth+1)
		c.value(t.Elem, depth+1)
		entry = entry[:len(entry)-len(c.Data)]
		if bytes.Compare(last, entry) > 0 {
			c.Corrupt("the entries of a map are out of order")
		}
		last = entry
	}
}
