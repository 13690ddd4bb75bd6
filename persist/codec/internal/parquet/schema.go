package parquet

import (
	"fmt"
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
	e = s.rest[0]
	s.rest = s.rest[1:]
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
	n.Name = e.Name
	n.in = s.file.cursors[first:]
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
		n.Kind = List
		n.Map = isMap && repeated.NumChildren.V == 2
		n.rep = inner.rep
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
		n.Kind = Int
		c.size = 4
	case format.Int64:
		n.Kind = Int
		c.size = 8
	case format.Float:
		n.Kind = Float
		c.size = 4
	case format.Double:
		n.Kind = Float
		c.size = 8
	case format.ByteArray:
		n.Kind = Bytes
	case format.FixedLenByteArray:
		n.Kind = Bytes
		c.size = int(e.TypeLength.V)
	default:
		n.Kind = Unsupported
		n.what = e.Type.V.String()
		c.size = 12
	}
	if !e.Type.Valid || e.Type.V == format.FixedLenByteArray && c.size <= 0 {
		s.file.fail(fault.Corrupt("damaged: the column %q has no type", e.Name))
	}
	n.Width = 8 * c.size
	annotate(n, e)
}

// annotate narrows the kind of a leaf by its logical type.
func annotate(n *Node, e format.SchemaElement) {
	switch t := e.LogicalType.Value.(type) {
	case *format.IntType:
		n.makeInteger(t.IsSigned, int(t.BitWidth))
	case *format.DecimalType:
		n.makeDecimal(int(t.Precision), int(t.Scale))
	case *format.StringType, *format.EnumType:
		n.Text = true
	case *format.JsonType:
		n.Text = true
		n.JSON = true
	case *format.UUIDType:
	case *format.NullType:
		n.OnlyNulls = true
	case nil:
		annotateOld(n, e)
	default:
		n.Kind = Unsupported
		n.what = t.String()
	}
}

// oldIntegers are the converted types of integers, which came before logical types.
var oldIntegers = map[deprecated.ConvertedType]format.IntType{
	deprecated.Int8:   {BitWidth: 8, IsSigned: true},
	deprecated.Int16:  {BitWidth: 16, IsSigned: true},
	deprecated.Int32:  {BitWidth: 32, IsSigned: true},
	deprecated.Int64:  {BitWidth: 64, IsSigned: true},
	deprecated.Uint8:  {BitWidth: 8},
	deprecated.Uint16: {BitWidth: 16},
	deprecated.Uint32: {BitWidth: 32},
	deprecated.Uint64: {BitWidth: 64},
}

func annotateOld(n *Node, e format.SchemaElement) {
	old, ok := e.ConvertedType.Get()
	if !ok {
		return
	}
	if t, ok := oldIntegers[old]; ok {
		n.makeInteger(t.IsSigned, int(t.BitWidth))
		return
	}
	switch old {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		n.Text = true
		n.JSON = old == deprecated.Json
	case deprecated.Decimal:
		n.makeDecimal(int(e.Precision.V), int(e.Scale.V))
	default:
		n.Kind = Unsupported
		n.what = "date or time"
	}
}

// makeInteger applies an annotation, if the physical type can have it.
func (n *Node) makeInteger(signed bool, width int) {
	narrowed := n.Width == 32 && (width == 8 || width == 16)
	if n.Kind != Int || width != n.Width && !narrowed {
		return
	}
	n.Width = width
	if !signed {
		n.Kind = Uint
	}
}

func (n *Node) makeDecimal(precision, scale int) {
	n.what = fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	n.scale = scale
	if (n.Kind == Int || n.Kind == Bytes) && scale >= 0 && scale <= maxDecimalDigits {
		n.Kind = Decimal
	} else {
		n.Kind = Unsupported
	}
}
