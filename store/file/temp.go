package file

import (
	"cmp"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const (
	tempSuffix = ".tmp"
	// staleAfter is an age that the temporary file of a living writer does not reach.
	staleAfter = time.Hour
)

// tempPrefix leaves room for a random number within the 255 bytes of a file's name.
func tempPrefix(base string) string {
	return "." + strings.ToValidUTF8(base[:min(len(base), 220)], "") + "."
}

// isTemp is strict, since the folder may hold the files of other programs.
func isTemp(name string) bool {
	name, ok := strings.CutSuffix(name, tempSuffix)
	if !ok || !strings.HasPrefix(name, ".") {
		return false
	}
	number := name[strings.LastIndexByte(name, '.')+1:]
	_, err := strconv.ParseUint(number, 16, 64)
	return err == nil && len(number) == 16
}

// writeTemp writes data to a new file beside path, syncs it, and returns its path. After a failed sync the
// kernel may drop the data and report the next sync as a success, so each attempt has a file of its own.
func (s *Store) writeTemp(path string, data []byte) (string, error) {
	name := fmt.Sprintf("%s%016x%s", tempPrefix(filepath.Base(path)), rand.Uint64(), tempSuffix)
	temp := filepath.Join(filepath.Dir(path), name)
	f, err := s.fs.Create(temp)
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err == nil {
		err = f.Sync()
	}
	if err := cmp.Or(err, f.Close()); err != nil {
		_ = s.fs.Remove(temp)
		return "", err
	}
	return temp, nil
}

// removeTempFiles removes those that are stale, and those with the prefix of a lock that was just taken, if
// one is given. A file that it misses harms nothing, and the next call tries again.
func (s *Store) removeTempFiles(dir, lockedPrefix string) {
	entries, _ := s.fs.ReadDir(dir)
	for _, entry := range entries {
		if !isTemp(entry.Name()) {
			continue
		}
		ownerGone := lockedPrefix != "" && strings.HasPrefix(entry.Name(), lockedPrefix)
		if ownerGone || isStale(entry) {
			_ = s.fs.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func isStale(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && time.Since(info.ModTime()) > staleAfter
}
