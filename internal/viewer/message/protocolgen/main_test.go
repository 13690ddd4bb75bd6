//go:build !js

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

const remedy = "run go generate ./internal/viewer/message"

func contents(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	all, err := read("..")
	if err != nil || len(all) == 0 {
		t.Fatalf("%d messages, %v", len(all), err)
	}
	if contents(t, "../../../../web/pages/js/protocol.js") != javaScript(all) {
		t.Error("web/pages/js/protocol.js is stale; " + remedy)
	}

	// The JSON code must write each field, under the name that protocol.js gives it.
	code := contents(t, "../message_gen.go")
	for _, m := range all {
		if m.name == "Results" {
			continue
		}
		encoder := regexp.MustCompile(`(?s)Writer, in ` + m.name + `\) \{.*?\n\}`).FindString(code)
		for _, f := range m.fields {
			for _, name := range f.Names {
				key := regexp.MustCompile(`\} \[?(\w+)`).FindStringSubmatch(property(name.Name, f, false))[1]
				if !strings.Contains(encoder, `\"`+key+`\":`) {
					t.Errorf("message_gen.go does not write %s.%s as %q; %s", m.name, name, key, remedy)
				}
			}
		}
	}
}
