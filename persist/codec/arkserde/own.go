package arkserde

import (
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// This file reads the values whose JSON cannot be told from their schema. Either the Go type has its
// own JSON or text form, or Cairn saves it through a marshaler or an encoding, which hides its fields.
// Such a value is given to encoding/json, and the Go value that results is encoded as any other would be.

var (
	jsonMarshaler   = reflect.TypeFor[json.Marshaler]()
	jsonUnmarshaler = reflect.TypeFor[json.Unmarshaler]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
	textUnmarshaler = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// implements reports whether the Go type of t has a method of JSON's or of text's. A key can only be text.
func implements(t foreign.Target, ofJSON, ofText reflect.Type) bool {
	pointer := reflect.PointerTo(t.Go.Go)
	return pointer.Implements(ofText) || !t.IsKey && pointer.Implements(ofJSON)
}

func marshalsItself(t foreign.Target) bool   { return implements(t, jsonMarshaler, textMarshaler) }
func unmarshalsItself(t foreign.Target) bool { return implements(t, jsonUnmarshaler, textUnmarshaler) }

func hasOwnForm(t foreign.Target) bool {
	switch {
	case t.Go == nil:
		return false
	case t.Go.Opaque:
		return true
	case t.Kind == archive.Entity || t.Kind == archive.Prefab:
		return false // Their methods read Cairn's text, and not Ark's.
	}
	return unmarshalsItself(t)
}

// convertOwn tries both encoding/json and the schema, the likelier first. The game's type may have
// gained or lost its methods since Ark wrote the file.
func (v *values) convertOwn(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	// An unmarshaler would pass over a key that the options rename, and lose its value.
	renames := slices.ContainsFunc(n.Elems, func(member token.Node) bool {
		_, renamed := v.Renamed(t, member.Key)
		return renamed
	})
	if !t.Go.Opaque && (renames || !marshalsItself(t)) {
		row, err := v.byShape(dst, t, n)
		if err == nil || renames || errors.Is(err, archive.ErrLimit) {
			return row, err
		}
		return v.unmarshal(dst, t, n)
	}
	row, refusal := v.unmarshal(dst, t, n)
	if refusal == nil || t.Go.Opaque && unmarshalsItself(t) {
		return row, refusal
	}
	row, err := v.byShape(dst, t, n)
	if err != nil {
		return nil, refusal
	}
	return row, nil
}

// unmarshal appends the Go value that encoding/json makes of n.
func (v *values) unmarshal(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	w := jsonWriter{}
	if !unmarshalsItself(t) {
		w.omit = func(key string) bool { return v.Dropped(t, key) }
	}
	value, err := decode(t, n, w.append(nil, n))
	if err != nil && (t.Holds(archive.Entity) || wantsEntity(err)) {
		// A Cairn entity does not read Ark's pair of numbers.
		w.entities = true
		value, err = decode(t, n, w.append(nil, n))
	}
	if err != nil {
		return nil, foreign.Mismatch(n, "the game's %v refuses this value: %v", t.Go.Go, err)
	}
	row, err := t.Go.Append(dst, value)
	if err != nil {
		return nil, foreign.At(n, err)
	}
	if refersToPrefab(t.Type, row[len(dst):]) {
		return nil, foreign.Mismatch(n, "the game's %v makes a prefab of this value, which an import cannot keep; read it as a string, and migrate that", t.Go.Go)
	}
	return row, nil
}

// decode returns a pointer to a new value of t, read from text, which is the JSON of n.
func decode(t foreign.Target, n *token.Node, text []byte) (value reflect.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panicked: %v", cause)
		}
	}()
	value = reflect.New(t.Go.Go)
	if key, ok := value.Interface().(encoding.TextUnmarshaler); ok && t.IsKey {
		return value, key.UnmarshalText([]byte(n.Text))
	}
	if t.IsKey && t.Go.Go.Kind() != reflect.String {
		text = []byte(n.Text) // Any other key is an integer in quotes.
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return value, decoder.Decode(value.Interface())
}

// wantsEntity reports whether encoding/json failed on an ecs.Entity.
func wantsEntity(err error) bool {
	e, ok := errors.AsType[*json.UnmarshalTypeError](err)
	return ok && e.Type != nil && strings.TrimPrefix(e.Type.String(), "*") == "ecs.Entity"
}

// refersToPrefab reports whether a row holds a prefab, which the game would have numbered by its own catalogue.
func refersToPrefab(t *archive.Type, row []byte) bool {
	found := false
	finder := encoded.Remapper{Kind: archive.Prefab, To: func(ref uint64) uint64 {
		found = true
		return ref
	}}
	finder.Row(t, row)
	return found
}

// A jsonWriter turns a node back into JSON, as encoding/json would have written it.
type jsonWriter struct {
	omit     func(key string) bool // if not nil, chooses members to leave out
	entities bool                  // each pair of whole numbers becomes the text of an entity
}

func (w jsonWriter) append(dst []byte, n *token.Node) []byte {
	switch n.Kind {
	case token.Bool:
		return strconv.AppendBool(dst, n.Bool)
	case token.Number:
		return append(dst, n.Number.Text...)
	case token.String:
		return appendQuoted(dst, n.Text)
	case token.Array:
		if w.entities {
			if id, err := reference(n); err == nil {
				return appendQuoted(dst, id.String())
			}
		}
		return append(w.appendElems(append(dst, '['), n), ']')
	case token.Object:
		return append(w.appendElems(append(dst, '{'), n), '}')
	default:
		return append(dst, "null"...)
	}
}

func (w jsonWriter) appendElems(dst []byte, n *token.Node) []byte {
	start := len(dst)
	for i := range n.Elems {
		elem := &n.Elems[i]
		if n.Kind == token.Object && w.omit != nil && w.omit(elem.Key) {
			continue
		}
		if len(dst) > start {
			dst = append(dst, ',')
		}
		if n.Kind == token.Object {
			dst = append(appendQuoted(dst, elem.Key), ':')
		}
		dst = w.append(dst, elem)
	}
	return dst
}

func appendQuoted(dst []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string cannot fail.
	return append(dst, quoted...)
}
