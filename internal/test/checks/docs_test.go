//go:build !js

package checks

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	noError(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func pages(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob("../../../docs/*.md")
	noError(t, err)
	return append(paths, "../../../README.md")
}

var (
	quoted  = regexp.MustCompile("(?s)<!-- from (\\S+) -->\n```\\w*\n(.*?)```")
	fenced  = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
)

// A block after <!-- from PATH --> is a part of that file, which the compiler and the linters see.
func TestQuotedProgramsAreTheRealOnes(t *testing.T) {
	count := 0
	for _, page := range pages(t) {
		for _, m := range quoted.FindAllStringSubmatch(readText(t, page), -1) {
			if count++; m[2] == "" || !strings.Contains(readText(t, filepath.Join("../../..", m[1])), m[2]) {
				t.Errorf("%s does not quote %s as it is", page, m[1])
			}
		}
	}
	if count < 3 {
		t.Errorf("only %d programs are quoted", count)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(readText(t, page), ""), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil || m[2] != "" && !hasAnchor(readText(t, target), m[2]) {
				t.Errorf("%s: %s leads nowhere", page, m[0])
			}
		}
	}
}

func hasAnchor(text, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestReadmeProgramResumes(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "hello.exe")
	goTool(t, nil, "build", "-o", program, "./examples/hello")
	for _, want := range []string{"tick 60: {60 0}\n", "tick 120: {120 0}\n"} {
		cmd := exec.Command(program)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != want {
			t.Fatalf("got %q and error %v, want %q", out, err, want)
		}
	}
}
