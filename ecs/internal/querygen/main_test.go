//go:build !js

package main

import (
	"bytes"
	"os"
	"testing"
)

func TestCommittedQueriesMatchTheTemplate(t *testing.T) {
	want, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile("../../query_gen.go")
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("query_gen.go is stale (%v); run go generate ./ecs", err)
	}
}
