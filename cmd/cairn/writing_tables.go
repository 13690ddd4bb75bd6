//go:build !js

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect/formats"
	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
	"github.com/cairn-ecs/cairn/store"
)

var tableFormats = map[string]manifest.Format{"csv": manifest.CSV, "msgpack": manifest.MessagePack, "parquet": parquetcodec.Format}

// parquetFolder is the one output that is a folder, so that other programs can read OUT/*.parquet.
var parquetFolder = formats.Output{
	Name: "A folder with a Parquet file for each table", Ending: ".parquet",
	Codec: manifest.New(manifest.Tables(parquetcodec.Format), manifest.Folder(".")),
}

// arrange decides the format of a manifest's tables, and where their files go.
func (d *destination) arrange(w *writing, ending string) error {
	if all.Manifest(ending) == nil && (w.tables != "" || w.embed) {
		return fmt.Errorf("--tables and --embed are for manifests, and %s is none", ending)
	}
	// Only a plain file has a folder in which to put more.
	alone := d.path == "" || d.slot || d.formats.Compression != nil
	if ending == parquetFolder.Ending {
		return d.arrangeFolder(alone)
	}
	var opts []manifest.Option
	if w.tables != "" {
		if tableFormats[w.tables] == nil {
			return fmt.Errorf("--tables is csv, msgpack or parquet, and not %q", w.tables)
		}
		opts = append(opts, manifest.Tables(tableFormats[w.tables]))
	}
	if all.Manifest(ending) != nil && !alone && !w.embed && !strings.HasSuffix(ending, ".zip") {
		folder := strings.ReplaceAll(d.name, ".", "-") + "-tables"
		if store.CheckName(folder) != nil {
			return errors.New("a folder of tables cannot be named after it; give a plainer name, or --embed")
		}
		d.beside = true
		opts = append(opts, manifest.Folder(folder))
	}
	if opts != nil {
		d.formats.Codec = all.Manifest(ending, opts...)
	}
	return nil
}

func (d *destination) arrangeFolder(alone bool) error {
	if alone {
		return errors.New(".parquet is a folder of files; for one file, use .parquet.zip")
	}
	if entries, err := os.ReadDir(d.path); err == nil && len(entries) > 0 {
		if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == folderManifest }) {
			return errors.New("it is a folder that holds no save, so it is not replaced; give another name")
		}
		for _, e := range entries {
			if e.Type().IsRegular() && strings.HasSuffix(e.Name(), parquetFolder.Ending) {
				d.replaced = append(d.replaced, filepath.Join(d.path, e.Name()))
			}
		}
	}
	d.path = filepath.Join(d.path, folderManifest)
	d.beside = true
	return nil
}

// publish writes the files of an output, and removes the tables of an old one that a reader of
// OUT/*.parquet would take for the new one's.
func (d *destination) publish(files []newFile) error {
	if err := writeFiles(files, d.force); err != nil {
		return err
	}
	for _, old := range d.replaced {
		if !slices.ContainsFunc(files, func(f newFile) bool { return strings.EqualFold(f.path, old) }) {
			if err := os.Remove(old); err != nil {
				return err
			}
		}
	}
	return nil
}
