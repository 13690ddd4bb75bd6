//go:build !js

package gen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

type enum struct {
	name    string
	members []member
}

type member struct {
	*types.Const
	was []string
}

// enums returns the types that are marked as enums, and the saved ones whose constants count with iota. Other
// constants prove nothing: were "const StartingGold Gold = 100" a member, raising it would enrich old saves.
func (s *source) enums(marks []directive, c *checker) (list []enum) {
	marked := map[types.Object]directive{}
	was := map[types.Object][]string{}
	for _, d := range marks {
		switch d.verb {
		case "enum":
			marked[d.object] = d
		case "was":
			was[d.object] = append(was[d.object], d.words...)
		}
	}
	all, counted := s.constants()
	for _, name := range s.Types.Scope().Names() {
		object, _ := s.Types.Scope().Lookup(name).(*types.TypeName)
		if object == nil || object.IsAlias() {
			continue
		}
		t := object.Type()
		basic, _ := t.Underlying().(*types.Basic)
		declared := c.declaration(t)
		fit := basic != nil && basic.Info()&types.IsInteger != 0 && basic.Kind() != types.Uintptr && !declared.enum && declared.standIn == nil
		switch d, explicit := marked[object]; {
		case slices.Equal(d.words, []string{"off"}):
		case len(d.words) > 0:
			s.failf(d.at, "//cairn:enum takes no option but off")
		case explicit && (!fit || len(all[t]) == 0):
			s.failf(d.at, "%s cannot be an enum; that takes an integer type with constants, and no call of persist.Enum or persist.Encoding for it", name)
		case explicit:
			list = append(list, enum{name, s.members(all[t], was)})
		case fit && c.seen.At(t) != nil && len(counted[t]) > 0 && !marshals(t.(*types.Named)):
			list = append(list, enum{name, s.members(counted[t], was)})
		}
	}
	for _, d := range marks {
		if d.verb == "was" && was[d.object] != nil {
			s.failf(d.at, "%s is a member of no saved enum; mark its type with //cairn:enum", d.object.Name())
		}
	}
	return list
}

// members makes a second constant with one value another name of the first. It deletes from was what it uses.
func (s *source) members(constants []*types.Const, was map[types.Object][]string) (list []member) {
	used := map[string]bool{}
	for _, k := range constants {
		names := append([]string{k.Name()}, was[k]...)
		delete(was, k)
		for _, name := range names {
			if used[name] {
				s.failf(k.Pos(), "%s names two members of one enum; a save could not tell them apart, so rename one", name)
			}
			used[name] = true
		}
		if i := slices.IndexFunc(list, func(m member) bool { return constant.Compare(m.Val(), token.EQL, k.Val()) }); i >= 0 {
			list[i].was = append(list[i].was, names...)
		} else {
			list = append(list, member{k, names[1:]})
		}
	}
	return list
}

// constants returns the package's constants by type, and those of them that count with iota.
func (s *source) constants() (all, counted map[types.Type][]*types.Const) {
	all, counted = map[types.Type][]*types.Const{}, map[types.Type][]*types.Const{}
	for _, file := range s.Syntax {
		for _, decl := range file.Decls {
			decl, _ := decl.(*ast.GenDecl)
			if decl == nil || decl.Tok != token.CONST {
				continue
			}
			counting := false
			for _, spec := range decl.Specs {
				spec := spec.(*ast.ValueSpec)
				if len(spec.Values) > 0 {
					counting = counts(spec.Values[0])
				}
				for _, name := range spec.Names {
					k, _ := s.TypesInfo.Defs[name].(*types.Const)
					if k == nil || name.Name == "_" || k.Val().Kind() != constant.Int {
						continue
					}
					t := types.Unalias(k.Type())
					all[t] = append(all[t], k)
					if counting {
						counted[t] = append(counted[t], k)
					}
				}
			}
		}
	}
	return all, counted
}

// counts reports whether e is iota, perhaps offset or converted. Shifts and products make flags and units.
func counts(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name == "iota"
	case *ast.BinaryExpr:
		return (e.Op == token.ADD || e.Op == token.SUB) && (counts(e.X) || counts(e.Y))
	case *ast.CallExpr:
		return len(e.Args) == 1 && counts(e.Args[0])
	}
	return false
}
