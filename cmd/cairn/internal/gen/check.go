//go:build !js

package gen

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// A checker applies to source types the rules by which package persist compiles a plan from a reflect.Type.
type checker struct {
	*source
	declared typeutil.Map // to a declaration
	seen     typeutil.Map // types that are saved by their own shape
}

// A declaration is what the package's calls of persist say about one type.
type declaration struct {
	enum     bool
	standIn  types.Type
	variants []types.Type
}

func (s *source) newChecker() *checker {
	c := &checker{source: s}
	for name, instance := range s.TypesInfo.Instances {
		if used := s.TypesInfo.Uses[name]; used == nil || used.Pkg().Path() != module+"/persist" {
			continue
		}
		t := instance.TypeArgs.At(0)
		d := c.declaration(t)
		switch name.Name {
		case "Enum":
			d.enum = true
		case "Encoding":
			d.standIn = instance.TypeArgs.At(1)
		case "Variant":
			d.variants = append(d.variants, instance.TypeArgs.At(1))
			slices.SortFunc(d.variants, func(a, b types.Type) int { return strings.Compare(a.String(), b.String()) })
		}
		c.declared.Set(t, d)
	}
	return c
}

func (c *checker) declaration(t types.Type) declaration {
	d, _ := c.declared.At(t).(declaration)
	return d
}

func (c *checker) root(object types.Object) { c.check(object.Type(), object.Name(), object.Pos()) }

func (c *checker) short(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == c.Types {
			return ""
		}
		return p.Name()
	})
}

// check walks a type. at is the innermost field of this package on the way to it.
func (c *checker) check(t types.Type, path string, at token.Pos) {
	t = types.Unalias(t)
	d := c.declaration(t)
	named, _ := t.(*types.Named)
	if slices.Contains([]string{ecsPath + ".Entity", ecsPath + ".Prefab", "*time.Location", "math/rand/v2.Source"}, t.String()) && d.variants == nil {
		return
	}
	switch t.Underlying().(type) {
	case *types.Signature, *types.Chan, *types.Interface: // a fault wherever it is used
		if named != nil && c.seen.At(t) != nil && (d.standIn != nil || d.variants != nil) {
			return
		}
	default:
		if named != nil && c.seen.At(t) != nil {
			return
		}
	}
	c.seen.Set(t, true)
	if d.standIn != nil {
		if c.seen.At(d.standIn) == nil {
			c.check(d.standIn, path, at)
		}
		return
	}
	if named == nil || !marshals(named) {
		c.shape(t, path, at)
	}
}

func (c *checker) shape(t types.Type, path string, at token.Pos) {
	refuse := func(kind string) {
		c.failf(at, `%s: a %s cannot be saved; tag the field cairn:"-", or mark the type transient`, path, kind)
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if u.Kind() == types.UnsafePointer {
			refuse("unsafe.Pointer")
		} else if u.Kind() == types.Invalid {
			c.failf(at, "%s: its type is not known; fix what go build reports first", path)
		}
	case *types.Signature:
		refuse("func")
	case *types.Chan:
		refuse("chan")
	case *types.Pointer:
		c.check(u.Elem(), path, at)
	case *types.Slice:
		c.check(u.Elem(), path+"[]", at)
	case *types.Array:
		c.check(u.Elem(), path+"[]", at)
	case *types.Map:
		c.check(u.Key(), path+"[key]", at)
		c.check(u.Elem(), path+"[]", at)
	case *types.Struct:
		c.fields(u, path, at)
	case *types.Interface:
		variants := c.declaration(t).variants
		if variants == nil {
			c.failf(at, `%s: the interface %s has no variants in this package; declare each with persist.Variant, tag the field cairn:"-", or mark the type unchecked`, path, c.short(t))
		}
		for _, v := range variants {
			c.check(v, path+".("+c.short(v)+")", at)
		}
	}
}

func (c *checker) fields(s *types.Struct, path string, outer token.Pos) {
	for i := range s.NumFields() {
		f, tag, at := s.Field(i), reflect.StructTag(s.Tag(i)).Get("cairn"), outer
		if f.Name() == "_" || tag == "-" {
			continue
		}
		if f.Pkg() == c.Types {
			at = f.Pos()
		}
		for part := range strings.FieldsFuncSeq(tag, func(r rune) bool { return r == ',' || r == ' ' }) {
			if old, ok := strings.CutPrefix(part, "was="); !ok || old == "" {
				c.failf(at, `%s.%s: %q in its tag means nothing; write cairn:"-" or cairn:"was=Old"`, path, f.Name(), part)
			}
		}
		c.check(f.Type(), path+"."+f.Name(), at)
	}
}

// marshals reports whether a type has a pair of methods that save it, which are not those of an embedded field.
func marshals(t *types.Named) bool {
	has := func(t types.Type, name string) bool {
		method, _, _ := types.LookupFieldOrMethod(t, true, nil, name)
		_, ok := method.(*types.Func)
		return ok
	}
	declares := func(name string) bool {
		if s, ok := t.Underlying().(*types.Struct); ok {
			for f := range s.Fields() {
				if f.Embedded() && has(f.Type(), name) {
					return false
				}
			}
		}
		return !types.IsInterface(t) && has(t, name)
	}
	return declares("UnmarshalBinary") && (declares("MarshalBinary") || declares("AppendBinary")) ||
		declares("UnmarshalText") && (declares("MarshalText") || declares("AppendText")) ||
		declares("GobDecode") && declares("GobEncode")
}
