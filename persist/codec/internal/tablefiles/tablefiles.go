// Package tablefiles reads the files that a manifest names, and none outside its folder.
package tablefiles

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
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
	read func(string) ([]byte, error)
	left *quota.Quota
}

// New returns the files that env can read.
func New(env archive.Env) *Files { return &Files{env.ReadFile, quota.New(env.Limits, 1)} }

// Read returns the file at a path from a manifest.
func (f *Files) Read(name string) ([]byte, error) {
	clean, err := Clean(name)
	if err != nil {
		return nil, err
	}
	if f.read == nil {
		return nil, fault.Corrupt("it needs the file %q, and only the manifest was given; open it where its files are, or put them all in one ZIP", clean)
	}
	data, err := f.read(clean)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Corrupt("the file %q is missing; put it back, or remove its table from the manifest", clean)
	} else if err == nil {
		err = f.left.Take(int64(len(data)))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", clean, err)
	}
	return data, nil
}
