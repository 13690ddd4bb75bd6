//go:build cloud && unix

package cloud

import (
	"bufio"
	"io"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
)

// A process is a program that a test has started. It ends with the test.
type process struct {
	t     testing.TB
	cmd   *exec.Cmd
	stdin io.WriteCloser
	ended chan struct{}

	mu    sync.Mutex
	lines []string // of both outputs
}

// start runs cmd. At the end of the test it gets the signal stop, and soon after that is killed.
func start(t testing.TB, cmd *exec.Cmd, stop syscall.Signal) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, stdin: must(cmd.StdinPipe()), ended: make(chan struct{})}
	output := must(cmd.StdoutPipe())
	cmd.Stderr = cmd.Stdout
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	endWithParent(cmd.SysProcAttr, stop)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			p.mu.Lock()
			p.lines = append(p.lines, lines.Text())
			p.mu.Unlock()
		}
		_ = cmd.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.signal(stop)
		defer time.AfterFunc(30*time.Second, func() { p.signal(syscall.SIGKILL) }).Stop()
		<-p.ended
	})
	return p
}

func (p *process) signal(s syscall.Signal) { _ = p.cmd.Process.Signal(s) }

// kill ends the process at once, and returns when all that it printed has been read.
func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.lines, "\n")
}

// last returns the rest of the latest line that starts with prefix.
func (p *process) last(prefix string) (string, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := len(p.lines) - 1; i >= 0; i-- {
		if rest, ok := strings.CutPrefix(p.lines[i], prefix); ok {
			return rest, true
		}
	}
	return "", false
}

// until waits for a condition that the process is to bring about.
func (p *process) until(what string, holds func() bool) {
	p.t.Helper()
	for deadline, over := time.Now().Add(browser.Timeout), false; !holds(); {
		if over || time.Now().After(deadline) {
			output := p.output()
			p.t.Fatalf("waiting in vain for %s; %s printed:\n%s", what, p.cmd.Path, output[max(0, len(output)-4000):])
		}
		select {
		case <-p.ended:
			over = true
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// await waits for a line that starts with prefix, and returns the rest of it.
func (p *process) await(prefix string) (rest string) {
	p.t.Helper()
	p.until("a line that starts with "+prefix, func() (ok bool) {
		rest, ok = p.last(prefix)
		return ok
	})
	return rest
}

// serverFolder returns a private folder for a server, and the user to run it as. That is nil unless the test
// runs as root, which PostgreSQL and others refuse to run as.
func serverFolder(t testing.TB) (dir string, owner *syscall.Credential) {
	dir = must(os.MkdirTemp("", "cairn-server")) //nolint:usetesting // another user cannot reach into TempDir
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Geteuid() != 0 {
		return dir, nil
	}
	nobody := must(user.Lookup("nobody"))
	uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
	check(os.Chown(dir, uid, gid))
	return dir, &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { check(listener.Close()) }()
	return listener.Addr().(*net.TCPAddr).Port
}

// startServer runs a server that may be in /usr/sbin, in a folder of its own that holds files.
func startServer(t testing.TB, program string, files map[string]string, args ...string) *process {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program)
	}
	if err != nil {
		t.Fatalf("%s was not found; run make proxies", program)
	}
	dir, owner := serverFolder(t)
	for name, text := range files {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	cmd := exec.Command(path, args...)
	cmd.Dir = dir
	// Apache signals its whole process group when it stops.
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: owner, Setpgid: true}
	return start(t, cmd, syscall.SIGTERM)
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
