package foreign

import (
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// A Converter turns the values of a file into rows of the game's types. Its errors are of type [*Error].
type Converter struct {
	// Dialect appends one value. It deals with the forms that are peculiar to its format, such as those
	// of entities and structs, and leaves the rest to [Converter.Common].
	Dialect func(dst []byte, t Target, n *token.Node) ([]byte, error)

	options *Options
	limits  archive.Limits
	prefabs rowcodec.Decoder // only numbers the keys of prefabs
	names   map[*archive.Type]nameIndex
	depth   int
}

// Convert appends a value by the dialect, within the limits.
func (c *Converter) Convert(dst []byte, t Target, n *token.Node) ([]byte, error) {
	// The file's nesting is bounded already, but a recursive type can wrap one value for ever.
	if c.depth > token.MaxDepth(c.limits) {
		return nil, At(n, archive.Exceeded("Depth", c.limits.Depth))
	}
	if len(dst) > c.limits.Bytes {
		return nil, At(n, archive.Exceeded("Bytes", c.limits.Bytes))
	}
	c.depth++
	dst, err := c.Dialect(dst, t, n)
	c.depth--
	return dst, err
}

// Common appends a value that has the same form in every format.
func (c *Converter) Common(dst []byte, t Target, n *token.Node) ([]byte, error) {
	switch {
	case n.Kind == token.Null && encoded.Nullable(t.Type):
		return encoded.AppendZero(dst, t.Type), nil
	case t.Kind == archive.Pointer:
		return c.Convert(append(dst, 1), t.Element(), n)
	case t.Kind == archive.Map && (n.Kind == token.Object || n.Kind == token.Array):
		return c.entries(dst, t, n)
	case t.Kind == archive.Bool && n.Kind == token.Bool:
		return wire.AppendBool(dst, n.Bool), nil
	case n.Kind == token.Array:
		return c.list(dst, t, n)
	case n.Kind == token.Number:
		return number(dst, t, n)
	case n.Kind == token.String:
		return c.text(dst, t, n)
	case n.Kind == token.Binary:
		return Bytes(dst, t, n, n.Text)
	}
	return nil, Misfit(t, n)
}

// Fields appends a struct, given a value for each field. A field whose node is unset is zero.
func (c *Converter) Fields(dst []byte, t Target, values []token.Node) ([]byte, error) {
	for i, f := range t.Fields {
		if values[i].Kind == token.Invalid {
			dst = encoded.AppendZero(dst, f.Type)
			continue
		}
		var err error
		dst, err = c.Convert(dst, t.Field(i), &values[i])
		if err != nil {
			return nil, Within(err, "."+f.Name)
		}
	}
	return dst, nil
}

// Variant appends a union that holds variant i.
func (c *Converter) Variant(dst []byte, t Target, i int, n *token.Node) ([]byte, error) {
	dst, err := c.Convert(wire.AppendInt(dst, i+1), t.Field(i), n)
	if err != nil {
		return nil, Within(err, "."+t.Fields[i].Name)
	}
	return dst, nil
}

func (c *Converter) list(dst []byte, t Target, n *token.Node) ([]byte, error) {
	var elem Target
	switch {
	case t.Kind == archive.Slice:
		dst = wire.AppendLen(dst, len(n.Elems), t.EntrySize())
		elem = t.Element()
	case t.Kind == archive.Array && len(n.Elems) == t.Len:
		elem = t.Element()
	case encoded.IsComplex(t.Type) && len(n.Elems) == 2:
		elem = t.As(encoded.Part(t.Type))
	default:
		return nil, Misfit(t, n)
	}
	for i := range n.Elems {
		var err error
		dst, err = c.Convert(dst, elem, &n.Elems[i])
		if err != nil {
			return nil, Within(err, "["+strconv.Itoa(i)+"]")
		}
	}
	return dst, nil
}

// entries appends a map, from an object or from an array of [key, value] pairs.
func (c *Converter) entries(dst []byte, t Target, n *token.Node) ([]byte, error) {
	var sorter wire.Sorter
	handle := sorter.Open()
	seen := make(map[string]bool, len(n.Elems))
	dst = wire.AppendLen(dst, len(n.Elems), t.EntrySize())
	for i := range n.Elems {
		sorter.Mark(dst)
		var err error
		dst, err = c.entry(dst, t, n, i, seen)
		if err != nil && n.Kind == token.Object {
			return nil, Within(err, "["+token.Quote(n.Elems[i].Key)+"]")
		}
		if err != nil {
			return nil, Within(err, "["+strconv.Itoa(i)+"]")
		}
	}
	sorter.Sort(dst, handle)
	return dst, nil
}

// entry appends entry i of a map. seen has the encoded keys so far.
func (c *Converter) entry(dst []byte, t Target, entries *token.Node, i int, seen map[string]bool) ([]byte, error) {
	keyType, entry := t.mapKey(), &entries.Elems[i]
	var key, value *token.Node
	switch {
	case entries.Kind == token.Object:
		keyType.IsKey = true
		key = &token.Node{Kind: token.String, Text: entry.Key, Pos: entry.Pos}
		value = entry
	case len(entry.Elems) == 2:
		key, value = &entry.Elems[0], &entry.Elems[1]
	default:
		return nil, Mismatch(entry, "an entry of this map is [key, value]")
	}
	start := len(dst)
	dst, err := c.Convert(dst, keyType, key)
	if err != nil {
		return nil, err
	}
	if seen[string(dst[start:])] {
		return nil, Mismatch(entry, "this key and another are the same %s", t.Key)
	}
	seen[string(dst[start:])] = true
	return c.Convert(dst, t.Element(), value)
}
