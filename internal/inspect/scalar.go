package inspect

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// The readers of this file take data that starts with a value, and may run on past it.

func textOf(data []byte) []byte { return (&wire.Reader{Data: data}).Bytes() }

// bitsOf returns a scalar of fixed size, extended to 64 bits if it is signed.
func bitsOf(t *archive.Type, data []byte) uint64 {
	switch t.Kind {
	case archive.Int8:
		return uint64(int8(data[0]))
	case archive.Int16:
		return uint64(int16(binary.LittleEndian.Uint16(data)))
	case archive.Int32:
		return uint64(int32(binary.LittleEndian.Uint32(data)))
	case archive.Bool, archive.Uint8:
		return uint64(data[0])
	case archive.Uint16:
		return uint64(binary.LittleEndian.Uint16(data))
	case archive.Uint32, archive.Float32, archive.Prefab:
		return uint64(binary.LittleEndian.Uint32(data))
	default:
		return binary.LittleEndian.Uint64(data)
	}
}

// floatOf returns the float64 that is nearest to a scalar of fixed size.
func floatOf(t *archive.Type, data []byte) float64 { return encoded.Float(t.Kind, bitsOf(t, data)) }

const signBit = 1 << 63

// rankOf maps a scalar of fixed size to a number with the same order. Entities go by index.
func rankOf(t *archive.Type, data []byte) uint64 {
	switch {
	case encoded.IsFloat(t):
		return floatRank(floatOf(t, data))
	case t.Kind.Signed():
		return bitsOf(t, data) ^ signBit
	case t.Kind == archive.Entity:
		return entityRank(archive.ID(bitsOf(t, data)))
	}
	return bitsOf(t, data)
}

func entityRank(id archive.ID) uint64 { return uint64(id.Index())<<32 | uint64(id.Generation()) }

// floatRank gives both zeros one rank, and every NaN the highest.
func floatRank(f float64) uint64 {
	switch {
	case math.IsNaN(f):
		return math.MaxUint64
	case f < 0:
		return ^math.Float64bits(f)
	}
	return math.Float64bits(f) | signBit
}

var errNotNumber = errors.New("not a number")

// parseFloat rounds a number to the width of t, so that 0.1 equals the float32 that prints as 0.1.
func parseFloat(t *archive.Type, text string) (float64, error) {
	f, err := strconv.ParseFloat(text, 8*t.Size())
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, errNotNumber
	}
	return f, err
}

// parseWhole returns the integers next to a number, exactly. They are equal if it is whole.
func parseWhole(text string) (floor, ceiling *big.Int, err error) {
	f, err := strconv.ParseFloat(text, 64)
	_, hex := new(big.Int).SetString(text, 0)
	if math.IsNaN(f) || err != nil && !errors.Is(err, strconv.ErrRange) && !hex {
		return nil, nil, errNotNumber
	}
	if math.Abs(f) > 1e30 { // beyond every integer, and perhaps too long to write out
		text = strconv.FormatFloat(math.Copysign(1e30, f), 'f', 0, 64)
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, nil, errNotNumber
	}
	floor = new(big.Int).Div(exact.Num(), exact.Denom())
	if exact.IsInt() {
		return floor, floor, nil
	}
	return floor, new(big.Int).Add(floor, big.NewInt(1)), nil
}

// numeral reports whether the name of an enum's member would be taken for another's number, and so
// cannot be used.
func numeral(name string) bool { return strings.Trim(name, "-0123456789") == "" }

// parseScalar encodes what [World.Text] shows of a scalar.
func (w *World) parseScalar(t *archive.Type, text string) ([]byte, error) {
	if t.Kind == archive.String {
		return wire.AppendText(nil, text), nil
	}
	bits, err := w.parseBits(t, text)
	return wire.AppendUint(nil, bits, t.Size()), err
}

func (w *World) parseBits(t *archive.Type, text string) (uint64, error) {
	if i := slices.Index(encoded.Names(t), text); i >= 0 && !numeral(text) {
		return t.Members[i].Value, nil
	}
	switch t.Kind {
	case archive.Bool:
		if i := slices.Index([]string{"false", "true"}, text); i >= 0 {
			return uint64(i), nil
		}
		return 0, fmt.Errorf("%q is neither true nor false", text)
	case archive.Entity:
		id, err := archive.ParseID(strings.TrimPrefix(text, "#")) // as the viewer shows it
		return uint64(id), err
	case archive.Prefab:
		i := slices.Index(w.Archive.Prefabs, text)
		if i < 0 && text == keyNone {
			i = slices.Index(w.Archive.Prefabs, "none")
		}
		switch {
		case text == "none":
			return 0, nil
		case i >= 0:
			return uint64(i + 1), nil
		}
		return 0, fmt.Errorf("this save has no prefab %q%s", text, hint(text, w.Archive.Prefabs))
	case archive.Float32, archive.Float64:
		switch f, err := parseFloat(t, text); {
		case errors.Is(err, errNotNumber):
			return 0, notNumber(t, text)
		case err != nil:
			return 0, fmt.Errorf("%s does not fit %s", text, t.Kind)
		case t.Kind == archive.Float32:
			return uint64(math.Float32bits(float32(f))), nil
		default:
			return math.Float64bits(f), nil
		}
	default:
		return parseInteger(t, text)
	}
}

func parseInteger(t *archive.Type, text string) (uint64, error) {
	n, ceiling, err := parseWhole(text)
	if err != nil {
		return 0, notNumber(t, text)
	}
	if n.Cmp(ceiling) != 0 {
		return 0, fmt.Errorf("%s is not a whole number, as %s needs", text, t.Kind)
	}
	bits, err := token.DecimalOf(n.String()).Int(t.Size(), t.Kind.Signed())
	if err != nil {
		// The fault is in what a person typed, and must not count as damage to the save.
		return 0, errors.New(strings.Replace(err.Error(), n.String(), text, 1))
	}
	return bits, nil
}

func notNumber(t *archive.Type, text string) error {
	if len(t.Members) > 0 {
		return fmt.Errorf("the enum has no member %s%s", text, hint(text, encoded.Names(t)))
	}
	if strings.Contains(text, ",") {
		return fmt.Errorf("%q is not a number; write it with a decimal point and no commas", text)
	}
	return fmt.Errorf("%q is not a number", text)
}
