package parquet

import (
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A schemaReader turns the flat list of a file's schema into nodes.
type schemaReader struct {
	file *File
	rest []format.SchemaElement
}

// level is a place in the schema.
type level struct {
	def, rep uint8
	depth    int
}

func (s *schemaReader) next(at level) (e format.SchemaElement) {
	if len(s.rest) == 0 || at.depth > maxDepth {
		s.file.fail(fault.Corrupt("damaged: its schema is cut short, or nests more than %d deep", maxDepth))
		return e
	}
	e, s.rest = s.rest[0], s.rest[1:]
	return e
}

func (s *schemaReader) field(at level) *Node {
	at.depth++
	e := s.next(at)
	first := len(s.file.cursors)
	var n *Node
	switch e.RepetitionType.V {
	case format.Repeated:
		n = &Node{Kind: List, def: at.def, rep: at.rep + 1}
		n.Children = []*Node{s.body(e, level{at.def + 1, at.rep + 1, at.depth})}
	case format.Optional:
		at.def++
		n = s.body(e, at)
		n.Optional = true
	default:
		n = s.body(e, at)
	}
	n.Name, n.in = e.Name, s.file.cursors[first:]
	return n
}

// body reads what an element holds, apart from its repetition.
func (s *schemaReader) body(e format.SchemaElement, at level) *Node {
	n := &Node{Name: e.Name, Kind: Group, def: at.def}
	first := len(s.file.cursors)
	isList, isMap := annotation(e)
	switch {
	case e.NumChildren.V <= 0:
		s.leaf(n, e, at)
	case (isList || isMap) && e.NumChildren.V == 1 && len(s.rest) > 0 && s.rest[0].RepetitionType.V == format.Repeated:
		inner := level{at.def + 1, at.rep + 1, at.depth + 1}
		repeated := s.next(inner)
		n.Kind, n.Map, n.rep = List, isMap && repeated.NumChildren.V == 2, inner.rep
		// Old writers leave out the level between a list and its elements.
		if repeated.NumChildren.V == 1 && repeated.Name != "array" && !strings.HasSuffix(repeated.Name, "_tuple") {
			n.Children = []*Node{s.field(inner)}
		} else {
			repeated.ConvertedType.Valid = repeated.ConvertedType.Valid && !isMap
			n.Children = []*Node{s.body(repeated, inner)}
		}
	default:
		for i := int32(0); i < e.NumChildren.V && s.file.err == nil; i++ {
			n.Children = append(n.Children, s.field(at))
		}
	}
	n.in = s.file.cursors[first:]
	return n
}

func annotation(e format.SchemaElement) (isList, isMap bool) {
	_, isList = e.LogicalType.Value.(*format.ListType)
	_, isMap = e.LogicalType.Value.(*format.MapType)
	if old, ok := e.ConvertedType.Get(); ok {
		return isList || old == deprecated.List, isMap || old == deprecated.Map || old == deprecated.MapKeyValue
	}
	return isList, isMap
}

func (s *schemaReader) leaf(n *Node, e format.SchemaElement, at level) {
	c := &cursor{file: s.file, name: e.Name, physical: e.Type.V, maxDef: at.def, maxRep: at.rep}
	s.file.cursors = append(s.file.cursors, c)
	switch e.Type.V {
	case format.Boolean:
		n.Kind = Bool
	case format.Int32:
		n.Kind, c.size = Int, 4
	case format.Int64:
		n.Kind, c.size = Int, 8
	case format.Float:
		n.Kind, c.size = Float, 4
	case format.Double:
		n.Kind, c.size = Float, 8
	case format.ByteArray:
		n.Kind = Bytes
	case format.FixedLenByteArray:
		n.Kind, c.size = Bytes, int(e.TypeLength.V)
	default:
		n.Kind, n.what, c.size = Unsupported, e.Type.V.String(), 12
	}
	if !e.Type.Valid || e.Type.V == format.FixedLenByteArray && c.size <= 0 {
		s.file.fail(fault.Corrupt("damaged: the column %q has no type", e.Name))
	}
	n.Width = 8 * c.size
	annotate(n, e)
}

func annotate(n *Node, e format.SchemaElement) {
	integer := func(signed bool, width int) {
		if n.Kind == Int && (width == n.Width || n.Width == 32 && (width == 8 || width == 16)) {
			if n.Width = width; !signed {
				n.Kind = Uint
			}
		}
	}
	switch t := e.LogicalType.Value.(type) {
	case *format.IntType:
		integer(t.IsSigned, int(t.BitWidth))
	case *format.StringType, *format.EnumType:
		n.Text = true
	case *format.JsonType:
		n.Text, n.JSON = true, true
	case *format.UUIDType:
	case *format.NullType:
		n.OnlyNulls = true
	case nil:
		switch old, ok := e.ConvertedType.Get(); {
		case !ok:
		case old == deprecated.UTF8, old == deprecated.Enum, old == deprecated.Json:
			n.Text, n.JSON = true, old == deprecated.Json
		case old >= deprecated.Uint8 && old <= deprecated.Int64:
			integer(old >= deprecated.Int8, 8<<((old-deprecated.Uint8)%4))
		default:
			n.Kind, n.what = Unsupported, "decimal, date or time"
		}
	default:
		n.Kind, n.what = Unsupported, t.String()
	}
}
