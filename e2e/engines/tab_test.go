//go:build browsers && linux

package engines

import (
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const patience = 90 * time.Second

// A driver controls a running browser, in which tabs have names.
type driver interface {
	newTab() string
	navigate(tab, url string)
	// evaluate returns the string that a promise gives. It fails if the page goes away meanwhile.
	evaluate(tab, promise string) (string, error)
}

// inBoth runs a test in a new Firefox and a new WebKit.
func inBoth(t *testing.T, test func(t *testing.T, d driver)) {
	t.Run("Firefox", func(t *testing.T) { test(t, startFirefox(t, "")) })
	t.Run("WebKit", func(t *testing.T) { test(t, startWebKit(t)) })
}

// start runs a program until the test ends, and waits until it listens on the port.
func start(t *testing.T, port int, env []string, name string, args ...string) {
	t.Helper()
	home := t.TempDir()
	output := must(os.Create(filepath.Join(home, "output")))
	cmd := exec.Command(name, args...)
	cmd.Env = append(append(os.Environ(), "HOME="+home, "TMPDIR="+home), env...)
	cmd.Stdout, cmd.Stderr = output, output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; make test-browsers installs it", err)
	}
	t.Cleanup(func() { stopGroup(cmd) })
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if c, err := net.Dial("tcp", loopback(port)); err == nil {
			_ = c.Close()
			return
		}
	}
	t.Fatalf("%s does not listen:\n%s", name, must(os.ReadFile(output.Name())))
}

// stopGroup ends a program and its children. It asks first, so that Xvfb removes its lock.
func stopGroup(cmd *exec.Cmd) {
	group := -cmd.Process.Pid
	_ = syscall.Kill(group, syscall.SIGTERM)
	time.Sleep(300 * time.Millisecond)
	_ = syscall.Kill(group, syscall.SIGKILL)
	_ = cmd.Wait()
	time.Sleep(100 * time.Millisecond) // for the children, whose folder is removed next
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func freePort() int {
	l := must(net.Listen("tcp", loopback(0)))
	defer func() { _ = l.Close() }()
	return l.Addr().(*net.TCPAddr).Port
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type tab struct {
	t    *testing.T
	d    driver
	name string
}

func open(t *testing.T, d driver, url string) tab {
	p := tab{t, d, d.newTab()}
	p.visit(url)
	return p
}

func (p tab) visit(url string) { p.d.navigate(p.name, url) }

func (p tab) try(expression string) (string, error) {
	return p.d.evaluate(p.name, "(async () => JSON.stringify(await ("+expression+")) ?? 'null')()")
}

// eval returns the value of an expression, or of the promise that it gives.
func eval[T any](p tab, expression string) (v T) {
	p.t.Helper()
	text, err := p.try(expression)
	if err == nil {
		err = json.Unmarshal([]byte(text), &v)
	}
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return v
}

func (p tab) wait(expression string) {
	p.t.Helper()
	var err error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var text string
		if text, err = p.try("Boolean(" + expression + ")"); text == "true" {
			return
		}
	}
	p.t.Fatalf("%s never held (%v). The page shows:\n%s", expression, err, eval[string](p, "document.body.innerText"))
}
