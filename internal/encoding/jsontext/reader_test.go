package jsontext_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func read(text string) (any, error) {
	r := jsontext.NewReader([]byte(text), archive.Env{})
	n := new(token.Trees).Read(r)
	if r.End() != nil {
		return nil, r.Err()
	}
	return plain(&n), nil
}

// plain returns a node as encoding/json would have it.
func plain(n *token.Node) any {
	switch n.Kind {
	case token.Array:
		list := []any{}
		for i := range n.Elems {
			list = append(list, plain(&n.Elems[i]))
		}
		return list
	case token.Object:
		object := map[string]any{}
		for i := range n.Elems {
			object[n.Elems[i].Key] = plain(&n.Elems[i])
		}
		return object
	default:
		return map[token.Kind]any{token.Bool: n.Bool, token.Number: json.Number(n.Number.Text), token.String: n.Text}[n.Kind]
	}
}

func TestBrokenSyntaxIsRefused(t *testing.T) {
	for _, text := range []string{
		``, ` `, `[,]`, `[1,,]`, `[,1]`, `{,}`, `{"a"}`, `{"a":}`, `{"a":,}`, `{"a" 1}`, `{"a"::1}`, `{"a",1}`, `{1:2}`, `[1:2]`, `[1 2]`, `[[] []]`,
		`1,`, `,1`, `1 2`, `]`, `[}`, `/`, `[1/2]`, `/* open`, `tru`, `nulll`, `"a`, `"\`, "\"\x00\"", `{"a":1,"a":2}`, `["a":]`, `{"a":[]"b":1}`,
	} {
		if got, err := read(text); !errors.Is(err, archive.ErrCorrupt) {
			t.Errorf("%s: got %v and error %v", text, got, err)
		}
	}
}

func FuzzStandardJSONIsReadAsEncodingJSONReadsIt(f *testing.F) {
	for _, text := range []string{`{"a": [1, -2.5e3, {}, [], null], "b//": "/*\"\\", "\ud83d\ude42": true}`, "[1, /* x */ 2,] // y", "\xff\xfe1\x00"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for range jsontext.TopKeys([]byte(text)) {
			continue
		}
		got, err := read(text)
		if err != nil && !fault.Is(err, archive.ErrCorrupt, archive.ErrLimit) {
			t.Fatal(err)
		}
		var want any
		in := json.NewDecoder(bytes.NewReader([]byte(text)))
		if in.UseNumber(); !json.Valid([]byte(text)) || in.Decode(&want) != nil {
			return
		}
		// These are what encoding/json reads wrongly without a word.
		for _, stricter := range []string{"twice", "no character", "not valid Unicode", "Depth"} {
			if err != nil && strings.Contains(err.Error(), stricter) {
				return
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v and error %v, want %v", got, err, want)
		}
	})
}
