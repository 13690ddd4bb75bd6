//go:build !js

package gen

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"runtime"
	"slices"
	"strings"
)

// loadMarked reads the package as this machine builds it or, if all its marks are in files that this
// machine leaves out, as the browser does. GOOS in the environment does not change the output.
func loadMarked(ctx context.Context, c Config) (*source, error) {
	s, err := load(ctx, c, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(s.Syntax, hasMarks) && len(s.leftOut()) > 0 {
		if s, err = load(ctx, c, "js", "wasm"); err != nil {
			return nil, err
		}
		s.constraint = "js"
	}
	for _, name := range s.leftOut() {
		s.failf(name.Pos(), "%s is marked in a file that only some builds have; move it to one that all have, or register it by hand", name.Name)
	}
	return s, nil
}

func hasMarks(file *ast.File) bool { return slices.ContainsFunc(file.Comments, isMark) }

func isMark(group *ast.CommentGroup) bool {
	return group != nil && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//cairn:") })
}

// leftOut returns the marked types that build constraints hide, but for those that this build declares in
// another file.
func (s *source) leftOut() (names []*ast.Ident) {
	for _, path := range s.IgnoredFiles {
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, _ := parser.ParseFile(s.Fset, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if file == nil || s.Name != "" && file.Name.Name != s.Name {
			continue
		}
		for _, decl := range file.Decls {
			decl, _ := decl.(*ast.GenDecl)
			for i := 0; decl != nil && decl.Tok == token.TYPE && i < len(decl.Specs); i++ {
				spec := decl.Specs[i].(*ast.TypeSpec)
				marked := isMark(spec.Doc) || isMark(spec.Comment) || len(decl.Specs) == 1 && isMark(decl.Doc)
				if marked && s.Types.Scope().Lookup(spec.Name.Name) == nil {
					names = append(names, spec.Name)
				}
			}
		}
	}
	return names
}
