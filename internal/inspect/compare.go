package inspect

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/inspect/syntax"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func (c *compiler) comparison(e syntax.Expr) (filter, error) {
	searching := e.Op == syntax.Contains || e.Op == syntax.Lacks
	if !searching && (e.Left.Is(syntax.Number) || e.Left.Is(syntax.Text)) {
		e.Left, e.Right = e.Right, e.Left
		e.Op = e.Op.Mirror()
	}
	if e.Left.IsWord("id") {
		return c.identity(e)
	}
	p, err := c.path(e.Left)
	switch {
	case err != nil:
		return nil, err
	case searching:
		return c.containing(p, e)
	case e.Right.IsWord("nil") || e.Right.IsWord("null"):
		return c.missing(p, e)
	}
	p = p.settled(true)
	t := p.Type
	if isTime(t) {
		return c.againstTime(p, e.Op, e.Right)
	}
	if !encoded.IsScalar(t) && t.Kind != archive.Union {
		advice := "compare one of its elements or its len()"
		if fields := p.Fields(); len(fields) > 1 {
			advice = "compare a field, such as " + fields[0].String()
		} else if t.Kind == archive.Struct {
			advice = "write " + p.text + " or !" + p.text
		} else if encoded.IsComplex(t) {
			advice = "compare its .Real or .Imag"
		}
		return nil, e.Left.Errorf("%s is %s; %s", p, describe(t), advice)
	}
	if e.Op.Orders() && (t.Kind == archive.Bool || t.Kind == archive.Prefab || t.Kind == archive.Union) {
		return nil, e.At.Errorf("%s is %s, which has no order; use == or !=", p, describe(t))
	}
	f, err := c.against(p, e.Op, e.Right)
	if err == nil {
		return f, nil
	}
	// What is no value of the type may be another field.
	if e.Right.Is(syntax.Number) || e.Right.Is(syntax.Text) {
		return nil, err
	}
	other, pathErr := c.path(e.Right)
	if pathErr == nil {
		return c.fields(p, other.settled(true), e)
	}
	if len(e.Right.Tokens) > 1 || e.Right.Length {
		return nil, pathErr
	}
	return nil, err
}

// against compares the value at a path with a constant.
func (c *compiler) against(p *Path, op syntax.Op, o syntax.Operand) (filter, error) {
	t, text := p.Type, o.Tokens[0].Text
	switch {
	case len(o.Tokens) > 1 || o.Length:
		return nil, o.Errorf("expected a value")
	case t.Kind == archive.String:
		if !o.Is(syntax.Text) {
			return nil, o.Errorf("the field is text; put %s in quotes", text)
		}
		constant := []byte(text)
		return c.where(p, func(data []byte) bool { return op.Holds(bytes.Compare(textOf(data), constant)) }), nil
	case t.Kind == archive.Union:
		i := fieldIndex(t, text)
		if i < 0 {
			return nil, o.Errorf("the interface has no variant %s%s", text, hint(text, fieldNames(t)))
		}
		return c.where(p, func(data []byte) bool {
			return op.Holds(cmp.Compare((&wire.Reader{Data: data}).Uvarint(), uint64(i+1)))
		}), nil
	}
	if t.Kind == archive.Prefab && text == "none" && o.Is(syntax.Text) {
		text = keyNone
	}
	ranks, err := c.w.ranks(t, op, text)
	if err != nil {
		return nil, o.Errorf("%v", err)
	}
	if p.flat() {
		return c.within(p, ranks), nil
	}
	return c.where(p, func(data []byte) bool { return ranks.hold(rankOf(t, data)) }), nil
}

// identity tests the entity itself. An index without a generation stands for any.
func (c *compiler) identity(e syntax.Expr) (filter, error) {
	text := e.Right.Tokens[0].Text
	id, err := archive.ParseID(text)
	if err != nil || len(e.Right.Tokens) > 1 || e.Op == syntax.Contains || e.Op == syntax.Lacks {
		return nil, e.Right.Errorf("compare id with an entity, as in id == 12 or id == 12v3")
	}
	first, last := entityRank(id), entityRank(id)
	if !strings.Contains(text, "v") {
		last |= math.MaxUint32
	}
	ranks := around(e.Op, first, last, math.MaxUint64)
	c.entities = true
	return func(*job) set {
		found := newSet(c.w.indices())
		for _, t := range c.w.Archive.Tables {
			if t.Role != archive.Component {
				continue
			}
			for _, id := range t.IDs {
				if ranks.hold(entityRank(id)) {
					found.add(id)
				}
			}
		}
		return found
	}, nil
}

