package file

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/cairn-ecs/cairn/store"
)

// checkName is [store.CheckName], and on Windows also refuses the devices that other systems can hold as files.
func (s *Store) checkName(name string) error {
	if err := store.CheckName(name); err != nil || !s.windows {
		return err
	}
	for part := range strings.SplitSeq(name, "/") {
		stem, _, _ := strings.Cut(part, ".")
		switch strings.ToUpper(strings.TrimRight(stem, " ")) {
		case "CONIN$", "CONOUT$", "COM¹", "COM²", "COM³", "LPT¹", "LPT²", "LPT³":
			return fmt.Errorf("%w: %s is a device on Windows", store.ErrName, stem)
		}
	}
	return nil
}

// foldName gives the same result for any two names that some disk takes for one. Whether this disk does is for
// the disk to say.
func foldName(name string) string {
	for i := range len(name) {
		if name[i] >= utf8.RuneSelf {
			// NTFS compares in upper case, and APFS by Unicode's folding.
			return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
		}
	}
	return strings.ToLower(name)
}

// A match is an entry of a folder, with the name under which it is listed.
type match struct {
	name  string
	entry fs.DirEntry
}

// matching returns the entries whose names begin with start, as the disk compares names. Otherwise a slot
// that is opened under another spelling would find its checkpoint, and not its log.
func (s *Store) matching(dir string, entries []fs.DirEntry, start string) []match {
	aliases := aliases{store: s, dir: dir, entries: entries}
	foldedStart := foldName(start)
	var matches []match
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), start) {
			matches = append(matches, match{entry.Name(), entry})
			continue
		}
		rest, ok := cutFoldedPrefix(entry.Name(), foldedStart)
		if ok && aliases.exists(start+rest) {
			matches = append(matches, match{start + rest, entry})
		}
	}
	aliases.unify(matches)
	return matches
}

// cutFoldedPrefix returns what follows the beginning of name that folds to prefix.
func cutFoldedPrefix(name, prefix string) (rest string, ok bool) {
	if !strings.HasPrefix(foldName(name), prefix) {
		return "", false
	}
	for end := range name {
		if foldName(name[:end]) == prefix {
			return name[end:], true
		}
	}
	return "", foldName(name) == prefix
}

// aliases finds out which other spellings lead to the entries of a folder.
type aliases struct {
	store   *Store
	dir     string
	entries []fs.DirEntry
	exact   map[string]bool // This holds the names of the entries, once they are needed.
}

// exists reports whether name leads to an entry that is spelled in another way.
func (a *aliases) exists(name string) bool {
	if a.exact == nil {
		a.exact = make(map[string]bool, len(a.entries))
		for _, entry := range a.entries {
			a.exact[entry.Name()] = true
		}
	}
	if a.exact[name] || store.CheckName(name) != nil {
		return false
	}
	// After a failure of any other kind the name is listed, so that reading it reports the failure.
	_, err := a.store.fs.Stat(filepath.Join(a.dir, name))
	return !errors.Is(err, fs.ErrNotExist)
}

// unify spells the beginning of each name as the match that it extends with a dot: beside "ada", the file
// "Ada.wal.1" is listed as "ada.wal.1". So a slot that was written under two spellings is listed as one.
func (a *aliases) unify(matches []match) {
	spellings := make(map[string]string, len(matches))
	for _, m := range matches {
		spellings[foldName(m.name)] = m.name
	}
	for i, m := range matches {
		for dot, r := range m.name {
			if r != '.' {
				continue
			}
			stem, found := spellings[foldName(m.name[:dot])]
			if !found {
				continue
			}
			if name := stem + m.name[dot:]; name != m.name && a.exists(name) {
				matches[i].name = name
			}
			break
		}
	}
}
