// Package vfs is the part of a file system that the file store uses, so that tests can put the store on a
// disk that fails and loses power.
package vfs

import (
	"errors"
	"io"
	"io/fs"
	"time"

	"github.com/cairn-ecs/cairn/store"
)

// An FS has the calls of package os with the same names. Nothing is durable until it is synced: contents
// with [File.Sync], and names with SyncDir.
type FS interface {
	Open(path string) (File, error)
	// Create makes a file that does not exist yet, with the permissions that the umask leaves.
	Create(path string) (File, error)
	Stat(path string) (fs.FileInfo, error)
	// ReadDir gives the entries in any order.
	ReadDir(path string) ([]fs.DirEntry, error)
	Mkdir(path string) error
	SyncDir(path string) error
	Rename(from, to string) error
	Remove(path string) error
	// RemoveDir removes a folder that is empty. It never removes a file or a link.
	RemoveDir(path string) error
	SetModTime(path string, t time.Time) error
	// TryLock takes a lock that ends with the process, or gives [store.ErrLocked].
	TryLock(path string) (unlock func(), err error)
}

// A File is open for reading or for writing.
type File interface {
	io.ReadWriteCloser
	Stat() (fs.FileInfo, error)
	Sync() error
}

// LockSuffix and GuardName are the names of the files that are given to TryLock. Where those outlast their
// locks, a folder that holds nothing else counts as empty.
const (
	LockSuffix = ".lck"
	GuardName  = ".cairn-guard"
)

var (
	// ErrBusy means that another program holds the file for now, as virus scanners do on Windows.
	ErrBusy = errors.New("another program is using the file")
	// ErrEscapes means that a path leads out of the store's folder.
	ErrEscapes = errors.New("it is a symbolic link that is absolute or leads out of the store's folder; give the store the folder that it points to")
)

// FileStore is file.New on another file system. Package file sets it, so as not to export it.
var FileStore func(fsys FS, dir string) store.Store
