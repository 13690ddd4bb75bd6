//go:build !js

package checks

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

var extend = flag.Bool("extend", false, "add what is new to api.txt")

const (
	module  = "github.com/cairn-ecs/cairn/"
	apiFile = "../../../api.txt"
)

// Each line of api.txt is a promise. A line can be added, and never changed or removed.
func TestExportedAPIOnlyGrows(t *testing.T) {
	data, err := os.ReadFile(apiFile)
	noError(t, err)
	promised, exported := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }), moduleAPI(t)
	for _, line := range missing(promised, exported) {
		t.Errorf("this was released, and is now changed or gone: %s", line)
	}
	added := missing(exported, promised)
	if *extend {
		all := slices.Sorted(slices.Values(append(promised, added...)))
		noError(t, os.WriteFile(apiFile, []byte(strings.Join(all, "\n")+"\n"), 0o666))
		return
	}
	for _, line := range added {
		t.Errorf("this is new; unexport it, or promise it with make api: %s", line)
	}
}

func TestAPICheckTellsBreaksFromGrowth(t *testing.T) {
	const old = `type S struct{ A int }; type I interface{ M() }; type Sealed interface{ M(); m() }
		const C = 1; func F(a int) {}; func (S) M() {}; func G[T any](T) {}`
	for change, breaks := range map[[2]string]bool{
		{"F(a int)", "F(b int)"}:                      false,
		{"A int", "A, B int"}:                         false,
		{"M(); m()", "M(); N(); m()"}:                 false,
		{"G[T any](T)", "G[U any](U)"}:                false,
		{"F(a int)", "F(a int, more ...int)"}:         true,
		{"func F", "func f"}:                          true,
		{"A int", "A int64"}:                          true,
		{"A int", "A int; b []int"}:                   true,
		{"I interface{ M()", "I interface{ M(); N()"}: true,
		{"C = 1", "C = 2"}:                            true,
		{"(S) M", "(*S) M"}:                           true,
		{"T any", "T comparable"}:                     true,
	} {
		lost := missing(sourceAPI(t, old), sourceAPI(t, strings.Replace(old, change[0], change[1], 1)))
		if len(lost) > 0 != breaks {
			t.Errorf("%s to %s: lost %q", change[0], change[1], lost)
		}
	}
}

func missing(wanted, from []string) []string {
	return slices.DeleteFunc(slices.Clone(wanted), func(line string) bool { return slices.Contains(from, line) })
}

func sourceAPI(t *testing.T, source string) []string {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p;"+source, 0)
	noError(t, err)
	p, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	noError(t, err)
	return features(p, "p")
}

// moduleAPI lists the public packages' features. Those of only one platform say which.
func moduleAPI(t *testing.T) (lines []string) {
	var platforms [2][]string
	for i, env := range [][]string{nil, wasm} {
		config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../../..", Env: append(os.Environ(), env...)}
		loaded, err := packages.Load(config, "./...")
		noError(t, err)
		for _, p := range loaded {
			if len(p.Errors) > 0 {
				t.Fatal(p.Errors)
			}
			if p.Name != "main" && !strings.Contains(p.PkgPath, "/internal") && !strings.HasPrefix(p.PkgPath, module+"examples/") {
				wantRoomToGrow(t, p.Types)
				platforms[i] = append(platforms[i], features(p.Types, strings.TrimPrefix(p.PkgPath, module))...)
			}
		}
	}
	for i, platform := range []string{" (native)", " (js)"} {
		for _, line := range platforms[i] {
			if !slices.Contains(platforms[1-i], line) {
				line += platform
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// wantRoomToGrow reports the structs whose literals can leave out the names of fields: a new one would break those.
func wantRoomToGrow(t *testing.T, p *types.Package) {
	for _, name := range p.Scope().Names() {
		o := p.Scope().Lookup(name)
		s, ok := o.Type().Underlying().(*types.Struct)
		if _, named := o.(*types.TypeName); named && ok && o.Exported() &&
			!slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return !f.Exported() }) {
			t.Errorf("%s.%s cannot gain a field; start it with _ struct{}", p.Name(), name)
		}
	}
}
