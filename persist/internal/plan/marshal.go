package plan

import (
	"encoding"
	"reflect"
	"unsafe"
)

type (
	gobEncoder interface{ GobEncode() ([]byte, error) }
	gobDecoder interface{ GobDecode([]byte) error }
)

// ownEncoding returns the encoding that t has without a declaration, if any. Binary forms come before
// text, which is more often rounded: that of a big.Float drops its precision.
func ownEncoding(t reflect.Type) Encoding {
	switch {
	case t == timeType:
		return timeEncoding
	case t == locationType:
		return locationEncoding
	case t.PkgPath() == "math/big" && (t.Name() == "Int" || t.Name() == "Rat"): // exact, and a person can read it
		return textEncoding(t)
	case declares[encoding.BinaryUnmarshaler](t) && declares[encoding.BinaryAppender](t):
		return marshaled(t, false, encoding.BinaryAppender.AppendBinary, encoding.BinaryUnmarshaler.UnmarshalBinary)
	case declares[encoding.BinaryUnmarshaler](t) && declares[encoding.BinaryMarshaler](t):
		return marshaled(t, false, appending(encoding.BinaryMarshaler.MarshalBinary), encoding.BinaryUnmarshaler.UnmarshalBinary)
	case declares[gobDecoder](t) && declares[gobEncoder](t):
		return marshaled(t, false, appending(gobEncoder.GobEncode), gobDecoder.GobDecode)
	case declares[encoding.TextUnmarshaler](t) && (declares[encoding.TextAppender](t) || declares[encoding.TextMarshaler](t)):
		return textEncoding(t)
	case t.Kind() == reflect.Struct && t.ConvertibleTo(timeType): // type Deadline time.Time
		return timeEncoding
	}
	return Encoding{}
}

func textEncoding(t reflect.Type) Encoding {
	if declares[encoding.TextAppender](t) {
		return marshaled(t, true, encoding.TextAppender.AppendText, encoding.TextUnmarshaler.UnmarshalText)
	}
	return marshaled(t, true, appending(encoding.TextMarshaler.MarshalText), encoding.TextUnmarshaler.UnmarshalText)
}

// declares reports whether *t has the method of I, and no embedded field has it. Reflection cannot tell
// a promoted method from one that overrides it, and saving such a struct field by field loses nothing.
func declares[I any](t reflect.Type) bool {
	method := reflect.TypeFor[I]()
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if f := t.Field(i); f.Anonymous && (f.Type.Implements(method) || reflect.PointerTo(f.Type).Implements(method)) {
			return false
		}
	}
	return reflect.PointerTo(t).Implements(method)
}

func appending[M any](marshal func(M) ([]byte, error)) func(M, []byte) ([]byte, error) {
	return func(m M, dst []byte) ([]byte, error) {
		data, err := marshal(m)
		return append(dst, data...), err
	}
}

// marshaled returns an encoding as text or as bytes, by the methods of *t.
func marshaled[M, U any](t reflect.Type, text bool, marshal func(M, []byte) ([]byte, error), unmarshal func(U, []byte) error) Encoding {
	// The stand-in shares buf, and is encoded before buf is written again.
	buf := []byte{}
	e := Encoding{StandIn: reflect.TypeFor[[]byte]()}
	if text {
		e.StandIn = reflect.TypeFor[string]()
	}
	e.To = func(value, standIn unsafe.Pointer) error {
		data, err := marshal(reflect.NewAt(t, value).Interface().(M), buf[:0])
		if buf = append(buf[:0], data...); text {
			*(*string)(standIn) = unsafe.String(unsafe.SliceData(buf), len(buf))
		} else {
			*(*[]byte)(standIn) = buf
		}
		return err
	}
	e.From = func(standIn, value unsafe.Pointer) error {
		u := reflect.NewAt(t, value).Interface().(U)
		if text {
			return unmarshal(u, []byte(*(*string)(standIn)))
		}
		return unmarshal(u, *(*[]byte)(standIn))
	}
	return e
}
