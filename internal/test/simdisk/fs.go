package simdisk

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

// do runs one operation. If it is made to fail, fail runs in its place.
func (d *Disk) do(kind, path string, run func() error, fail func()) (err error) {
	d.turn.Lock()
	defer d.turn.Unlock()
	if d.Before != nil {
		err = d.Before(Op{kind, path})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case errors.Is(err, ErrSkip):
		return nil
	case err == nil:
		err = run()
	case fail != nil:
		fail()
	}
	if err != nil {
		return &fs.PathError{Op: kind, Path: path, Err: err}
	}
	return nil
}

func (d *Disk) find(path string) *node {
	n := d.root
	for part := range strings.SplitSeq(filepath.ToSlash(path), "/") {
		if n != nil && part != "" && part != "." {
			n = n.entries[part]
		}
	}
	return n
}

// on is do for an operation on something that must exist.
func (d *Disk) on(kind, path string, run func(*node)) error {
	return d.do(kind, path, func() error {
		n := d.find(path)
		if n == nil {
			return fs.ErrNotExist
		}
		run(n)
		return nil
	}, nil)
}

func (n *node) change(c change) {
	c.apply(n.entries)
	n.pending = append(n.pending, c)
}

func (d *Disk) add(kind, path string, n *node) error {
	return d.do(kind, path, func() error {
		switch parent := d.find(filepath.Dir(path)); {
		case parent == nil || parent.entries == nil:
			return fs.ErrNotExist
		case d.find(path) != nil:
			return fs.ErrExist
		default:
			parent.change(change{to: filepath.Base(path), node: n})
			return nil
		}
	}, nil)
}

// Open implements [vfs.FS].
func (d *Disk) Open(path string) (vfs.File, error) {
	f := &file{disk: d, path: path}
	err := d.on("open", path, func(n *node) {
		f.node = n
		f.Reader = bytes.NewReader(n.data)
	})
	return f, err
}

// Create implements [vfs.FS].
func (d *Disk) Create(path string) (vfs.File, error) {
	n := &node{modified: time.Now().Truncate(d.Tick)}
	return &file{disk: d, path: path, node: n}, d.add("create", path, n)
}

// Stat implements [vfs.FS].
func (d *Disk) Stat(path string) (found fs.FileInfo, err error) {
	err = d.on("stat", path, func(n *node) { found = n.info(filepath.Base(path)) })
	return found, err
}

// ReadDir implements [vfs.FS].
func (d *Disk) ReadDir(path string) (list []fs.DirEntry, err error) {
	err = d.on("readdir", path, func(n *node) {
		for _, name := range slices.Sorted(maps.Keys(n.entries)) {
			list = append(list, fs.FileInfoToDirEntry(n.entries[name].info(name)))
		}
	})
	return list, err
}

// Mkdir implements [vfs.FS].
func (d *Disk) Mkdir(path string) error { return d.add("mkdir", path, newFolder()) }

// SyncDir implements [vfs.FS].
func (d *Disk) SyncDir(path string) error {
	with := func(f func(*node)) error {
		n := d.find(path)
		if n == nil {
			return fs.ErrNotExist
		}
		f(n)
		return nil
	}
	return d.do("syncdir", path, func() error { return with((*node).syncNames) }, func() { _ = with((*node).dropNames) })
}

// Rename implements [vfs.FS], within one folder.
func (d *Disk) Rename(from, to string) error {
	return d.on("rename", from, func(n *node) {
		d.find(filepath.Dir(from)).change(change{from: filepath.Base(from), to: filepath.Base(to), node: n})
	})
}

// Remove implements [vfs.FS].
func (d *Disk) Remove(path string) error {
	return d.on("remove", path, func(n *node) {
		if len(n.entries) == 0 {
			d.find(filepath.Dir(path)).change(change{from: filepath.Base(path)})
		}
	})
}

// RemoveDir implements [vfs.FS].
func (d *Disk) RemoveDir(path string) error {
	return d.do("remove", path, func() error {
		n := d.find(path)
		if n == nil {
			return fs.ErrNotExist
		}
		if n.entries == nil || len(n.entries) > 0 {
			return fs.ErrExist
		}
		for lock := range d.locks {
			if filepath.Dir(lock) == path {
				return fs.ErrExist // On a real disk, a lock is a file in the folder.
			}
		}
		d.find(filepath.Dir(path)).change(change{from: filepath.Base(path)})
		return nil
	}, nil)
}

// SetModTime implements [vfs.FS].
func (d *Disk) SetModTime(path string, t time.Time) error {
	return d.on("touch", path, func(n *node) { n.modified = t.Truncate(d.Tick) })
}

// TryLock implements [vfs.FS].
func (d *Disk) TryLock(path string) (unlock func(), err error) {
	err = d.do("lock", path, func() error {
		if d.locks[path] {
			return store.ErrLocked
		}
		d.locks[path] = true
		return nil
	}, nil)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.locks, path)
	}, err
}

type file struct {
	*bytes.Reader
	disk *Disk
	path string
	node *node
}

// Write writes half of p if it fails.
func (f *file) Write(p []byte) (n int, err error) {
	write := func(p []byte) {
		f.node.data = slices.Concat(f.node.data, p)
		n = len(p)
	}
	writeAll := func() error {
		write(p)
		return nil
	}
	err = f.disk.do("write", f.path, writeAll, func() { write(p[:len(p)/2]) })
	return n, err
}

func (f *file) Sync() error {
	return f.disk.do("sync", f.path, func() error {
		if !f.node.dropped {
			f.node.synced = f.node.data
		}
		return nil
	}, func() { f.node.dropped = true })
}

func (f *file) Stat() (fs.FileInfo, error) {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	return f.node.info(filepath.Base(f.path)), nil
}

func (f *file) Close() error { return nil }

func (n *node) info(name string) fs.FileInfo {
	return info{name, int64(len(n.data)), n.modified, n.entries != nil}
}

type info struct {
	name     string
	size     int64
	modified time.Time
	folder   bool
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) ModTime() time.Time { return i.modified }
func (i info) IsDir() bool        { return i.folder }
func (i info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	if i.folder {
		return fs.ModeDir
	}
	return 0
}
