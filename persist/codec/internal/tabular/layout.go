package tabular

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// ID is the name of the column that every table has.
const ID = "id"

// These are part of the format: they decide which columns a type has.
const (
	maxLeaves = 1024 // a type with more is one column
	maxPath   = 1024 // and so is one with a longer path, in bytes
	maxArray  = 16   // a longer array is one column
)

var (
	boolType   = encoded.MustParse("bool")
	entityType = encoded.MustParse("entity")
	prefabType = encoded.MustParse("prefab")
	numberType = encoded.MustParse("uint64")
)

func idType(role archive.Role) *archive.Type {
	switch role {
	case archive.Resource, archive.Command:
		return numberType
	case archive.PrefabState:
		return prefabType
	default:
		return entityType
	}
}

// A leaf is the part of a value that one column holds. A row is its leaves end to end.
type leaf struct {
	path string // such as ".Home.X"
	typ  *archive.Type
	tag  bool // the value takes no bytes, and the column says that it is there
}

type layout struct {
	leaves []leaf
	byPath map[string][]int // in lower case
}

func newLayout(t *archive.Type) *layout {
	l := &layout{byPath: map[string][]int{}}
	if t.Size() == 0 {
		l.leaves = []leaf{{typ: boolType, tag: true}}
	} else if !l.add("", t) {
		l.leaves = []leaf{{typ: t}}
	}
	for i, leaf := range l.leaves {
		key := strings.ToLower(leaf.path)
		l.byPath[key] = append(l.byPath[key], i)
	}
	return l
}

// add reports whether the leaves of t fit.
func (l *layout) add(path string, t *archive.Type) bool {
	fits := len(path) <= maxPath
	switch {
	case t.Size() == 0:
		return true
	case t.Kind == archive.Struct:
		for _, f := range t.Fields {
			fits = fits && l.add(path+"."+step(f.Name), f.Type)
		}
	case t.Kind == archive.Array && t.Len <= maxArray:
		for i := range t.Len {
			fits = fits && l.add(path+"."+strconv.Itoa(i), t.Elem)
		}
	case encoded.IsComplex(t):
		return l.add(path+".real", encoded.Part(t)) && l.add(path+".imag", encoded.Part(t))
	default:
		l.leaves = append(l.leaves, leaf{path: path, typ: t})
	}
	return fits && len(l.leaves) <= maxLeaves
}

// step quotes the name of a field if a path could not hold it plainly. It does not depend on the
// version of Unicode.
func step(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool {
		return r <= unicode.MaxASCII && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) || unicode.IsSpace(r)
	}) {
		return name
	}
	return strconv.QuoteToASCII(name)
}
