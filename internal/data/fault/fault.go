// Package fault makes errors that read as one sentence and still answer to errors.Is.
package fault

import (
	"errors"
	"fmt"
)

// The kinds of failure that come from the contents of a save. The public packages export them.
var (
	ErrCorrupt   = errors.New("the save is damaged")
	ErrTooNew    = errors.New("the save is too new")
	ErrCodec     = errors.New("the save's codec is not linked")
	ErrLimit     = errors.New("the save exceeds a limit")
	ErrWrongGame = errors.New("the save belongs to another game")
	ErrSchema    = errors.New("the game's types and the save do not match")
	ErrDiverged  = errors.New("the checkpoint and its log have diverged")
	ErrFenced    = errors.New("another writer has taken the slot")
)

// ErrBlobSize comes with store.ErrFull when a store refuses one blob for its size, so that deleting others
// would not help.
var ErrBlobSize = errors.New("the blob is larger than the store takes")

type fault struct{ kind, cause error }

func (f *fault) Error() string   { return f.cause.Error() }
func (f *fault) Unwrap() []error { return []error{f.kind, f.cause} }

// New is fmt.Errorf with a kind, which errors.Is finds and the message does not repeat.
func New(kind error, format string, args ...any) error {
	return &fault{kind, fmt.Errorf(format, args...)}
}

// Corrupt is New with ErrCorrupt.
func Corrupt(format string, args ...any) error { return New(ErrCorrupt, format, args...) }

// Is reports whether err is of any of the kinds.
func Is(err error, kinds ...error) bool {
	for _, kind := range kinds {
		if errors.Is(err, kind) {
			return true
		}
	}
	return false
}

// Unsupported is New for a sound file that no codec reads. Its kinds are ErrCodec and errors.ErrUnsupported.
func Unsupported(format string, args ...any) error {
	return New(ErrCodec, "%w", New(errors.ErrUnsupported, format, args...))
}
