package file_test

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/cairn-ecs/cairn/store/file"
)

// Linux's NFS client turns flock into a write lock of fcntl, which gives EBADF on a file that is open only for
// reading. So the test asks for that kind of lock on the store's own descriptor.
func TestALocksFileIsOpenAsNFSNeedsIt(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o022))
	dir, err := filepath.EvalSymlinks(t.TempDir())
	is(t, err, nil)
	unlock, err := file.New(dir).Lock(t.Context(), "w")
	is(t, err, nil)
	defer unlock()
	descriptors, err := filepath.Glob("/proc/self/fd/*")
	is(t, err, nil)
	for _, link := range descriptors {
		if target, _ := os.Readlink(link); target == filepath.Join(dir, ".w.lck") {
			fd, _ := strconv.Atoi(filepath.Base(link))
			is(t, unix.FcntlFlock(uintptr(fd), unix.F_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}), nil)
			return
		}
	}
	t.Fatal("the lock's file is not open")
}
