package ecs

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

// A loop in a file that InLoop does not know would be taken for one that a panic has left open.
func TestEveryFileWithALoopIsKnownToInLoop(t *testing.T) {
	files, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	want := append(slices.Clone(loopFiles), "post.go") // Posting counts as a part of a tick.
	var got []string
	for _, f := range files {
		if !strings.HasSuffix(f.Name(), ".go") || strings.HasSuffix(f.Name(), "_test.go") {
			continue
		}
		source, err := os.ReadFile(f.Name())
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(source, []byte(".BeginLoop()")) || bytes.Contains(source, []byte(".Begin(&")) {
			got = append(got, f.Name())
		}
	}
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Errorf("loops are in %v, and InLoop knows %v", got, want)
	}
}
