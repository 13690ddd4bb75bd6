// Package store is where saves are kept: named blobs with conditional writes.
//
//   - Pick a store: the packages file, idb and mem below this one.
//   - Write one: implement [Store], optionally [Locker], and pass storetest.Run.
//   - Tell failures apart: [ErrNotFound] and the other errors, with [errors.Is].
package store

import (
	"context"
	"errors"
	"io"
	"time"
)

// A Store holds blobs under names that pass [CheckName]. It is safe for concurrent use, and a read
// sees every write that returned before it began.
type Store interface {
	// Get returns a blob, which the caller may change, or [ErrNotFound].
	Get(ctx context.Context, name string) ([]byte, Version, error)
	// Stat describes a blob without reading it, or returns [ErrNotFound].
	Stat(ctx context.Context, name string) (Info, error)
	// List describes the blobs whose names start with prefix, sorted by the bytes of their names.
	List(ctx context.Context, prefix string) ([]Info, error)
	// Put is atomic, and durable on return. It gives [ErrConflict] if cond does not hold. After any
	// other error the blob may or may not have been written. Put does not keep data.
	Put(ctx context.Context, name string, data []byte, cond Condition) (Version, error)
	// Delete removes a blob, durably. A blob that is absent is no error.
	Delete(ctx context.Context, name string) error
}

// A Locker is a store that can keep a second writer away from a slot. Without one, the newest writer
// wins and the other is fenced.
type Locker interface {
	// Lock takes the lock with the given name, or gives [ErrLocked]. It ends with the call of unlock
	// or with the process. ctx bounds only the wait. Whatever can be read of the last holder's writes is
	// durable by the time Lock returns.
	Lock(ctx context.Context, name string) (unlock func(), err error)
}

// A LockChecker is a [Locker] whose lock can be taken from its holder, as a browser does with a page that it has put
// aside. A slot asks when its page comes back.
type LockChecker interface {
	// CheckLock returns nil if the caller still has the named lock, or has it again and nobody wrote meanwhile. If
	// the lock is lost, the error matches persist.ErrFenced.
	CheckLock(ctx context.Context, name string) error
}

// A Streamer is a store that can move a blob without holding it in memory. The save server prefers
// these methods to Get and Put.
type Streamer interface {
	// GetStream is Get, with the bytes of one version left to read. The caller closes the reader.
	GetStream(ctx context.Context, name string) (io.ReadCloser, Info, error)
	// PutStream is Put, for a reader of exactly size bytes. If the reader fails or has another length,
	// nothing is written.
	PutStream(ctx context.Context, name string, r io.Reader, size int64, cond Condition) (Version, error)
}

// A Version identifies a state of a blob. It is never empty, and changes whenever the contents do.
type Version string

// Info describes a blob.
type Info struct {
	_ struct{} // so that fields can be added

	Name     string
	Size     int64
	Version  Version
	Modified time.Time
}

// A Condition says when a Put may write. The zero value is [Always].
type Condition struct {
	checked bool
	version Version
}

// Always lets a Put write in any case.
func Always() Condition { return Condition{} }

// IfAbsent lets a Put only create a blob.
func IfAbsent() Condition { return Condition{checked: true} }

// IfVersion lets a Put only replace the given version. The empty version is that of an absent blob.
func IfVersion(v Version) Condition { return Condition{checked: true, version: v} }

// Version returns the version that the blob must have, and false if any will do.
func (c Condition) Version() (v Version, checked bool) { return c.version, c.checked }

// Holds reports whether a Put may write over the current version, which is empty for an absent blob.
func (c Condition) Holds(current Version) bool { return !c.checked || c.version == current }

// The failures that every store reports in the same way.
var (
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("changed by another writer")
	ErrLocked      = errors.New("in use by another process or tab")
	ErrFull        = errors.New("the storage is full")
	ErrUnavailable = errors.New("the storage is unavailable")
	ErrName        = errors.New("invalid name")
)

// An Error records which operation on which blob failed.
type Error struct {
	_ struct{} // so that fields can be added

	Op   string
	Name string
	Err  error
}

func (e *Error) Error() string { return e.Op + " \"" + e.Name + "\": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
