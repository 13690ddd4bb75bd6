package archive

import (
	"strconv"
	"unicode"
)

// A Kind is a sort of value, with one encoding.
type Kind uint8

// The kinds. Numbers are little-endian at their full width, and counts are varints.
const (
	Bool Kind = iota // a byte, 0 or 1
	Int8
	Int16
	Int32
	Int64
	Uint8
	Uint16
	Uint32
	Uint64
	Float32
	Float64
	Complex64  // two Float32
	Complex128 // two Float64
	Entity     // an [ID], 8 bytes
	Prefab     // 4 bytes: a position in [Archive.Prefabs] counted from 1, or 0 for none
	String     // a count of bytes, and any bytes
	Array      // Len elements
	Slice      // 0 for nil, or the count plus 1 and the elements
	Map        // like a slice of key and element, sorted by their bytes
	Pointer    // 0 for nil, or 1 and the element
	Struct     // the fields in order, with no padding
	Union      // a Go interface: 0 for nil, or the position in Fields plus 1 and that variant
)

var kinds = [...]struct {
	name string
	size int
}{
	{"bool", 1}, {"int8", 1}, {"int16", 2}, {"int32", 4}, {"int64", 8},
	{"uint8", 1}, {"uint16", 2}, {"uint32", 4}, {"uint64", 8},
	{"float32", 4}, {"float64", 8}, {"complex64", 8}, {"complex128", 16}, {"entity", 8}, {"prefab", 4},
	{"string", -1}, {"array", -1}, {"slice", -1}, {"map", -1}, {"pointer", -1}, {"struct", -1}, {"union", -1},
}

// String returns the kind's name.
func (k Kind) String() string {
	if int(k) < len(kinds) {
		return kinds[k].name
	}
	return "kind " + strconv.Itoa(int(k))
}

// Signed reports whether k is a signed integer.
func (k Kind) Signed() bool { return k >= Int8 && k <= Int64 }

// Integer reports whether k is a signed or an unsigned integer.
func (k Kind) Integer() bool { return k >= Int8 && k <= Uint64 }

// A Type is the shape of a value. In every format it is written as an expression:
//
//	{X float64, Y float64}          struct; {} is a tag
//	[]string  [3]int32  *entity     slice, array, pointer
//	map[string]bool                 map
//	uint8(Idle=0, Walking=1)        enum
//	union{"a.Sword" {}, Gold int64} interface, with its variants
//	#1={Next *#1}                   recursive type
//
// A name that is not an identifier is quoted as in Go. A Type built by hand can only be printed;
// the other methods need one from [ParseType] or from a [Schema].
type Type struct {
	Kind    Kind
	Len     int      // of an Array
	Key     *Type    // of a Map
	Elem    *Type    // of an Array, Slice, Map or Pointer
	Fields  []Field  // of a Struct, or the variants of a Union
	Members []Member // make an integer an enum, whose values need not all be members

	size, min int    // size is -1 when it varies
	holds     uint32 // a bit for each kind that occurs at any depth
}

// A Field is a field of a struct or a variant of a union.
type Field struct {
	_ struct{} // so that fields can be added

	Name string
	Type *Type
}

// A Member is a named value of an enum. A signed value is extended to 64 bits.
type Member struct {
	_ struct{} // so that fields can be added

	Name  string
	Value uint64
}

// Size returns the number of bytes of every value, or -1 if that varies.
func (t *Type) Size() int { return t.size }

// MinSize returns the number of bytes of the zero value, which are all zero. No value is shorter.
func (t *Type) MinSize() int { return t.min }

// EntrySize returns the least size of one element of a slice, or of a map with its key.
func (t *Type) EntrySize() int {
	if t.Kind == Map {
		return t.Key.min + t.Elem.min
	}
	return t.Elem.min
}

// Holds reports whether values of kind k can occur in t, at any depth.
func (t *Type) Holds(k Kind) bool { return t.holds&(1<<k) != 0 }

// each calls f with the types directly inside t.
func (t *Type) each(f func(*Type)) {
	if t.Key != nil {
		f(t.Key)
	}
	if t.Elem != nil {
		f(t.Elem)
	}
	for _, field := range t.Fields {
		f(field.Type)
	}
}

// String returns the type's expression.
func (t *Type) String() string {
	p := printer{labels: map[*Type]int{}}
	open := map[*Type]bool{}
	var findLoops func(*Type)
	findLoops = func(t *Type) {
		if inside, seen := open[t]; seen {
			if inside {
				p.labels[t] = 0
			}
			return
		}
		open[t] = true
		t.each(findLoops)
		open[t] = false
	}
	findLoops(t)
	p.print(t)
	return string(p.buf)
}

type printer struct {
	buf    []byte
	labels map[*Type]int // the types that contain themselves; 0 until printed
	last   int
}

func (p *printer) add(s string) { p.buf = append(p.buf, s...) }

func (p *printer) print(t *Type) {
	label, recursive := p.labels[t]
	if label > 0 {
		p.add("#" + strconv.Itoa(label))
		return
	}
	if recursive {
		p.last++
		p.labels[t] = p.last
		p.add("#" + strconv.Itoa(p.last) + "=")
	}
	switch t.Kind {
	case Array:
		p.add("[" + strconv.Itoa(t.Len) + "]")
	case Slice:
		p.add("[]")
	case Pointer:
		p.add("*")
	case Map:
		p.add("map[")
		p.print(t.Key)
		p.add("]")
	case Struct, Union:
		p.fields(t)
	default:
		p.add(t.Kind.String())
		p.members(t)
	}
	if t.Elem != nil {
		p.print(t.Elem)
	}
}

func (p *printer) fields(t *Type) {
	if t.Kind == Union {
		p.add("union")
	}
	p.add("{")
	for i, f := range t.Fields {
		p.item(i, f.Name)
		p.add(" ")
		p.print(f.Type)
	}
	p.add("}")
}

func (p *printer) members(t *Type) {
	if len(t.Members) == 0 {
		return
	}
	p.add("(")
	for i, m := range t.Members {
		p.item(i, m.Name)
		if t.Kind.Signed() {
			p.add("=" + strconv.FormatInt(int64(m.Value), 10))
		} else {
			p.add("=" + strconv.FormatUint(m.Value, 10))
		}
	}
	p.add(")")
}

func (p *printer) item(i int, name string) {
	if i > 0 {
		p.add(", ")
	}
	if name == "" || wordLen(name) < len(name) {
		// ASCII escapes do not depend on the Unicode version, so neither does a schema's hash.
		name = strconv.QuoteToASCII(name)
	}
	p.add(name)
}

// wordLen returns the length of the unquoted name or number at the start of s.
func wordLen(s string) int {
	for i, r := range s {
		letter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r > unicode.MaxASCII
		digit := r >= '0' && r <= '9'
		if !letter && !digit && r != '_' {
			return i
		}
	}
	return len(s)
}
