package arkserde

import (
	"encoding/base64"
	"reflect"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/foreign"
)

// values is the dialect of Ark: what encoding/json makes of Go values.
type values struct {
	*foreign.Converter
	keys map[reflect.Type]map[string]jsonField
}

func (v *values) convert(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	if n.Kind == token.String && isTime(t.Type) {
		if at, err := time.Parse(time.RFC3339Nano, n.Text); err == nil {
			return appendTime(dst, at), nil
		}
	}
	if hasOwnForm(t) {
		return v.convertOwn(dst, t, n)
	}
	return v.byShape(dst, t, n)
}

// byShape appends a value by its schema, without calling any of the game's methods.
func (v *values) byShape(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	switch {
	case t.Kind == archive.Entity && n.Kind == token.Array:
		id, err := reference(n)
		return wire.AppendUint(dst, uint64(id), t.Size()), err
	case t.Kind == archive.Struct && n.Kind == token.Object:
		return v.fields(dst, t, n)
	case t.Kind == archive.Union && n.Kind != token.Null:
		return v.variant(dst, t, n)
	case encoded.IsBytes(t.Type) && n.Kind == token.String:
		data, err := base64.StdEncoding.DecodeString(n.Text)
		if err != nil {
			return nil, foreign.Misfit(t, n)
		}
		return foreign.Bytes(dst, t, n, token.View(data))
	}
	return v.Common(dst, t, n)
}

// variant appends an interface. JSON does not say which type that held, so the value must show it.
func (v *values) variant(dst []byte, t foreign.Target, n *token.Node) ([]byte, error) {
	var fitting []int
	for i := range t.Fields {
		if v.couldBe(t.Field(i), n) {
			fitting = append(fitting, i)
		}
	}
	// encoding/json reads a number in an interface as a float64, so the game had that after each load in Ark.
	float := slices.IndexFunc(t.Fields, func(f archive.Field) bool { return f.Type.Kind == archive.Float64 })
	switch {
	case len(fitting) == 1:
		return v.Variant(dst, t, fitting[0], n)
	case len(fitting) == 0:
		return nil, foreign.Misfit(t, n)
	case slices.Contains(fitting, float):
		return v.Variant(dst, t, float, n)
	}
	return nil, foreign.Mismatch(n, "Ark did not save which type this interface held, and it could be %s or %s; give the field one type",
		t.Fields[fitting[0]].Name, t.Fields[fitting[1]].Name)
}

// couldBe reports whether encoding/json could have written a value of t as n, by its outermost level alone.
func (v *values) couldBe(t foreign.Target, n *token.Node) bool {
	if t.Kind == archive.Pointer && !hasOwnForm(t) {
		t = t.Element()
	}
	if hasOwnForm(t) {
		_, err := v.unmarshal(nil, t, n)
		return err == nil
	}
	switch n.Kind {
	case token.Bool:
		return t.Kind == archive.Bool
	case token.Number:
		return encoded.IsFloat(t.Type) || t.Kind.Integer() && !n.Number.IsFloat()
	case token.String:
		return t.Kind == archive.String || encoded.IsBytes(t.Type) || isTime(t.Type)
	case token.Array:
		return t.Kind == archive.Slice || t.Kind == archive.Array || t.Kind == archive.Entity
	default:
		if t.Kind != archive.Struct {
			return t.Kind == archive.Map
		}
		_, err := v.assign(t, n)
		return err == nil
	}
}

// timeType is how package persist saves a time.Time.
var timeType = encoded.MustParse("{Unix int64, Nanos uint32, Location string, Zone string, Offset int32}")

func isTime(t *archive.Type) bool {
	return t.Kind == archive.Struct && slices.EqualFunc(t.Fields, timeType.Fields, func(a, b archive.Field) bool {
		return a.Name == b.Name && a.Type.Kind == b.Type.Kind
	})
}

// appendTime names no location, since the text has only an offset. A time's own UnmarshalJSON would
// choose the local zone on some machines and not on others.
func appendTime(dst []byte, at time.Time) []byte {
	zone := ""
	_, offset := at.Zone()
	if offset == 0 {
		zone = "UTC"
	}
	dst = wire.AppendUint(dst, uint64(at.Unix()), 8)
	dst = wire.AppendUint(dst, uint64(at.Nanosecond()), 4)
	dst = wire.AppendText(dst, "")
	dst = wire.AppendText(dst, zone)
	return wire.AppendUint(dst, uint64(offset), 4)
}
