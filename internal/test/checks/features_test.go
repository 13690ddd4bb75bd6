//go:build !js

package checks

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

// A describer writes features without the names that a caller cannot see: those of parameters.
type describer struct {
	p     *types.Package
	path  string
	lines []string
}

func features(p *types.Package, path string) []string {
	d := &describer{p: p, path: path}
	for _, name := range p.Scope().Names() {
		if o := p.Scope().Lookup(name); o.Exported() {
			d.object(o)
		}
	}
	return d.lines
}

func (d *describer) add(params *types.TypeParamList, format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	for i := range params.Len() {
		// A name before "(" or after "." belongs to a method, a field or a package.
		name := regexp.MustCompile(`([^.\w])` + params.At(i).Obj().Name() + `\b([^(.]|$)`)
		for range 2 { // neighbours share the character between them
			line = name.ReplaceAllString(line, fmt.Sprintf("${1}$$%d${2}", i))
		}
	}
	d.lines = append(d.lines, d.path+": "+line)
}

func (d *describer) typ(t types.Type) string {
	if s, ok := t.(*types.Signature); ok {
		return "func" + d.signature(s)
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p == d.p {
			return ""
		}
		return p.Name()
	})
}

func (d *describer) signature(s *types.Signature) string {
	list := func(vars *types.Tuple) (names []string) {
		for v := range vars.Variables() {
			names = append(names, d.typ(v.Type()))
		}
		return names
	}
	params := list(s.Params())
	if s.Variadic() {
		params[len(params)-1] = "..." + params[len(params)-1][2:]
	}
	text := d.constraints(s.TypeParams()) + "(" + strings.Join(params, ", ") + ")"
	if results := strings.Join(list(s.Results()), ", "); s.Results().Len() > 1 {
		text += " (" + results + ")"
	} else if results != "" {
		text += " " + results
	}
	return text
}

func (d *describer) constraints(params *types.TypeParamList) string {
	var list []string
	for p := range params.TypeParams() {
		list = append(list, d.typ(p.Constraint()))
	}
	if list == nil {
		return ""
	}
	return "[" + strings.Join(list, ", ") + "]"
}

func (d *describer) object(o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		d.add(nil, "const %s %s = %s", o.Name(), d.typ(o.Type()), o.Val().ExactString())
	case *types.Func:
		d.add(o.Signature().TypeParams(), "func %s%s", o.Name(), d.signature(o.Signature()))
	case *types.TypeName:
		d.named(o.Name(), types.Unalias(o.Type()))
	default:
		d.add(nil, "var %s %s", o.Name(), d.typ(o.Type()))
	}
}

func (d *describer) named(name string, t types.Type) {
	var params *types.TypeParamList
	if named, ok := t.(*types.Named); ok {
		params = named.TypeParams()
	}
	head := "type " + name + d.constraints(params)
	switch u := t.Underlying().(type) {
	case *types.Struct:
		if d.add(params, "%s struct", head); types.Comparable(t) {
			d.add(params, "%s is comparable", head)
		}
		for f := range u.Fields() {
			if f.Exported() {
				d.add(params, "field %s.%s %s", name, f.Name(), d.typ(f.Type()))
			}
		}
	case *types.Interface:
		// Others can implement an interface that is not sealed, so it cannot gain a method.
		var methods []string
		for m := range u.Methods() {
			methods = append(methods, m.Name())
		}
		switch {
		case !u.IsMethodSet():
			d.add(params, "%s %s", head, d.typ(u))
		case slices.ContainsFunc(methods, func(m string) bool { return !token.IsExported(m) }):
			d.add(params, "%s interface, sealed", head)
		default:
			d.add(params, "%s interface of exactly %s", head, strings.Join(methods, ", "))
		}
	default:
		d.add(params, "%s %s", head, d.typ(u))
	}
	for star, receiver := range map[string]types.Type{"": t, "*": types.NewPointer(t)} {
		for m := range types.NewMethodSet(receiver).Methods() {
			f := m.Obj().(*types.Func)
			if f.Exported() && (star == "" || types.NewMethodSet(t).Lookup(d.p, f.Name()) == nil) {
				d.add(f.Signature().RecvTypeParams(), "method (%s%s).%s%s", star, name, f.Name(), d.signature(f.Signature()))
			}
		}
	}
}