func (c *compiler) missing(p *Path, e syntax.Expr) (filter, error) {
	for hops := 0; p.Type.Kind == archive.Struct && len(p.Type.Fields) == 1 && hops < maxHops; hops++ {
		p = p.field(0)
	}
	t := p.Type
	if !encoded.Nullable(t) || e.Op.Orders() {
		return nil, e.Right.Errorf("%s is %s, and cannot be %s nil", p, describe(t), e.Op)
	}
	return c.where(p, func(data []byte) bool {
		isNil := wire.Uint(data[:t.MinSize()]) == 0
		return isNil == (e.Op == syntax.Equal)
	}), nil
}

// fields compares two values of one entity, or one of them with a resource's.
func (c *compiler) fields(left, right *Path, e syntax.Expr) (filter, error) {
	op := e.Op
	if left.Schema.Role == archive.Resource {
		left, right = right, left
		op = op.Mirror()
	}
	lt, rt := left.Type, right.Type
	if !encoded.IsScalar(lt) || !encoded.IsScalar(rt) || lt.Kind != rt.Kind && (!encoded.IsNumber(lt) || !encoded.IsNumber(rt)) {
		return nil, e.At.Errorf("%s is %s, and cannot be compared with %s, which is %s", left, describe(lt), right, describe(rt))
	}
	if f := c.flatFields(left, right, op.Holds); f != nil {
		return f, nil
	}
	var first, otherRow []byte
	second := right.reader(func(data []byte) bool {
		if order, ok := compareScalars(lt, first, rt, data); ok {
			return op.Holds(order)
		}
		return op == syntax.Unequal
	})
	both := left.reader(func(data []byte) bool {
		first = data
		return second(otherRow)
	})
	resource, present := c.w.Cell(0, right.Schema)
	return c.scan(left.Schema, func(id archive.ID, row []byte) bool {
		switch {
		case right.Schema == left.Schema:
			otherRow, present = row, true
		case right.Schema.Role == archive.Resource:
			otherRow = resource
		default:
			otherRow, present = c.w.Cell(id, right.Schema)
		}
		return present && both(row)
	}), nil
}

func (c *compiler) containing(p *Path, e syntax.Expr) (filter, error) {
	if len(e.Right.Tokens) > 1 || e.Right.Length {
		return nil, e.Right.Errorf("put the text to search for in quotes")
	}
	s := c.w.textSeeker(e.Right.Tokens[0].Text)
	if !s.within(p.Type) {
		return nil, e.Left.Errorf("%s holds no text: it is %s", p, describe(p.Type))
	}
	return c.where(p, func(data []byte) bool { return s.finds(p.Type, data) == (e.Op == syntax.Contains) }), nil
}

// textSeeker finds strings and prefab keys that contain text, in any case.
func (w *World) textSeeker(text string) *seeker {
	wanted := appendFolded(nil, []byte(text))
	var folded []byte
	contains := func(text []byte) bool {
		folded = appendFolded(folded[:0], text)
		return bytes.Contains(folded, wanted)
	}
	prefabs := []bool{false}
	for _, key := range w.Archive.Prefabs {
		prefabs = append(prefabs, contains([]byte(key)))
	}
	return &seeker{[]archive.Kind{archive.String, archive.Prefab}, func(t *archive.Type, data []byte) bool {
		if t.Kind == archive.Prefab {
			return prefabs[bitsOf(t, data)]
		}
		return contains(textOf(data))
	}}
}

func appendFolded(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case b >= 'A' && b <= 'Z':
			dst = append(dst, b|0x20)
		case b < utf8.RuneSelf:
			dst = append(dst, b)
		default:
			if r, size := utf8.DecodeRune(text[i:]); size > 1 {
				dst = utf8.AppendRune(dst, unicode.ToLower(unicode.ToUpper(r)))
				i = i + size - 1
			} else {
				dst = append(dst, b)
			}
		}
	}
	return dst
}
