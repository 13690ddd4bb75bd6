package parquetcodec

import (
	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
)

// A column whose type is recursive, or has more parts or levels than these, holds JSON. They are part
// of the format.
const (
	maxParts  = 1024
	maxLevels = 16
)

// The names of the parts of groups.
const (
	partReal  = "real"
	partImag  = "imag"
	partKey   = "key"
	partValue = "value"
)

// shapeOf returns the Parquet type of a column.
func shapeOf(name string, t *archive.Type) *parquet.Node {
	s := shaper{}
	if n := s.shape(name, t, 1); !s.tooLarge {
		return n
	}
	return &parquet.Node{Name: name, Kind: parquet.Bytes, Text: true, JSON: true}
}

type shaper struct {
	parts    int
	tooLarge bool
}

// hasPlainKeys reports whether a map can be one in Parquet, whose keys are distinct and never null.
// Other maps are lists of pairs.
func hasPlainKeys(t *archive.Type) bool {
	return t.Key.Kind == archive.Bool || t.Key.Kind.Integer() || t.Key.Kind == archive.String
}

// hasNoParts reports whether t would be a group with no fields, which Parquet lacks. A bool stands in.
func hasNoParts(t *archive.Type) bool {
	return t.Size() == 0 || t.Kind == archive.Union && len(t.Fields) == 0
}

func (s *shaper) shape(name string, t *archive.Type, level int) *parquet.Node {
	n := &parquet.Node{Name: name, Kind: parquet.Group, Optional: encoded.Nullable(t), Width: 8 * t.Size()}
	s.parts++
	if s.parts > maxParts || level > maxLevels {
		s.tooLarge = true
	}
	switch {
	case s.tooLarge:
	case hasNoParts(t) || t.Kind == archive.Bool:
		n.Kind = parquet.Bool
	case t.Kind.Signed():
		n.Kind = parquet.Int
	case t.Kind.Integer() || t.Kind == archive.Entity:
		n.Kind = parquet.Uint
	case encoded.IsFloat(t):
		n.Kind = parquet.Float
	case t.Kind == archive.String || t.Kind == archive.Prefab || encoded.IsBytes(t):
		n.Kind = parquet.Bytes
		n.Text = !encoded.IsBytes(t)
	case encoded.IsComplex(t):
		n.Children = []*parquet.Node{s.shape(partReal, encoded.Part(t), level+1), s.shape(partImag, encoded.Part(t), level+1)}
	case t.Kind == archive.Array || t.Kind == archive.Slice:
		n.Kind = parquet.List
		n.Children = []*parquet.Node{s.shape("", t.Elem, level+1)}
	case t.Kind == archive.Map:
		n.Kind = parquet.List
		n.Map = hasPlainKeys(t)
		pair := []*parquet.Node{s.shape(partKey, t.Key, level+1), s.shape(partValue, t.Elem, level+1)}
		n.Children = []*parquet.Node{{Kind: parquet.Group, Children: pair}}
	case t.Kind == archive.Pointer:
		return s.optional(name, t.Elem, level+1)
	case t.Kind == archive.Union:
		for _, f := range t.Fields {
			n.Children = append(n.Children, s.optional(f.Name, f.Type, level+1))
		}
	default:
		for _, f := range t.Fields {
			n.Children = append(n.Children, s.shape(f.Name, f.Type, level+1))
		}
	}
	return n
}

// optional wraps a type that has a null of its own, so that the two nulls differ.
func (s *shaper) optional(name string, t *archive.Type, level int) *parquet.Node {
	if encoded.Nullable(t) {
		return &parquet.Node{Name: name, Kind: parquet.Group, Optional: true, Children: []*parquet.Node{s.shape(partValue, t, level)}}
	}
	n := s.shape(name, t, level)
	n.Optional = true
	return n
}
