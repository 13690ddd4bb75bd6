package foreign

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/encoded"
	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/suggest"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
)

// An Error is a value that could not be converted.
type Error struct {
	Pos   int    // of its node
	Path  string // such as ".Items[2]"
	Cause error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Cause.Error()
	}
	return strings.TrimPrefix(e.Path, ".") + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// At returns cause as an [Error] of a node, or nil if cause is nil.
func At(n *token.Node, cause error) error {
	if cause == nil {
		return nil
	}
	return &Error{Pos: n.Pos, Cause: cause}
}

// Mismatch returns the error for a sound value that the game's type cannot hold. It is never called damage.
func Mismatch(n *token.Node, format string, args ...any) error {
	return At(n, fault.New(fault.ErrSchema, "%s", fmt.Sprintf(format, args...)))
}

// Misfit is [Mismatch] for a value of the wrong kind.
func Misfit(t Target, n *token.Node) error {
	found := n.Kind.String()
	switch n.Kind {
	case token.String:
		found = token.Quote(n.Text)
	case token.Array:
		found += " of " + strconv.Itoa(len(n.Elems))
	default:
	}
	return Mismatch(n, "the save has %s where the game has %s; give the field the type that it was saved with", found, t.Type)
}

// NoField is [Mismatch] for a member of an object that no field of a struct takes.
func (c *Converter) NoField(t Target, member *token.Node) error {
	key := token.Quote(member.Key)
	return Mismatch(member, "the game has no one field for %s%s; declare %s.RenameField(%q, %[1]s, ...) or %[3]s.DropField",
		key, suggest.Hint(member.Key, encoded.Names(t.Type)), c.options.Package, t.owner)
}

// TwoKeys is [Mismatch] for a member of an object whose field has a value already.
func TwoKeys(t Target, field int, member *token.Node) error {
	return Mismatch(member, "%s and another key both belong in the field %s", token.Quote(member.Key), t.Fields[field].Name)
}

// Within puts a step at the front of the path of err, if that is an [Error]. It returns err.
func Within(err error, step string) error {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Path = step + e.Path
	}
	return err
}
