//go:build !js

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// reading holds the flags of every command that reads a save.
type reading struct {
	log    string
	limits archive.Limits
}

func (r *reading) flags(cmd *cobra.Command) {
	r.limits = r.limits.WithDefaults()
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&r.log, "log", "", "the `folder` or database that holds the slot's log, if it is kept apart")
	f.Var(limitFlag{&r.limits.Bytes}, "max-bytes", "refuse a save that is larger once decoded")
	f.Var(limitFlag{&r.limits.Entities}, "max-entities", "refuse a save with more entities")
	f.Var(limitFlag{&r.limits.Depth}, "max-depth", "refuse a value that is nested deeper")
	f.Var(limitFlag{&r.limits.Name}, "max-name", "refuse a name or label with more bytes")
}

// An opened is a save that can be read until it is released.
type opened struct {
	*inspect.Source
	place
}

// source finds the save that an argument names: a file, a folder with one save, an address, or - for
// standard input.
func (r *reading) source(cmd *cobra.Command, arg string) (*opened, error) {
	ctx, formats := cmd.Context(), all.Formats()
	formats.Env.Limits = r.limits
	if arg == "-" {
		return r.stream(ctx, cmd.InOrStdin(), "standard input", formats)
	}
	p, err := locate(ctx, arg)
	if err != nil {
		return nil, err
	}
	if p.path != "" {
		info, statErr := os.Stat(arg)
		if statErr == nil && info.IsDir() {
			inside, err := saveIn(arg)
			if err != nil {
				return nil, err
			}
			return r.source(cmd, inside)
		}
		if b, ok := slot.ParseBlob(p.path); ok && b.Chunk {
			return nil, fmt.Errorf("%s is a chunk of a log, and means nothing alone; give its slot, %s", arg, b.Slot)
		}
		formats.Env.ReadFile = r.beside(filepath.Dir(p.path))
		if slot.CheckName(p.name) != nil || statErr == nil && !info.Mode().IsRegular() { // it can be no slot
			f, err := os.Open(arg)
			if err != nil {
				return nil, err
			}
			defer func() { _ = f.Close() }()
			return r.stream(ctx, f, arg, formats)
		}
	}
	var log store.Store
	if r.log != "" {
		var release func()
		if log, release, err = r.logStore(); err != nil {
			p.release()
			return nil, err
		}
		first := p
		p.close = func() {
			first.release()
			release()
		}
	}
	return &opened{inspect.FromStore(p.store, log, p.name, formats), p}, nil
}

func (r *reading) logStore() (store.Store, func(), error) {
	if strings.Contains(r.log, "://") {
		return openServed(r.log)
	}
	if info, err := os.Stat(r.log); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("--log: %s is not a folder", r.log)
	}
	return file.New(r.log), func() {}, nil
}

func (r *reading) stream(ctx context.Context, from io.Reader, shown string, formats slot.Formats) (*opened, error) {
	o := &opened{place: place{shown: shown}}
	data, err := r.readAll(from)
	if err == nil {
		o.Source, err = inspect.FromFiles(ctx, []inspect.File{{Name: filepath.Base(shown), Data: data}}, "", formats)
	}
	return o, o.explain(err)
}

func (r *reading) readAll(from io.Reader) ([]byte, error) {
	limit := r.limits.WithDefaults().Bytes
	data, err := io.ReadAll(io.LimitReader(from, int64(limit)+1))
	if len(data) > limit {
		return nil, archive.Exceeded("Bytes", limit)
	}
	return data, err
}

// beside reads the tables of a manifest. Not even a symbolic link leads out of its folder.
func (r *reading) beside(dir string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		defer func() { _ = root.Close() }()
		if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, errors.New("it is not a plain file")
		}
		f, err := root.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fs.ErrNotExist
		} else if err != nil {
			return nil, err
		}
		defer func() { _ = f.Close() }()
		return r.readAll(f)
	}
}

// folderManifest is the name of the manifest in a folder of tables.
const folderManifest = "cairn.toml"

// saveIn returns the path of the one save in a folder.
func saveIn(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	var files []inspect.File
	for _, entry := range entries {
		if entry.Name() == folderManifest {
			return filepath.Join(dir, folderManifest), nil
		}
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, inspect.File{Name: entry.Name()})
		}
	}
	switch saves := inspect.Saves(files); len(saves) {
	case 0:
		return "", fmt.Errorf("%s is a folder with no save in it", dir)
	case 1:
		return filepath.Join(dir, saves[0]), nil
	default:
		return "", fmt.Errorf("%s is a folder; name one save in it, such as %s", dir, filepath.Join(dir, saves[0]))
	}
}

// world reads the save that an argument names, at a moment.
func (r *reading) world(c *console, arg string, at tickFlag) (*inspect.World, error) {
	o, err := r.source(c.cmd, arg)
	if err != nil {
		return nil, err
	}
	defer o.release()
	return o.world(c, at)
}

func (o *opened) world(c *console, at tickFlag) (*inspect.World, error) {
	if !at.given {
		w, err := o.Open(c.ctx)
		if fault.Is(err, fault.ErrCorrupt, fault.ErrDiverged) && o.HasPast(c.ctx) {
			err = fmt.Errorf("%w; 'cairn verify' says what 'cairn repair' could save", err)
		}
		return w, o.explain(err)
	}
	h, err := o.history(c)
	if err != nil {
		return nil, err
	}
	i, err := o.commit(c, h, at.tick)
	if err != nil {
		return nil, err
	}
	w, err := h.At(c.ctx, i)
	return w, o.explain(err)
}

func (o *opened) history(c *console) (*inspect.History, error) {
	h, err := o.History(c.ctx)
	if err != nil {
		return nil, o.explain(err)
	}
	for _, damage := range h.Damage {
		c.note("%s: commits are left out: %s", o.shown, advise(damage))
	}
	return h, nil
}

// commit finds the commit of a tick, and says so if it is not quite what was asked for.
func (o *opened) commit(c *console, h *inspect.History, tick uint64) (int, error) {
	i, err := h.Find(tick)
	if err != nil {
		return 0, o.explain(err)
	}
	if found := h.Commits[i]; found.Generation > 0 {
		c.note("%s: using tick %d of an earlier generation, which has since been replaced", o.shown, found.Tick)
	} else if found.Tick != tick {
		c.note("%s: no commit has tick %d; using the one before, at tick %d", o.shown, tick, found.Tick)
	}
	return i, nil
}
