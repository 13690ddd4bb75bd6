//go:build !js

package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A newFile is one of the files of an output.
type newFile struct {
	path string
	data []byte
}

// writeFiles puts every file on disk under a temporary name before it gives any its own, so a full disk
// or a crash leaves no file half written. It names them in order.
func writeFiles(files []newFile, force bool) error {
	temps := make([]string, len(files))
	defer func() {
		for _, temp := range temps {
			_ = os.Remove(temp) // it is gone, unless something failed
		}
	}()
	for i, f := range files {
		switch info, err := os.Lstat(f.path); {
		case err != nil:
		case !force:
			return fmt.Errorf("%s exists; give another name, or --force to replace it", f.path)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a plain file, so it is not replaced", f.path)
		}
		temps[i] = filepath.Join(filepath.Dir(f.path), ".cairn-"+rand.Text())
		if err := writeSynced(temps[i], f.data); err != nil {
			return err
		}
	}
	for i, f := range files {
		// A link fails if the name was taken meanwhile. Not every file system has them.
		if !force {
			if err := os.Link(temps[i], f.path); err == nil {
				continue
			} else if errors.Is(err, fs.ErrExist) {
				return errExists
			}
		}
		if err := os.Rename(temps[i], f.path); err != nil {
			return err
		}
	}
	return nil
}

func writeSynced(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		_, err = f.Write(data)
		err = cmp.Or(err, f.Sync(), f.Close())
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err // the temporary name would mean nothing to the user
	}
	return err
}
