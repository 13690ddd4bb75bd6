package archive

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// A Role says what a schema describes, and what the rows of its tables are.
type Role uint8

const (
	// Component tables are the archetypes: every living entity is in exactly one.
	Component Role = iota
	// Sparse tables each hold one component, for any of the living entities.
	Sparse
	// Relation tables have a row for each source entity. The value is one edge, or a slice of edges
	// sorted by the index of the target. An edge is a struct with an entity Target and, unless the
	// relation has no payload, a Value.
	Relation
	// Resource tables have one row, whose ID is 0.
	Resource
	// Command tables hold queued commands. IDs are positions in the queue, counted from 0 across all
	// these tables, and they rise within each.
	Command
	// PrefabState tables hold state that differs from the catalogue's. IDs are prefab references.
	PrefabState
	// Free is the role of the allocator's table, which has no columns. It lists the entities that
	// will be spawned next, the last one first. With the living, their indices are exactly 1 to n.
	Free
)

var roleNames = []string{"component", "sparse", "relation", "resource", "command", "prefab-state", "free"}

// String returns the name that text formats use.
func (r Role) String() string {
	if int(r) < len(roleNames) {
		return roleNames[r]
	}
	return "role " + strconv.Itoa(int(r))
}

// ParseRole reads what [Role.String] returns.
func ParseRole(s string) (Role, bool) {
	i := slices.Index(roleNames, s)
	return Role(max(i, 0)), i >= 0
}

// OnEntities reports whether rows of this role belong to living entities.
func (r Role) OnEntities() bool { return r == Component || r == Sparse || r == Relation }

// A Schema describes one saved type. Make it with [NewSchema], and do not change it afterwards.
type Schema struct {
	Name    string // stable, and unique within an archive
	Role    Role
	Version int
	Type    *Type

	text string
}

// NewSchema returns the schema of a type expression, which [Type] describes.
func NewSchema(name string, role Role, version int, expr string) (*Schema, error) {
	switch {
	case name == "" || !utf8.ValidString(name):
		return nil, fault.Corrupt("the name %q of a schema is empty or not UTF-8", name)
	case role >= Free || version < 0 || version > math.MaxInt32:
		return nil, fault.Corrupt("%s: no schema can be a %s of version %d", name, role, version)
	}
	t, err := ParseType(expr)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s := &Schema{Name: name, Role: role, Version: version, Type: t, text: t.String()}
	if role == Relation && s.Edge() == nil {
		return nil, fault.Corrupt("%s: a relation is {Target entity} or {Target entity, Value T}, or a slice of that, and not %s", name, s.text)
	}
	return s, nil
}

// Edge returns the type of one edge of a relation. It is nil for other schemas.
func (s *Schema) Edge() *Type {
	t := s.Type
	if t.Kind == Slice {
		t = t.Elem
	}
	f := t.Fields
	if s.Role != Relation || t.Kind != Struct || len(f) == 0 || len(f) > 2 ||
		f[0].Name != "Target" || f[0].Type.Kind != Entity || len(f) == 2 && f[1].Name != "Value" {
		return nil
	}
	return t
}

// Hash identifies the type and its version. It does not depend on the name or the role.
func (s *Schema) Hash() uint64 { return xxhash.Sum64String(strconv.Itoa(s.Version) + " " + s.text) }

// Equal reports whether two schemas are the same in every respect.
func (s *Schema) Equal(o *Schema) bool {
	return s == o || s.Name == o.Name && s.Role == o.Role && s.Version == o.Version && s.text == o.text
}
