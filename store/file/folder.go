package file

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/platform/vfs"
	"github.com/cairn-ecs/cairn/store"
)

var (
	errIsFolder   = fmt.Errorf("%w: it is the folder of other files", store.ErrName)
	errInsideBlob = fmt.Errorf("%w: one of its folders is a file", store.ErrName)
)

// maxFolders is how many folders a store remembers. One that is forgotten is synced again.
const maxFolders = 10_000

// folders is what a store knows of the folders that it writes to.
type folders struct {
	mu sync.Mutex
	// ready holds those that were made durable, each with the blob that was last put in it, if any.
	ready map[string]store.Info
	// unsynced holds those that were made, and then neither synced nor removed.
	unsynced sync.Map
	// unsettled holds those whose sync failed after a deletion, each with a value that is new for every failure.
	unsettled sync.Map
}

func (f *folders) lookUp(dir string) (lastPut store.Info, ready bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	lastPut, ready = f.ready[dir]
	return lastPut, ready
}

func (f *folders) remember(dir string, lastPut store.Info) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.ready == nil || len(f.ready) > maxFolders {
		f.ready = map[string]store.Info{}
	}
	f.ready[dir] = lastPut
}

func (f *folders) forget(dir string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.ready, dir)
}

// inFolder makes dir fit for writing, and calls write. It starts over if the folder or a temporary file goes
// meanwhile: any writer may remove a folder that is empty, or take a temporary file for a stale one.
func (s *Store) inFolder(dir string, write func() error) (err error) {
	const attempts = 50
	for range attempts {
		err = s.prepare(dir)
		if err == nil {
			err = write()
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
		s.folders.forget(dir)
	}
	if err != nil && !errors.Is(err, vfs.ErrEscapes) {
		s.removeEmptyFolders(dir)
	}
	return err
}

// prepare makes a folder fit for writing, once.
func (s *Store) prepare(dir string) error {
	if _, ready := s.folders.lookUp(dir); ready {
		return nil
	}
	if err := s.makeDir(dir); err != nil {
		return err
	}
	s.removeTempFiles(dir, "")
	// A killed writer may have left a name that is visible and not durable. What is built on it must not
	// outlive it.
	if err := s.fs.SyncDir(dir); err != nil {
		return err
	}
	s.folders.remember(dir, store.Info{})
	return nil
}

// syncDeletions makes the deletions in a folder durable. If that fails, [Store.settle] tries again.
func (s *Store) syncDeletions(dir string) error {
	err := s.fs.SyncDir(dir)
	if err == nil || fault.Is(err, fs.ErrNotExist, syscall.ENOTDIR) {
		return nil
	}
	s.folders.unsettled.Store(dir, new(byte))
	return err
}

// settle comes before each change to a folder. No listing shows a file whose deletion failed in the sync, so the caller
// may count on its being gone, and the change must not outlive the deletion.
func (s *Store) settle(dir string) error {
	failure, unsettled := s.folders.unsettled.Load(dir)
	if !unsettled {
		return nil
	}
	err := s.syncDeletions(dir)
	s.folders.unsettled.CompareAndDelete(dir, failure)
	return err
}

// isSubfolder reports whether dir, which is on the way to a blob, lies below the store's own folder.
func (s *Store) isSubfolder(dir string) bool {
	rel, err := filepath.Rel(s.dir, dir)
	return err == nil && rel != "." && filepath.IsLocal(rel)
}

// makeDir creates dir and its parents, durably. It syncs those that exist too, since whoever made them
// may not have lived to do so.
func (s *Store) makeDir(dir string) error {
	parent := filepath.Dir(dir)
	if parent == dir || filepath.Base(dir) == ".." {
		return nil
	}
	if err := s.makeDir(parent); err != nil {
		return err
	}
	if err := s.removeUnsynced(dir); err != nil {
		return err
	}
	made, err := s.makeIfAbsent(dir)
	if err != nil {
		return err
	}
	err = s.fs.SyncDir(parent)
	if errors.Is(err, fs.ErrPermission) {
		return nil // A folder can be open to passing through, and not to reading.
	}
	if err != nil && made {
		s.folders.unsynced.Store(dir, nil)
		_ = s.removeUnsynced(dir)
	}
	return err
}

func (s *Store) makeIfAbsent(dir string) (made bool, err error) {
	found, err := s.fs.Stat(dir)
	if err == nil && !found.IsDir() && s.isSubfolder(dir) {
		return false, errInsideBlob
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = s.fs.Mkdir(dir)
		made = err == nil
	}
	aboveStore := dir != s.dir && !s.isSubfolder(dir)
	if errors.Is(err, fs.ErrExist) || aboveStore && errors.Is(err, fs.ErrPermission) {
		return false, nil
	}
	return made, err
}

// removeUnsynced removes a folder whose making failed in its sync, since a second sync would prove nothing.
// Until that works, nothing is built on it. One that is no longer empty belongs to another writer.
func (s *Store) removeUnsynced(dir string) error {
	if _, ok := s.folders.unsynced.Load(dir); !ok {
		return nil
	}
	if err := s.fs.RemoveDir(dir); err != nil && !fault.Is(err, fs.ErrNotExist, fs.ErrExist) {
		return err
	}
	s.folders.unsynced.Delete(dir)
	return nil
}

// syncIfRemade makes sure that the way to a subfolder is durable. Since the store prepared it, another writer
// may have removed it and made it again, and not synced it yet. That cannot be so while the blob that was
// last put there is unchanged. The caller has a file in the folder, so that it cannot be removed now.
func (s *Store) syncIfRemade(dir string) error {
	if !s.isSubfolder(dir) {
		return nil
	}
	if last, _ := s.folders.lookUp(dir); last.Version != "" {
		now, err := s.stat(last.Name, filepath.Join(s.dir, filepath.FromSlash(last.Name)))
		if err == nil && now.Version == last.Version {
			return nil
		}
	}
	for ; s.isSubfolder(dir); dir = filepath.Dir(dir) {
		if err := s.fs.SyncDir(filepath.Dir(dir)); err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

// removeEmptyFolders removes dir and then its parents, for as long as they are empty subfolders of the store.
// This is not synced: a folder that comes back after a loss of power is empty, and harms nothing.
func (s *Store) removeEmptyFolders(dir string) {
	for ; s.isSubfolder(dir); dir = filepath.Dir(dir) {
		if err := s.fs.RemoveDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return
		}
		s.folders.forget(dir)
	}
}

// removeEmptyTree removes a folder that holds nothing but empty folders, and reports whether it is gone.
func (s *Store) removeEmptyTree(dir string) bool {
	err := s.fs.RemoveDir(dir)
	if errors.Is(err, fs.ErrExist) { // It is a folder, not a link to one, and has entries.
		entries, _ := s.fs.ReadDir(dir)
		for _, entry := range entries {
			if !entry.IsDir() || !s.removeEmptyTree(filepath.Join(dir, entry.Name())) {
				return false
			}
		}
		err = s.fs.RemoveDir(dir)
	}
	s.folders.forget(dir)
	return err == nil || errors.Is(err, fs.ErrNotExist)
}
