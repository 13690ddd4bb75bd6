//go:build !js

package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

// A console is what a command talks through: results go to out, and all else to standard error.
type console struct {
	cmd   *cobra.Command
	ctx   context.Context // reports progress
	out   *bufio.Writer
	width int // of the terminal that shows out; 0 if there is none
	meter meter
}

// withConsole makes a cobra.Command.RunE.
func withConsole(f func(c *console, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c := &console{cmd: cmd, ctx: cmd.Context(), width: terminalWidth(cmd.OutOrStdout())}
		c.out = bufio.NewWriterSize(resultWriter{c}, 64<<10)
		if terminalWidth(cmd.ErrOrStderr()) > 0 {
			c.meter = meter{to: cmd.ErrOrStderr(), next: time.Now().Add(meterDelay)}
			c.ctx = inspect.WithProgress(c.ctx, c.meter.show)
		}
		err := f(c, args)
		c.meter.clear()
		return cmp.Or(c.out.Flush(), err)
	}
}

func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	width, _, _ := term.GetSize(int(f.Fd()))
	return cmp.Or(max(width, 0), 80)
}

// A resultWriter takes the meter off a terminal for good once results appear on it.
type resultWriter struct{ c *console }

func (w resultWriter) Write(p []byte) (int, error) {
	w.c.meter.clear()
	if w.c.width > 0 {
		w.c.meter.to = nil
	}
	return w.c.cmd.OutOrStdout().Write(p)
}

// line prints a line of results.
func (c *console) line(format string, args ...any) {
	fmt.Fprintln(c.out, plain(fmt.Sprintf(format, args...)))
}

// note prints a message, after the results so far.
func (c *console) note(format string, args ...any) {
	_ = c.out.Flush() // an error sticks, and ends the command
	c.meter.clear()
	fmt.Fprintln(c.cmd.ErrOrStderr(), plain(fmt.Sprintf(format, args...)))
}

// json prints a result on one line.
func (c *console) json(v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		_, err = c.out.Write(append(plainJSON(data), '\n'))
	}
	return err
}

const meterDelay, meterPeriod = 300 * time.Millisecond, 100 * time.Millisecond

// A meter shows progress on one line of a terminal, once work has taken long enough to wonder.
type meter struct {
	to    io.Writer // nil shows nothing
	next  time.Time
	turns int
	shown int // characters on the line
}

func (m *meter) show(stage string, done, total int) {
	if m.to == nil || time.Now().Before(m.next) {
		return
	}
	m.next = time.Now().Add(meterPeriod)
	m.turns++
	text := fmt.Sprintf("%c %s", `-\|/`[m.turns%4], stage)
	if total > 0 {
		text += fmt.Sprintf(" %d%%", int64(done)*100/int64(total))
	}
	fmt.Fprintf(m.to, "\r%-*s", m.shown, text)
	m.shown = max(m.shown, len(text))
}

func (m *meter) clear() {
	if m.shown > 0 {
		fmt.Fprintf(m.to, "\r%*s\r", m.shown, "")
		m.shown = 0
	}
}
