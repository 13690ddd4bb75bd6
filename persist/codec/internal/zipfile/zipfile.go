// Package zipfile reads the members of a ZIP within the limits of a save.
package zipfile

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Is reports whether data starts as a ZIP does.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte("PK\x03\x04")) }

// StartsWith reports whether the first member of a ZIP has the name, even if the rest is lost.
func StartsWith(data []byte, name string) bool {
	const offset = 30
	return bytes.HasPrefix(data[min(len(data), offset):], []byte(name))
}

// A Reader is an open ZIP.
type Reader struct {
	// Names are those of the files, with slashes, apart from what macOS adds.
	Names []string

	members map[string]*zip.File
	left    *quota.Quota
	env     archive.Env
}

// Open reads the directory.
func Open(data []byte, env archive.Env) (*Reader, error) {
	r := &Reader{members: map[string]*zip.File{}, left: quota.New(env.Limits, 1), env: env}
	if err := r.left.Check(int64(len(data))); err != nil {
		return nil, err
	}
	// Package zip makes an entry for each record of the directory, which may be a tenth of its size.
	const directoryRecord, memberCost = "PK\x01\x02", 512
	memory := overhead.New(env.Limits.WithDefaults().Bytes)
	if err := memory.TakeEach(bytes.Count(data, []byte(directoryRecord)), memberCost); err != nil {
		return nil, err
	}
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is extracted
		return nil, fault.Corrupt("the ZIP is damaged or cut short: %w", err)
	}
	for _, f := range z.File {
		name := path.Clean(strings.ReplaceAll(f.Name, `\`, "/"))
		if f.FileInfo().IsDir() || strings.HasPrefix(name, "__MACOSX/") || strings.HasPrefix(path.Base(name), "._") {
			continue
		}
		if r.members[name] != nil {
			return nil, fault.Corrupt("the ZIP has two files named %q; remove one", name)
		}
		r.members[name] = f
		r.Names = append(r.Names, name)
	}
	return r, nil
}

// Read returns a member, or [fs.ErrNotExist]. All that is read counts towards one limit.
func (r *Reader) Read(name string) ([]byte, error) {
	f := r.members[name]
	if f == nil {
		return nil, fs.ErrNotExist
	}
	if err := r.left.Take(int64(min(f.UncompressedSize64, math.MaxInt64))); err != nil {
		return nil, err
	}
	// Package zip stops at the announced size. A byte more reaches the end, where it compares checksums.
	return r.Head(name, int64(f.UncompressedSize64)+1)
}

// Head returns at most n bytes of a member that is among the names.
func (r *Reader) Head(name string, n int64) ([]byte, error) {
	f := r.members[name]
	if f.Flags&1 != 0 {
		return nil, fault.Unsupported("it is encrypted; make the ZIP again without a password")
	}
	var out bytes.Buffer // grown as bytes arrive, since the announced size may be a lie
	in, err := f.Open()
	for err == nil && int64(out.Len()) < n {
		_, err = io.CopyN(&out, in, min(n-int64(out.Len()), 128<<10))
		r.env.Yield()
	}
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return nil, fault.Unsupported("it is compressed by method %d; make the ZIP again with Deflate", f.Method)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fault.Corrupt("it is damaged: %w", err)
	}
	return out.Bytes(), nil
}

// In returns the function that reads the members of a folder, for [archive.Env].ReadFile.
func (r *Reader) In(folder string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) { return r.Read(path.Join(folder, name)) }
}

// Manifests returns the shallowest members in TOML or JSON whose starts the function recognises. A
// person who zips a folder leaves the manifest inside it.
func (r *Reader) Manifests(recognise func(head []byte) bool) (found []string) {
	depth := func(name string) int { return strings.Count(name, "/") }
	names := slices.DeleteFunc(slices.Clone(r.Names), func(name string) bool {
		return !strings.EqualFold(path.Ext(name), ".toml") && !strings.EqualFold(path.Ext(name), ".json")
	})
	slices.SortStableFunc(names, func(a, b string) int { return depth(a) - depth(b) })
	for _, name := range names[:min(len(names), 64)] {
		if len(found) > 0 && depth(name) > depth(found[0]) {
			break
		}
		if head, err := r.Head(name, 1<<20); err == nil && recognise(head) {
			found = append(found, name)
		}
	}
	return found
}

// Manifest returns the one member that [Reader.Manifests] finds.
func (r *Reader) Manifest(recognise func(head []byte) bool) (name string, data []byte, err error) {
	switch found := r.Manifests(recognise); len(found) {
	case 0:
		return "", nil, fault.Corrupt("the ZIP holds no manifest that can be read")
	case 1:
		if data, err = r.Read(found[0]); err != nil {
			err = fmt.Errorf("%s: %w", found[0], err)
		}
		return found[0], data, err
	default:
		return "", nil, fault.Corrupt("the ZIP holds the manifests %q and %q; remove one", found[0], found[1])
	}
}
