package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// licences returns the notices of Go and of each module that the packages link, whose terms ask that
// they go with a binary.
func (t target) licences(packages []string) ([]byte, error) {
	const module = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{"\n"}}{{end}}{{end}}`
	list, err := t.goCommand(append([]string{"list", "-deps", "-f", module}, packages...)...)
	if err != nil {
		return nil, err
	}
	goroot, err := t.goCommand("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	var text []byte
	modules := strings.Split("Go "+goroot+"\n"+list, "\n") // Each line has a name and a folder.
	slices.Sort(modules)
	for _, line := range slices.Compact(modules) {
		name, dir, _ := strings.Cut(line, " ")
		notices, err := noticesIn(dir)
		if err != nil {
			return nil, err
		}
		if notices == nil {
			if name != "Go" {
				return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", name, dir)
			}
			notices = []byte("See https://go.dev/LICENSE\n") // some systems' packages keep it elsewhere
		}
		text = fmt.Appendf(text, "======== %s\n\n%s\n", name, notices)
	}
	return text, nil
}

func noticesIn(dir string) (text []byte, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		starts := func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(entry.Name()), prefix) }
		if entry.IsDir() || !slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE"}, starts) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = append(text, data...)
		text = append(text, '\n')
	}
	return text, nil
}
