package manifest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/zipfile"
)

func isManifest(data []byte) bool { return isTOML(data) || isJSON(data) }

func isZIP(data []byte) bool {
	if !zipfile.Is(data) {
		return false
	}
	if zipfile.StartsWith(data, "cairn.toml") || zipfile.StartsWith(data, "cairn.json") {
		return true
	}
	z, err := zipfile.Open(data, archive.Env{Limits: archive.Limits{Bytes: len(data)}})
	return err == nil && len(z.Manifests(isManifest)) > 0
}

func (c *codec) decodeZIP(data []byte, env archive.Env) (*archive.Archive, error) {
	z, err := zipfile.Open(data, env)
	if err != nil {
		return nil, err
	}
	name, text, err := z.Manifest(isManifest)
	if err != nil {
		return nil, err
	}
	env.ReadFile = z.In(path.Dir(name))
	a, err := c.decode(text, !isTOML(text), env)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return a, nil
}

type member struct {
	name string
	data []byte
}

func (c *codec) encodeZIP(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	members := []member{{name: "cairn.toml"}}
	if c.json {
		members[0].name = "cairn.json"
	}
	env.WriteFile = func(name string, data []byte) error {
		members = append(members, member{name, data})
		return nil
	}
	manifest, err := c.encode(nil, a, env)
	if err != nil {
		return nil, err
	}
	members[0].data = manifest
	out := bytes.NewBuffer(dst)
	z := zip.NewWriter(out)
	size := quota.New(env.Limits, 1)
	for _, m := range members {
		if err := size.Take(int64(len(m.data))); err != nil {
			return nil, err
		}
		if err := m.write(z, &env); err != nil {
			return nil, err
		}
	}
	err = z.Close()
	return out.Bytes(), err
}

func (m member) write(z *zip.Writer, env *archive.Env) error {
	// The date is fixed, so that one world has one ZIP.
	header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
	if path.Ext(m.name) == ".parquet" {
		header.Method = zip.Store // its pages are compressed already
	}
	w, err := z.CreateHeader(header)
	for part := range slices.Chunk(m.data, 16<<10) {
		if err != nil {
			break
		}
		_, err = w.Write(part)
		env.Yield()
	}
	return err
}
