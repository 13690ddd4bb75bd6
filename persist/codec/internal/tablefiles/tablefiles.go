// Package tablefiles reads the files that a manifest names, and none outside its folder.
package tablefiles

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Clean returns a path as [archive.Env] takes it. It accepts backslashes, and refuses whatever could
// leave the folder on any system.
func Clean(name string) (string, error) {
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	odd := strings.ContainsFunc(clean, func(r rune) bool { return r < ' ' || r == ':' })
	for part := range strings.SplitSeq(clean, "/") {
		odd = odd || strings.Trim(part, ". ") == "" // Windows ignores dots and spaces at the end
	}
	if odd || !fs.ValidPath(clean) {
		return "", fault.Corrupt("the path %s does not name a file within the manifest's folder; move the file there, and give a relative path", token.Quote(name))
	}
	return clean, nil
}

// Files reads within one limit for them all.
type Files struct {
	read  func(string) ([]byte, error)
	left  *quota.Quota
	found map[string]string // a file that [Files.Find] has returned, by the folder of the path that it was given
}

// New returns the files that env can read.
func New(env archive.Env) *Files {
	return &Files{read: env.ReadFile, left: quota.New(env.Limits, 1), found: map[string]string{}}
}

// Read returns the file at a path from a manifest.
func (f *Files) Read(name string) ([]byte, error) {
	clean, err := Clean(name)
	if err != nil {
		return nil, err
	}
	data, err := f.readClean(clean)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Corrupt("the file %q is missing; put it back, or remove its table from the manifest", clean)
	}
	return data, err
}

// maxParts is how many parts of a path [Files.Find] considers, from its end.
const maxParts = 32

// Find is Read for a path that is absolute, or relative to a working folder that is no longer known. It
// returns the file at the longest end of the path that exists in the manifest's folder. Files that were
// written to one folder must be found in one, so that no other file of its name stands in for a lost one.
func (f *Files) Find(name string) ([]byte, error) {
	cleaned := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	ends := pathEnds(cleaned)
	for i, end := range ends {
		data, err := f.readClean(end)
		// A store refuses some names, such as those of hidden folders. A shorter end may lack them.
		refused := errors.Is(err, fault.ErrCorrupt) && i < len(ends)-1
		if refused || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		return data, f.checkFolder(path.Dir(cleaned), end)
	}
	return nil, fault.Corrupt("neither the path %s nor any end of it names a file within the manifest's folder; move the file there", token.Quote(name))
}

// checkFolder verifies that a file is beside the others that were written to a folder.
func (f *Files) checkFolder(written, file string) error {
	other, seen := f.found[written]
	if seen && path.Dir(other) != path.Dir(file) {
		return fault.Corrupt("%q and %q are in different folders, but were saved in one; put the save's tables together, and remove other files of their names", other, file)
	}
	f.found[written] = file
	return nil
}

// pathEnds returns the ends of a clean path that stay within a folder, the longest first.
func pathEnds(name string) []string {
	var ends []string
	for i := len(name) - 1; i >= 0 && len(ends) < maxParts; i-- {
		if i > 0 && name[i-1] != '/' {
			continue
		}
		end, err := Clean(name[i:])
		if err != nil {
			break
		}
		ends = append(ends, end)
	}
	slices.Reverse(ends)
	return ends
}

func (f *Files) readClean(name string) ([]byte, error) {
	if f.read == nil {
		return nil, fault.Corrupt("it needs the file %q, and only the manifest was given; open it where its files are, or put them all in one ZIP", name)
	}
	data, err := f.read(name)
	if err == nil {
		err = f.left.Take(int64(len(data)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}
