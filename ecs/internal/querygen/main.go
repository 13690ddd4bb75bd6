// Querygen writes every arity of package ecs's queries from one template.
package main

import (
	"bytes"
	_ "embed"
	"go/format"
	"log"
	"os"
	"strings"
	"text/template"

	"github.com/cairn-ecs/cairn/internal/storage"
)

//go:embed query.tmpl
var source string

type arity struct {
	N     int
	Terms []term
	Types string // "A, B"
}

type term struct{ Type, Name string }

// Wide reports whether a row has too many pointers for the compiler to keep it in registers.
func (a arity) Wide() bool { return a.N > 4 }

func generate() ([]byte, error) {
	var arities []arity
	var terms []term
	var types []string
	for i := range storage.MaxTerms {
		letter := string(rune('A' + i))
		terms = append(terms, term{letter, strings.ToLower(letter)})
		types = append(types, letter)
		arities = append(arities, arity{i + 1, terms, strings.Join(types, ", ")})
	}
	var out bytes.Buffer
	if err := template.Must(template.New("").Parse(source)).Execute(&out, arities); err != nil {
		return nil, err
	}
	return format.Source(out.Bytes())
}

func main() {
	code, err := generate()
	if err == nil {
		err = os.WriteFile("query_gen.go", code, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
