package convert

import (
	"math"
	"slices"
	"strconv"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/govalue"
)

func isReal(k archive.Kind) bool    { return k.Integer() || k == archive.Float32 || k == archive.Float64 }
func isComplex(k archive.Kind) bool { return k == archive.Complex64 || k == archive.Complex128 }

// A format is how a real number, or each half of a complex one, is encoded.
type format struct {
	kind archive.Kind
	size int
}

func formatOf(kind archive.Kind, size int) format {
	switch kind {
	case archive.Complex64:
		return format{archive.Float32, 4}
	case archive.Complex128:
		return format{archive.Float64, 8}
	default:
		return format{kind, size}
	}
}

func (n *node) formats() (from, to format) {
	return formatOf(n.from.Kind, n.from.Size()), formatOf(n.to.Kind, n.to.Min)
}

func (n *node) compileNumber() {
	if n.from.Kind != n.to.Kind {
		n.note(Converted, "", "")
	}
	if n.from.Members != nil && n.to.Members == nil {
		n.note(Unnamed, "", "")
	}
	if n.from.Members != nil && n.to.Members != nil {
		n.compileEnum()
	} else if from, to := n.formats(); !to.holds(from) {
		n.risks = append(n.risks, fault.New(fault.ErrSchema, "a saved %s may not fit %s; keep a type that holds them all, or %s", n.from.Kind, n.to.Kind, byMigration))
	}
}

func (n *node) compileEnum() {
	n.members = map[uint64]uint64{}
	for _, saved := range n.from.Members {
		at := slices.IndexFunc(n.to.Members, func(m govalue.Member) bool { return m.Name == saved.Name || slices.Contains(m.Was, saved.Name) })
		if at < 0 {
			n.shifted = true
			n.risks = append(n.risks, n.noMember(saved.Name))
			continue
		}
		m := n.to.Members[at]
		n.members[saved.Value] = m.Value
		if m.Value != saved.Value {
			n.shifted = true
			n.note(Converted, "", "")
		}
		if m.Name != saved.Name {
			n.note(Renamed, "."+m.Name, saved.Name)
		}
	}
}

func (n *node) noMember(name string) error {
	return fault.New(fault.ErrSchema, "saved member %s of %v has no place; give it to persist.Member as an earlier name of its successor, or %s", name, n.to.Go, byMigration)
}

func (c *Converter) number(dst []byte, n *node) []byte {
	from, to := n.formats()
	saved := n.from
	if isComplex(saved.Kind) {
		saved = encoded.Part(saved)
	}
	bits := encoded.Bits(&c.r, saved)
	if member, ok := n.members[bits]; ok {
		return wire.AppendUint(dst, member, to.size)
	}
	if n.shifted {
		// An unnamed value, such as a sum of flags, took its meaning from the old numbering. Zero needs none.
		if at := slices.IndexFunc(saved.Members, func(m archive.Member) bool { return m.Value == bits }); at >= 0 {
			c.refuse(n, n.noMember(saved.Members[at].Name))
		} else if bits != 0 || slices.ContainsFunc(n.to.Members, func(m govalue.Member) bool { return m.Value == 0 }) {
			c.refuse(n, fault.New(fault.ErrSchema, "the saved value %s is no member of %v, whose members have been renumbered; keep their numbers, or %s", from.text(bits), n.to.Go, byMigration))
		}
	}
	result, ok := to.exact(from, bits)
	if !ok {
		c.refuse(n, fault.New(fault.ErrSchema, "the saved value %s does not fit %s; keep a type that holds it, or %s", from.text(bits), n.to.Kind, byMigration))
	}
	return wire.AppendUint(dst, result, to.size)
}

// holds reports whether every number of the other format is one of f.
func (f format) holds(other format) bool {
	switch {
	case !other.kind.Integer():
		return !f.kind.Integer() && f.size >= other.size
	case other.kind.Signed() && f.kind.Integer() && !f.kind.Signed():
		return false
	}
	highest := uint64(math.MaxUint64) >> (64 - 8*other.size)
	if other.kind.Signed() {
		highest >>= 1
	}
	_, ok := f.exact(other, highest)
	return ok
}

// exact returns a number of the other format in f, as [encoded.Bits], and whether it is the same number.
func (f format) exact(other format, bits uint64) (uint64, bool) {
	x := other.float(bits)
	if !f.kind.Integer() {
		result := math.Float64bits(x)
		if f.kind == archive.Float32 {
			result = uint64(math.Float32bits(float32(x)))
		}
		if other.kind.Integer() {
			back, ok := other.exact(f, result)
			return result, ok && back == bits
		}
		return result, f.float(result) == x || math.IsNaN(x)
	}
	switch {
	case other.kind.Integer():
	case x != math.Trunc(x) || x < -(1<<63) || x >= 1<<64:
		return 0, false
	case x < 0:
		bits = uint64(int64(x))
	default:
		bits = uint64(x)
	}
	if f.kind.Signed() {
		unused := 64 - 8*f.size
		fits := uint64(int64(bits<<unused)>>unused) == bits
		keepsSign := (int64(bits) < 0) == (x < 0)
		return bits, fits && keepsSign
	}
	return bits, x >= 0 && bits>>(8*f.size) == 0
}

func (f format) float(bits uint64) float64 {
	return encoded.Float(f.kind, bits)
}

func (f format) text(bits uint64) string {
	switch {
	case f.kind.Signed():
		return strconv.FormatInt(int64(bits), 10)
	case f.kind.Integer():
		return strconv.FormatUint(bits, 10)
	}
	return strconv.FormatFloat(f.float(bits), 'g', -1, 8*f.size)
}
