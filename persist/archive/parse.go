package archive

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

const (
	maxTypeDepth = 200
	maxTypeText  = 1 << 20
	maxTypeSize  = 1 << 29
	// maxValuesPerByte bounds the values in a type for each of its bytes, since an array of empty structs
	// takes time to walk and no space in a file.
	maxValuesPerByte = 1024
)

// ParseType reads a type expression, which [Type] describes.
func ParseType(expr string) (*Type, error) {
	p := parser{rest: expr, labels: map[string]*label{}, weights: map[*Type]int64{}}
	if len(expr) > maxTypeText {
		return nil, fault.New(fault.ErrLimit, "its type takes %d bytes to write down, and the most is %d", len(expr), maxTypeText)
	}
	t := p.parse(0)
	if strings.TrimSpace(p.rest) != "" {
		p.fail("expected the end")
	}
	for _, node := range p.nodes {
		p.measure(node)
	}
	if p.problem != "" {
		return nil, fault.Corrupt("bad type at character %d: %s", len(expr)-p.left+1, p.problem)
	}
	p.spreadKinds()
	return t, nil
}

// spreadKinds tells each type which kinds it holds. Recursive types need several rounds.
func (p *parser) spreadKinds() {
	for changed := true; changed; {
		changed = false
		for _, node := range p.nodes {
			before := node.holds
			node.holds |= 1 << node.Kind
			node.each(func(inner *Type) { node.holds |= inner.holds })
			changed = changed || node.holds != before
		}
	}
}

type parser struct {
	rest    string
	nodes   []*Type // inner ones first
	labels  map[string]*label
	weights map[*Type]int64 // values in the zero value; 0 while being measured
	problem string
	left    int // how much of the text was unread at the problem
}

type label struct {
	t    *Type
	used bool
}

func (p *parser) fail(format string, args ...any) {
	if p.problem == "" {
		p.problem = fmt.Sprintf(format, args...)
		p.left = len(p.rest)
	}
	p.rest = ""
}

func (p *parser) accept(token string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), token)
	return ok
}

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail("expected %q", token)
	}
}

func (p *parser) word() string {
	p.accept("")
	n := wordLen(p.rest)
	word := p.rest[:n]
	p.rest = p.rest[n:]
	return word
}

// list reads names up to the closing token, calling item after each.
func (p *parser) list(end string, item func(name string)) {
	seen := map[string]bool{}
	for p.problem == "" && !p.accept(end) {
		if len(seen) > 0 {
			p.expect(",")
		}
		name := p.word()
		if quoted, err := strconv.QuotedPrefix(p.rest); name == "" && err == nil {
			name, _ = strconv.Unquote(quoted)
			p.rest = p.rest[len(quoted):]
		}
		switch {
		case name == "" || !utf8.ValidString(name):
			p.fail("expected a name or %q", end)
		case seen[name]:
			p.fail("the name %q occurs twice", name)
		}
		seen[name] = true
		item(name)
	}
}

func (p *parser) parse(depth int) *Type {
	t := &Type{}
	if depth > maxTypeDepth {
		p.fail("it nests more than %d deep", maxTypeDepth)
		return t
	}
	var own *label
	if p.accept("#") {
		name := p.word()
		known := p.labels[name]
		defines := p.accept("=")
		if defines == (known != nil) {
			p.fail("#%s must be defined once, before it is used", name)
			return t
		}
		if !defines {
			known.used = true
			return known.t
		}
		own = &label{t: t}
		p.labels[name] = own
	}
	p.body(t, depth+1)
	if own != nil && !own.used {
		// Printing a type whose parts are shared could take exponential time.
		p.fail("only a type that contains itself may have a label")
	}
	p.nodes = append(p.nodes, t)
	return t
}

func (p *parser) body(t *Type, depth int) {
	switch {
	case p.accept("*"):
		t.Kind = Pointer
		t.Elem = p.parse(depth)
	case p.accept("[]"):
		t.Kind = Slice
		t.Elem = p.parse(depth)
	case p.accept("["):
		n, err := strconv.ParseUint(p.word(), 10, 31)
		if err != nil {
			p.fail("expected the length of an array")
		}
		p.expect("]")
		t.Kind = Array
		t.Len = int(n)
		t.Elem = p.parse(depth)
	case p.accept("map["):
		t.Kind = Map
		t.Key = p.parse(depth)
		p.expect("]")
		t.Elem = p.parse(depth)
	case p.accept("union{"):
		t.Kind = Union
		p.fields(t, depth)
	case p.accept("{"):
		t.Kind = Struct
		p.fields(t, depth)
	default:
		p.scalar(t)
	}
}

func (p *parser) fields(t *Type, depth int) {
	p.list("}", func(name string) { t.Fields = append(t.Fields, Field{Name: name, Type: p.parse(depth)}) })
}

func (p *parser) scalar(t *Type) {
	word := p.word()
	kind, ok := scalarKind(word)
	if !ok {
		p.fail("expected a type, and found %q", word)
		return
	}
	t.Kind = kind
	if !t.Kind.Integer() || !p.accept("(") {
		return
	}
	bits := 8 * kinds[t.Kind].size
	taken := map[uint64]bool{}
	p.list(")", func(name string) {
		p.expect("=")
		sign := ""
		if p.accept("-") {
			sign = "-"
		}
		number := sign + p.word()
		value, err := strconv.ParseUint(number, 10, bits)
		if t.Kind.Signed() {
			var signed int64
			signed, err = strconv.ParseInt(number, 10, bits)
			value = uint64(signed)
		}
		if err != nil || taken[value] {
			p.fail("member %s needs a value of its own that fits %s", name, t.Kind)
		}
		taken[value] = true
		t.Members = append(t.Members, Member{Name: name, Value: value})
	})
}

// scalarKind returns the kind that is written as one word.
func scalarKind(word string) (Kind, bool) {
	for i, k := range kinds {
		if k.name == word {
			return Kind(i), k.size >= 0 || Kind(i) == String
		}
	}
	return 0, false
}

// measure sets the sizes of t, and returns its weight: the number of values within its zero value.
func (p *parser) measure(t *Type) int64 {
	weight, seen := p.weights[t]
	if seen && weight == 0 {
		p.fail("a type contains itself with no pointer, slice, map or union between")
	}
	if seen || p.problem != "" {
		return weight
	}
	p.weights[t] = 0
	weight = 1
	least := int64(max(kinds[t.Kind].size, 1))
	fixed := kinds[t.Kind].size >= 0
	if t.Kind == Array || t.Kind == Struct {
		least, fixed = 0, true
		count := int64(1)
		if t.Kind == Array {
			count = int64(t.Len)
		}
		t.each(func(inner *Type) {
			weight += count * min(p.measure(inner), 1<<31)
			least += count * int64(inner.min)
			fixed = fixed && (inner.size >= 0 || count == 0)
		})
	}
	if least > maxTypeSize || weight > maxValuesPerByte*(least+1) {
		p.fail("one value is too large")
		return 1
	}
	t.min = int(least)
	t.size = -1
	if fixed {
		t.size = t.min
	}
	p.weights[t] = weight
	return weight
}
