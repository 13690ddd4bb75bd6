//go:build !js

package gen

import (
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/cairn-ecs/cairn/internal/storage/typerules"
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
	interned bool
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
		case "Interned":
			d.interned = true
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
	if named != nil && c.seen.At(t) != nil && !reportedEverywhere(t, d) {
		return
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

// reportedEverywhere reports whether t may be a fault in itself, which is then reported for each field that has it.
func reportedEverywhere(t types.Type, d declaration) bool {
	if d.standIn != nil || d.variants != nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Signature, *types.Chan, *types.Interface:
		return true
	case *types.Struct:
		return classOf(t, u) == typerules.Unsavable
	}
	return false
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
		switch classOf(t, u) {
		case typerules.Unsavable:
			refuse(c.short(t))
			return
		case typerules.Interned:
			held := u.Field(0).Type().(*types.Pointer).Elem()
			if !c.declaration(held).interned && !types.Identical(held, types.Typ[types.String]) {
				c.failf(at, "%s: a %s would load unequal to every other; declare persist.Interned[%s](w)", path, c.short(t), c.short(held))
				return
			}
		default:
		}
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

// privateTo returns the import path of the package that declares a field, or nothing if it is exported.
func privateTo(f *types.Var) string {
	if f.Exported() {
		return ""
	}
	return f.Pkg().Path()
}

// classOf is [typerules.ClassOf] for a type whose underlying type is the struct s.
func classOf(t types.Type, s *types.Struct) typerules.Class {
	if s.NumFields() == 0 {
		return typerules.Ordinary
	}
	var pkg, name string
	if named, ok := t.(*types.Named); ok {
		pkg = named.Obj().Pkg().Path()
		name = named.Obj().Name()
	}
	last := s.Field(s.NumFields() - 1)
	return typerules.Classify(pkg, name, privateTo(last), last.Name())
}

func (c *checker) fields(s *types.Struct, path string, outer token.Pos) {
	for i := range s.NumFields() {
		f := s.Field(i)
		at := outer
		if f.Pkg() == c.Types {
			at = f.Pos()
		}
		rule, err := typerules.ParseField(privateTo(f), f.Name(), reflect.StructTag(s.Tag(i)))
		if err != nil {
			c.failf(at, "%s.%s: %v", path, f.Name(), err)
		}
		if rule.Skipped {
			continue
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
