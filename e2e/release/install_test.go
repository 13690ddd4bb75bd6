//go:build !js

package release

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

const (
	module = "github.com/cairn-ecs/cairn"
	tag    = "v0.0.1"
)

// publish tags a copy of HEAD, and returns the environment of a user with an empty module cache for whom
// that copy is the repository. Other modules come from this machine's cache, and git may read only files,
// so nothing reaches a network.
func publish(t *testing.T) []string {
	repository := t.TempDir()
	git := func(args ...string) { browser.Command(t, nil, "git", append([]string{"-C", repository}, args...)...) }
	git("init", "--quiet", "--bare", "--initial-branch=main")
	git("fetch", "--quiet", "--no-tags", "--update-shallow", browser.Root(t), "HEAD:refs/heads/main", "HEAD:refs/tags/"+tag)
	browser.Command(t, nil, "go", "mod", "download")
	cache := browser.Command(t, nil, "go", "env", "GOMODCACHE")
	return append(os.Environ(),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module,
		"GOMODCACHE="+t.TempDir(), "GOPROXY=file://"+filepath.Join(cache, "cache", "download"),
		"GONOPROXY="+module, "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
		// Without paths in them, builds can share the build cache with those of make dist.
		"GOFLAGS=-modcacherw -trimpath", "CGO_ENABLED=0")
}

func TestRootModuleHasNoReplaceOrExclude(t *testing.T) {
	var mod struct {
		Module           struct{ Path string }
		Replace, Exclude []any
	}
	noError(t, json.Unmarshal([]byte(browser.Command(t, nil, "go", "mod", "edit", "-json")), &mod))
	if mod.Module.Path != module || len(mod.Replace)+len(mod.Exclude) > 0 {
		t.Errorf("go install refuses this go.mod: %+v", mod)
	}
}

func TestGoInstallGivesTheWholeCommand(t *testing.T) {
	bin := t.TempDir()
	runIn(t, bin, append(publish(t), "GOBIN="+bin), "go", "install", module+"/cmd/cairn@latest")
	cairn := filepath.Join(bin, "cairn")
	if out := runIn(t, bin, nil, cairn, "--version"); !strings.HasSuffix(out, " "+tag) {
		t.Errorf("the version is %q", out)
	}
	checkCommand(t, cairn)
}

const counter = `package main

import (
	"context"
	"fmt"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/file"
	_ "github.com/cairn-ecs/cairn/store/idb"
)

type Runs struct{ N int }

func main() {
	ctx, w := context.Background(), ecs.NewWorld()
	runs := ecs.RegisterResource[Runs](w)
	slot, err := persist.Open(ctx, w, file.New("saves"), "world")
	if err != nil {
		panic(err)
	}
	runs.Get().N++
	fmt.Println(runs.Get().N, slot.Close(ctx))
}
`

func TestGoGetGivesALibraryThatSaves(t *testing.T) {
	dir, env := t.TempDir(), publish(t)
	write(t, dir, "main.go", []byte(counter))
	runIn(t, dir, env, "go", "mod", "init", "example.com/counter")
	runIn(t, dir, env, "go", "get", module+"@latest")
	runIn(t, dir, env, "go", "get", ".") // the sums of what the imported packages need
	runIn(t, dir, env, "go", "build", "-o", "counter")
	for _, want := range []string{"1 <nil>", "2 <nil>"} {
		if got := runIn(t, dir, nil, filepath.Join(dir, "counter")); got != want {
			t.Errorf("the program printed %q, and not %q", got, want)
		}
	}
	runIn(t, dir, append(env, browser.Wasm...), "go", "build", "-o", "counter.wasm")
}
