//go:build !js

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// writing holds the flags of every command that writes a save.
type writing struct {
	force, embed bool
	as, tables   string
}

func (w *writing) flags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.BoolVarP(&w.force, "force", "f", false, "replace OUT if it exists")
	f.StringVar(&w.as, "as", "", "the format of OUT as an `ending`, such as json.gz, if its name does not say")
	f.StringVar(&w.tables, "tables", "", "the `format` of a manifest's tables: csv, msgpack or parquet")
	f.BoolVar(&w.embed, "embed", false, "keep a manifest's tables inside it, and not in a folder beside it")
}

func outputs() formats.Outputs { return append(all.Outputs(), parquetFolder) }

func endingsHelp() string {
	var help strings.Builder
	for _, o := range outputs() {
		fmt.Fprintf(&help, "  %-16s%s\n", o.Ending, o.Name)
	}
	return help.String() + "\nAdd .gz or .zst to compress a file. An OUT of - is standard output."
}

// A destination is where a save goes, and in what form.
type destination struct {
	place
	force   bool
	formats slot.Formats
	slot    bool // it is in a database, or has a log that a plain write would leave without its checkpoint

	beside   bool     // the codec may write more files, in the folder of path
	replaced []string // the tables of the folder that is there
}

var errExists = errors.New("it exists; give another name, or --force to replace it")

// destination checks all that can be checked before the input is read.
func (w *writing) destination(c *console, arg string, limits archive.Limits) (*destination, error) {
	d := &destination{place: place{shown: "standard output"}, force: w.force, formats: all.Formats()}
	d.formats.Env.Limits = limits
	if arg != "-" {
		var err error
		if d.place, err = locate(c.ctx, arg); err != nil {
			return nil, err
		}
	}
	err := d.survey(c)
	if err == nil {
		err = d.choose(c, w)
	}
	if err != nil {
		d.release()
		return nil, d.explain(err)
	}
	return d, nil
}

func (d *destination) survey(c *console) error {
	if d.store == nil {
		return nil
	}
	if _, ok := slot.ParseBlob(d.name); ok {
		return errors.New("that is the name of a slot's chunk or earlier checkpoint; give another")
	}
	d.slot = d.path == ""
	_, err := os.Lstat(d.path)
	exists := err == nil
	if slot.CheckName(d.name) == nil {
		blobs, err := (&slot.Slot{Store: d.store, Name: d.name}).Blobs(c.ctx)
		if err != nil {
			return err
		}
		if len(blobs) > 0 {
			d.slot = true
			exists = true
		}
	}
	if exists && !d.force {
		return errExists
	}
	return nil
}

func (d *destination) choose(c *console, w *writing) error {
	name := d.name
	if d.path != "" {
		name = filepath.Base(d.shown) // of the link, if it is one
	}
	if w.as != "" {
		name = "." + strings.TrimPrefix(w.as, ".")
	} else if d.store == nil {
		return errors.New("say which format with --as, as in --as json")
	}
	output, compression, err := outputs().For(name)
	if err != nil {
		return fmt.Errorf("%w; --as gives one to any name", err)
	}
	if d.store == nil && c.width > 0 && (compression != nil || !strings.HasSuffix(output.Ending, ".json")) {
		return errors.New("it is a terminal, to which only JSON is written; redirect it to a file")
	}
	d.formats.Codec = output.Codec
	d.formats.Compression = compression
	return d.arrange(w, output.Ending)
}

func (d *destination) write(c *console, a *archive.Archive) error {
	return d.explain(inspect.Interruptible(c.ctx, "writing", func(pause func()) error {
		d.formats.Env.Pause = pause
		if d.slot {
			return d.replace(c, a)
		}
		var files []newFile
		if d.beside {
			d.formats.Env.WriteFile = func(name string, data []byte) error {
				files = append(files, newFile{filepath.Join(filepath.Dir(d.path), filepath.FromSlash(name)), slices.Clone(data)})
				return nil
			}
		}
		data, err := formats.Encode(a, d.formats.Codec, d.formats.Compression, d.formats.Env)
		switch {
		case err != nil:
			return err
		case d.store != nil:
			return d.publish(append(files, newFile{d.path, data}))
		case c.width > 0:
			for line := range strings.Lines(string(data)) {
				fmt.Fprintf(c.out, "%s\n", plainJSON([]byte(strings.TrimSuffix(line, "\n"))))
			}
			return nil
		}
		_, err = c.out.Write(data)
		return err
	}))
}

// replace starts a new generation of a slot, as persist.Save does, and keeps the old one.
func (d *destination) replace(c *console, a *archive.Archive) error {
	target := &slot.Slot{Store: d.store, Name: d.name, Formats: d.formats, Keep: slot.KeepCount(slot.DefaultCount)}
	if err := slot.CheckName(d.name); err != nil {
		return err
	}
	unlock, err := target.Lock(c.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	old, damage := target.Read(c.ctx)
	switch {
	case damage != nil && !slot.Unreadable(damage):
		return damage
	case !old.Fresh() && !d.force:
		return errExists
	}
	keeping := slot.Turnover
	if damage != nil {
		keeping = slot.Pinned
	}
	_, err = target.Replace(c.ctx, old, a, keeping)
	return err
}
