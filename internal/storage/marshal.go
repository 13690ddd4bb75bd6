package storage

import (
	"encoding"
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

type (
	gobEncoder interface{ GobEncode() ([]byte, error) }
	gobDecoder interface{ GobDecode([]byte) error }
)

var (
	binaryAppender  = reflect.TypeFor[encoding.BinaryAppender]()
	binaryMarshaler = reflect.TypeFor[encoding.BinaryMarshaler]()
	textAppender    = reflect.TypeFor[encoding.TextAppender]()
	textMarshaler   = reflect.TypeFor[encoding.TextMarshaler]()
)

// Marshalers returns the encoding by t's own methods, if it has a pair. Binary forms come before text, which
// is more often rounded: that of a big.Float drops its precision.
func Marshalers(t reflect.Type) Encoding {
	binary := declares(t, reflect.TypeFor[encoding.BinaryUnmarshaler]())
	text := declares(t, reflect.TypeFor[encoding.TextUnmarshaler]())
	readable := t.PkgPath() == "math/big" && t.Name() != "Float" // its text is exact
	switch {
	case binary && declares(t, binaryAppender):
		return marshaled(t, false, appendBinary, unmarshalBinary)
	case binary && declares(t, binaryMarshaler):
		return marshaled(t, false, marshalBinary, unmarshalBinary)
	case !readable && declares(t, reflect.TypeFor[gobDecoder]()) && declares(t, reflect.TypeFor[gobEncoder]()):
		return marshaled(t, false, marshalGob, unmarshalGob)
	case text && declares(t, textAppender):
		return marshaled(t, true, appendText, unmarshalText)
	case text && declares(t, textMarshaler):
		return marshaled(t, true, marshalText, unmarshalText)
	}
	return Encoding{}
}

// declares reports whether *t has the method of an interface, and no embedded field has it. Reflection
// cannot tell a promoted method from one that overrides it, and saving such a struct field by field
// loses nothing.
func declares(t, method reflect.Type) bool {
	if !reflect.PointerTo(t).Implements(method) {
		return false
	}
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous && (f.Type.Implements(method) || reflect.PointerTo(f.Type).Implements(method)) {
			return false
		}
	}
	return true
}

// These may use the spare memory for their result.

func appendBinary(v any, spare []byte) ([]byte, error) {
	return v.(encoding.BinaryAppender).AppendBinary(spare)
}
func appendText(v any, spare []byte) ([]byte, error) {
	return v.(encoding.TextAppender).AppendText(spare)
}
func marshalBinary(v any, _ []byte) ([]byte, error) {
	return v.(encoding.BinaryMarshaler).MarshalBinary()
}
func marshalText(v any, _ []byte) ([]byte, error) { return v.(encoding.TextMarshaler).MarshalText() }
func marshalGob(v any, _ []byte) ([]byte, error)  { return v.(gobEncoder).GobEncode() }

func unmarshalBinary(v any, data []byte) error {
	return v.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
}
func unmarshalText(v any, data []byte) error { return v.(encoding.TextUnmarshaler).UnmarshalText(data) }
func unmarshalGob(v any, data []byte) error  { return v.(gobDecoder).GobDecode(data) }

// marshaled returns an encoding as text or as bytes, by the methods of *t.
func marshaled(t reflect.Type, text bool, marshal func(any, []byte) ([]byte, error), unmarshal func(any, []byte) error) Encoding {
	// The stand-in shares buf, and is encoded before buf is written again.
	buf := []byte{}
	e := Encoding{StandIn: reflect.TypeFor[[]byte]()}
	if text {
		e.StandIn = reflect.TypeFor[string]()
	}
	e.To = func(value, standIn raw.Pointer) error {
		data, err := marshal(raw.Value(t, value).Addr().Interface(), buf[:0])
		buf = append(buf[:0], data...)
		if text {
			*raw.As[string](standIn) = raw.String(buf)
		} else {
			*raw.As[[]byte](standIn) = buf
		}
		return err
	}
	e.From = func(standIn, value raw.Pointer) error {
		v := raw.Value(t, value).Addr().Interface()
		if text {
			return unmarshal(v, []byte(*raw.As[string](standIn)))
		}
		return unmarshal(v, *raw.As[[]byte](standIn))
	}
	return e
}
