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

var worlds = []string{"ecs/", "internal/storage", "persist", "persist/internal/"}

// What a folder may reach of ours, directly or not. These are the rules of docs/architecture.md.
var importRules = []struct {
	folder      string
	only, never []string
}{
	{folder: "internal/storage", only: []string{}},
	{folder: "ecs", only: []string{"internal/storage"}},
	{folder: "persist/archive/", only: []string{"internal/fault", "internal/wire"}},
	{folder: "store/", only: []string{"store/", "internal/fault", "internal/jsawait", "internal/vfs"}},
	{folder: "internal/patch", never: append([]string{"store/"}, worlds...)},
	{folder: "internal/wal/", never: append([]string{"persist/codec/", "internal/inspect/"}, worlds...)},
	{folder: "persist", never: []string{"persist/codec/", "internal/inspect/", "web/"}},
	{folder: "persist/codec/", never: append([]string{"internal/wal", "internal/inspect/"}, worlds...)},
	{folder: "internal/inspect/", never: append([]string{"web/"}, worlds...)},
	{folder: "web/", never: worlds},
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
					if used[i] = true; matches(to, rule.never...) || rule.only != nil && !matches(to, rule.only...) {
						t.Errorf("%s reaches %s", from, to)
					}
				}
			}
		}
	}
	for i, rule := range importRules {
		if !used[i] && rule.folder != "internal/storage" {
			t.Errorf("the rule for %s met no package", rule.folder)
		}
	}
}
