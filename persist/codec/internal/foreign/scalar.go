package foreign

import (
	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func number(dst []byte, t Target, n *token.Node) ([]byte, error) {
	var bits uint64
	var err error
	switch {
	case t.Kind.Integer():
		bits, err = n.Number.Int(t.Size(), t.Kind.Signed())
	case encoded.IsFloat(t.Type):
		bits, err = n.Number.Float(t.Size())
	case t.Kind == archive.String && n.Number.Form == token.Decimal:
		// It is a number that is saved as its digits, such as a big.Int.
		return wire.AppendText(dst, n.Number.Text), nil
	default:
		return nil, Misfit(t, n)
	}
	return appendBits(dst, t, n, bits, err)
}

// appendBits appends a scalar, unless there was an error in reading it.
func appendBits(dst []byte, t Target, n *token.Node, bits uint64, err error) ([]byte, error) {
	if err != nil {
		return nil, Mismatch(n, "%v", err)
	}
	return wire.AppendUint(dst, bits, t.Size()), nil
}

// text appends a string, which is also the form of any scalar that is the key of a map.
func (c *Converter) text(dst []byte, t Target, n *token.Node) ([]byte, error) {
	switch {
	case t.Kind == archive.String:
		return wire.AppendText(dst, n.Text), nil
	case t.Kind == archive.Prefab:
		return c.prefab(dst, t, n)
	case t.Kind == archive.Entity:
		id, err := archive.ParseID(n.Text)
		return appendBits(dst, t, n, uint64(id), err)
	case t.Kind == archive.Bool && (n.Text == "true" || n.Text == "false"):
		return wire.AppendBool(dst, n.Text == "true"), nil
	case encoded.IsFloat(t.Type):
		bits, err := token.ParseFloat(n.Text, t.Size())
		return appendBits(dst, t, n, bits, err)
	case t.Kind.Integer():
		return c.integer(dst, t, n)
	}
	return nil, Misfit(t, n)
}

func (c *Converter) prefab(dst []byte, t Target, n *token.Node) ([]byte, error) {
	if n.Text == "" {
		return encoded.AppendZero(dst, t.Type), nil
	}
	ref, err := c.prefabs.Prefab([]byte(n.Text))
	return wire.AppendUint(dst, ref, t.Size()), At(n, err)
}

// integer appends the member of an enum that a string names, or the number that it spells.
func (c *Converter) integer(dst []byte, t Target, n *token.Node) ([]byte, error) {
	if len(t.Members) > 0 {
		if i := c.FindRenamed(t, n.Text); i >= 0 {
			return wire.AppendUint(dst, t.Members[i].Value, t.Size()), nil
		}
		if !token.LooksNumeric(n.Text) {
			return nil, Mismatch(n, "there is no member %s%s", token.Quote(n.Text), suggest.Hint(n.Text, encoded.Names(t.Type)))
		}
	}
	bits, err := token.DecimalOf(n.Text).Int(t.Size(), t.Kind.Signed())
	return appendBits(dst, t, n, bits, err)
}

// Bytes appends the binary data of a node as a string, or as a slice or an array of bytes.
func Bytes(dst []byte, t Target, n *token.Node, data string) ([]byte, error) {
	switch {
	case t.Kind == archive.String:
		return wire.AppendText(dst, data), nil
	case encoded.IsBytes(t.Type):
		return append(wire.AppendLen(dst, len(data), 1), data...), nil
	case t.Kind == archive.Array && t.Elem.Kind == archive.Uint8 && t.Len == len(data):
		return append(dst, data...), nil
	}
	return nil, Misfit(t, n)
}
