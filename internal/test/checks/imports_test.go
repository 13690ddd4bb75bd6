//go:build !js

package checks

import (
	"slices"
	"strings"
	"testing"
)

// A pattern is one package, or with a final slash that package and all below it.
func matches(path string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool {
		return path == strings.TrimSuffix(p, "/") || strings.HasSuffix(p, "/") && strings.HasPrefix(path, p)
	})
}

var worlds = []string{"ecs/", "internal/storage/", "persist", "persist/internal/"}

// What a folder may reach of ours, directly or not. These are the rules of docs/architecture.md.
var importRules = []struct {
	folder      string
	only, never []string
}{
	{folder: "internal/platform/", only: []string{"internal/platform/", "store"}},
	{folder: "internal/storage/", only: []string{"internal/platform/", "internal/storage/"}},
	{folder: "internal/data/", only: []string{"internal/data/", "persist/archive"}},
	{folder: "internal/encoding/", only: []string{"internal/data/", "internal/encoding/", "persist/archive"}},
	{folder: "internal/slot/", only: []string{"internal/platform/", "internal/data/", "internal/slot/", "persist/archive", "store", "store/mem"}},
	{folder: "internal/slot/patch", never: []string{"store/"}},
	{folder: "internal/inspect/", never: append([]string{"internal/viewer/", "internal/test/", "web/"}, worlds...)},
	{folder: "internal/viewer/", never: append([]string{"internal/test/", "web/"}, worlds...)},
	{folder: "ecs", only: []string{"internal/platform/", "internal/storage/"}},
	{folder: "persist/archive/", only: []string{"internal/data/fault", "internal/data/overhead", "internal/data/wire"}},
	{folder: "store/", only: []string{"store/", "internal/data/fault", "internal/platform/"}},
	{folder: "persist", never: []string{"persist/codec/", "internal/encoding/", "internal/inspect/", "internal/test/", "web/"}},
	{folder: "persist/codec/", never: append([]string{"internal/slot/", "internal/inspect/", "internal/test/"}, worlds...)},
	{folder: "wasm/internal/viewer", never: worlds},
	{folder: "persist/live", never: []string{"internal/inspect/", "internal/viewer/engine", "internal/encoding/", "persist/codec/"}},
}

// The other modules that the core may link. Every wasm game pays for them.
var coreLibraries = map[string][]string{
	"ecs":       {},
	"store/idb": {},
	"persist":   {"github.com/cespare/xxhash/v2", "github.com/valyala/bytebufferpool"},
}

func TestPackagesKeepTheImportRules(t *testing.T) {
	used := make([]bool, len(importRules))
	for _, env := range [][]string{nil, wasm} {
		for line := range strings.Lines(goTool(t, env, "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
			paths := strings.Fields(line)
			from := strings.TrimPrefix(paths[0], module)
			for _, path := range paths[1:] {
				to, ours := strings.CutPrefix(path, module)
				host, _, _ := strings.Cut(path, "/")
				if allowed, core := coreLibraries[from]; core && !ours && strings.Contains(host, ".") && !slices.Contains(allowed, path) {
					t.Errorf("%s links %s", from, path)
				}
				for i, rule := range importRules {
					if !ours || !matches(from, rule.folder) {
						continue
					}
					used[i] = true
					if matches(to, rule.never...) || rule.only != nil && !matches(to, rule.only...) {
						t.Errorf("%s reaches %s", from, to)
					}
				}
			}
		}
	}
	for i, rule := range importRules {
		if !used[i] && rule.folder != "internal/storage/" {
			t.Errorf("the rule for %s met no package", rule.folder)
		}
	}
}

func TestTheMapNamesEveryFolder(t *testing.T) {
	page := readText(t, "../../../docs/architecture.md")
	for _, env := range [][]string{nil, wasm} {
		for path := range strings.FieldsSeq(goTool(t, env, "list", "./...")) {
			folder := strings.TrimPrefix(path, module)
			if !onMap(page, folder) {
				t.Errorf("the map in docs/architecture.md does not name %s", folder)
			}
		}
	}
}

// onMap reports whether the map has a row for the folder, or names it in the row of a folder above it.
func onMap(page, folder string) bool {
	for line := range strings.Lines(page) {
		row, ok := strings.CutPrefix(line, "| `")
		if !ok {
			continue
		}
		parent, rest, _ := strings.Cut(row, "`")
		child, below := strings.CutPrefix(folder, parent+"/")
		if folder == parent || below && strings.Contains(rest, "`"+child+"`") {
			return true
		}
	}
	return false
}
