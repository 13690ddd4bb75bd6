package token

import (
	"errors"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
)

// An Error is a failure at a place in the input.
type Error struct {
	Place string // such as "line 3, column 7"
	Path  string // the value that was being read, such as "entity 7: game.Health.HP"
	Cause error
}

func (e *Error) Error() string {
	if e.Path == "" {
		return e.Place + ": " + e.Cause.Error()
	}
	return e.Place + ": " + strings.TrimSuffix(strings.TrimPrefix(e.Path, "."), ": ") + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// Within puts a step, such as ".HP" or "[3]", at the front of the path of err, if that is an [Error].
func Within(err error, step string) {
	if e, ok := errors.AsType[*Error](err); ok {
		e.Path = step + e.Path
	}
}

// Check fails r with err at its current position, unless err is nil.
func Check(r Reader, err error) {
	if err != nil {
		r.Fail(r.Pos(), err)
	}
}

// Failf fails r with ErrCorrupt, at its current position.
func Failf(r Reader, format string, args ...any) { FailAt(r, r.Pos(), format, args...) }

// FailAt fails r with ErrCorrupt.
func FailAt(r Reader, pos int, format string, args ...any) {
	if r.Err() == nil {
		r.Fail(pos, fault.Corrupt(format, args...))
	}
}

// Unexpected fails r because the next value is not what is described.
func Unexpected(r Reader, wanted string) {
	found := r.Peek().String()
	switch r.Peek() {
	case Bool:
		found = strconv.FormatBool(r.Bool())
	case Number:
		found = r.Number().String()
	case String:
		found = Quote(r.Text())
	default:
	}
	Failf(r, "expected %s, and found %s", wanted, found)
}

// Quote returns the start of some input, for a message.
func Quote[S string | []byte](s S) string {
	const most = 100
	if len(s) > most {
		return strconv.Quote(strings.ToValidUTF8(string(s[:most]), "")) + "..."
	}
	return strconv.Quote(string(s))
}
