package convert

import (
	"reflect"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

// Defaults supplies the values that a save lacks.
type Defaults struct {
	Rules   govalue.Rules
	Encoder *govalue.Encoder
}

// Row returns the encoded default of a type.
func (d *Defaults) Row(p *govalue.Plan) ([]byte, error) { return d.append(nil, p, nil) }

// choose returns the value that the default of an enclosing struct gives, unless that is zero, and
// otherwise the type's own default. It is nil if there is neither.
func (d *Defaults) choose(p *govalue.Plan, inherited raw.Pointer) raw.Pointer {
	if inherited != nil && !p.At(inherited).IsZero() {
		return inherited
	}
	return d.Rules[p.Go].Default
}

func (d *Defaults) append(dst []byte, p *govalue.Plan, inherited raw.Pointer) (_ []byte, err error) {
	if v := d.choose(p, inherited); v != nil {
		return d.Encoder.Append(dst, p, v)
	}
	if p.Go.Kind() != reflect.Struct || len(p.Fields) == 0 {
		return d.Encoder.Append(dst, p, raw.Target(reflect.New(p.Go)))
	}
	for i := 0; i < len(p.Fields) && err == nil; i++ {
		dst, err = d.append(dst, p.Fields[i].Plan, nil)
	}
	return dst, err
}

// fieldOf returns the address of a field of the struct at v, or nil if v is.
func fieldOf(v raw.Pointer, f govalue.Field) raw.Pointer {
	if v == nil {
		return nil
	}
	return raw.Add(v, f.Offset)
}
