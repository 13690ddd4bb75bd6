//go:build !js

package gen

import (
	"go/ast"
	"go/token"
	"go/types"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A directive is a comment such as "//cairn:component sparse", and the declaration below it.
type directive struct {
	at     token.Pos
	verb   string
	words  []string
	object types.Object
}

// roles maps a verb to the handle that its type gets.
var roles = map[string]string{
	"component": "Component", "resource": "Resource", "relation": "Relation", "command": "Command", "prefabstate": "PrefabState",
}

func known(verb string) bool { return roles[verb] != "" || verb == "enum" || verb == "was" }

// directives returns those that are in a fit place, in the order of the source.
func (s *source) directives() (found []directive) {
	for _, file := range s.Syntax {
		owners := s.commentOwners(file)
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if d, ok := s.parse(comment, owners[group]); ok {
					found = append(found, d)
				}
			}
		}
	}
	return found
}

func (s *source) commentOwners(file *ast.File) map[*ast.CommentGroup]types.Object {
	owners := map[*ast.CommentGroup]types.Object{}
	for _, decl := range file.Decls {
		decl, _ := decl.(*ast.GenDecl)
		for i := 0; decl != nil && i < len(decl.Specs); i++ {
			var object types.Object
			switch spec := decl.Specs[i].(type) {
			case *ast.TypeSpec:
				object = s.TypesInfo.Defs[spec.Name]
				owners[spec.Doc] = object
				owners[spec.Comment] = object
			case *ast.ValueSpec:
				object = s.TypesInfo.Defs[spec.Names[0]]
				owners[spec.Doc] = object
				owners[spec.Comment] = object
			}
			if len(decl.Specs) == 1 {
				owners[decl.Doc] = object
			}
		}
	}
	return owners
}

func (s *source) parse(comment *ast.Comment, object types.Object) (directive, bool) {
	words := strings.Fields(strings.TrimPrefix(comment.Text, "//"))
	if len(words) == 0 || !strings.HasPrefix(words[0], "cairn:") {
		return directive{}, false
	}
	d := directive{comment.Pos(), strings.TrimPrefix(words[0], "cairn:"), words[1:], object}
	_, isConst := object.(*types.Const)
	name, _ := object.(*types.TypeName)
	switch {
	case !strings.HasPrefix(comment.Text, "//cairn:"):
		if known(d.verb) {
			s.failf(d.at, "a directive has no space after the slashes; write //%s", words[0])
		}
	case !known(d.verb):
		s.failf(d.at, "//%s is no directive; write component, resource, relation, command, prefabstate, enum or was", words[0])
	case d.verb == "was":
		if isConst && len(d.words) > 0 {
			return d, true
		}
		s.failf(d.at, "//cairn:was goes on a constant of an enum, with its earlier names; for a type, add was=Old to its directive")
	case name == nil || name.Name() == "_":
		s.failf(d.at, "//%s marks nothing; put it directly above one type, outside any function", words[0])
	case name.IsAlias():
		s.failf(d.at, "%s is an alias; drop the = to make it a type of its own", name.Name())
	case name.Type().(*types.Named).TypeParams().Len() > 0:
		s.failf(d.at, "%s is generic; mark a type that instantiates it", name.Name())
	default:
		return d, true
	}
	return directive{}, false
}

// A registration is one call of a Register function of package ecs.
type registration struct {
	object  types.Object
	handle  string
	name    string   // "" for the default
	options []string // as Go
	checked bool
}

func (s *source) registrations(marks []directive, prefix string) (list []registration) {
	taken := map[string]types.Object{}
	for _, d := range marks {
		if roles[d.verb] == "" {
			continue
		}
		r := registration{object: d.object, handle: roles[d.verb], checked: true}
		if prefix != "" {
			r.name = prefix + d.object.Name()
		}
		for _, word := range d.words {
			if !r.apply(word) {
				s.failf(d.at, "%q is no option of a %s; it takes name=Name, was=OldName, version=N, transient%s", word, d.verb, map[string]string{
					"component": ", sparse", "relation": ", many, ondeath=keep|despawn|orphan",
				}[d.verb]+" and unchecked")
			}
		}
		if slices.ContainsFunc(list, func(other registration) bool { return other.object == r.object }) {
			s.failf(d.at, "%s is marked twice; declare a type for each role", d.object.Name())
		} else if other := taken[r.name]; other != nil && r.name != "" {
			s.failf(d.at, "%s and %s are both saved as %q; give one of them another name", other.Name(), d.object.Name(), r.name)
		}
		taken[r.name] = d.object
		list = append(list, r)
	}
	return list
}

var rules = map[string]string{"keep": "KeepSource", "despawn": "DespawnSource", "orphan": "DespawnOrphan"}

// apply reports whether word is an option of this role.
func (r *registration) apply(word string) bool {
	key, value, _ := strings.Cut(word, "=")
	version, err := strconv.Atoi(value)
	add := func(option string) { r.options = append(r.options, "ecs."+option) }
	switch {
	case key == "name" && value != "":
		r.name = value
	case key == "was" && value != "":
		add("RenamedFrom(" + strconv.Quote(value) + ")")
	case key == "version" && err == nil && version >= 0 && version <= math.MaxInt32:
		add("Version(" + strconv.Itoa(version) + ")")
	case word == "transient":
		add("Transient()")
		r.checked = false
	case word == "unchecked":
		r.checked = false
	case word == "sparse" && r.handle == "Component":
		add("Sparse()")
	case word == "many" && r.handle == "Relation":
		add("Many()")
	case key == "ondeath" && rules[value] != "" && r.handle == "Relation":
		add("OnTargetDeath(ecs." + rules[value] + ")")
	default:
		return false
	}
	return true
}
