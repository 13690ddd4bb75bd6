package manifest

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/quota"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/internal/encoding/tomltext"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/entitydoc"
	"github.com/cairn-ecs/cairn/persist/codec/internal/tabular"
	"github.com/cairn-ecs/cairn/store"
)

// The keys of a manifest, besides those of the header that JSON saves have too.
const (
	keyManifest = "manifest"
	keyHighest  = "highest"
	keyTables   = "tables"

	keyRole     = "role"
	keyFormat   = "format"
	keyFile     = "file"
	keyData     = "data"
	keyDecimal  = "decimal"
	keyEncoding = "encoding"
)

func (c *codec) Encode(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	if c.zip {
		return c.encodeZIP(dst, a, env)
	}
	return c.encode(dst, a, env)
}

func (c *codec) encode(dst []byte, a *archive.Archive, env archive.Env) ([]byte, error) {
	tables, err := c.writeTables(a, env)
	if err != nil {
		return nil, err
	}
	w := &jsontext.Writer{Pause: env.Pause}
	entitydoc.WriteHeader(w, a, env)
	r := jsontext.NewReader(w.Finish(nil), archive.Env{})
	root := new(token.Trees).Read(r)
	if err := r.End(); err != nil {
		return nil, err
	}
	highest := entities.Highest(a.Tables)
	root.Elems = append(root.Elems,
		token.Node{Key: keyHighest, Kind: token.Number, Number: token.Numeral{Form: token.Unsigned, Bits: uint64(highest)}},
		token.Node{Key: keyTables, Kind: token.Array, Elems: tables})
	if !c.json {
		return tomltext.Append(dst, &root), nil
	}
	root.Elems = slices.Insert(root.Elems, 1, token.Node{Key: keyManifest, Kind: token.Bool, Bool: true})
	writeJSON(w, &root, 0)
	return append(w.Finish(dst), '\n'), nil
}

func text(key, s string) token.Node { return token.Node{Key: key, Kind: token.String, Text: s} }

// writeTables writes those that have files, and returns the entries of all.
func (c *codec) writeTables(a *archive.Archive, env archive.Env) (entries []token.Node, err error) {
	catalog := tabular.NewCatalog(a.Schemas, nil, nil)
	taken := map[string]int{}
	size := quota.New(env.Limits, 1) // any more could not be read back
	for _, t := range a.Tables {
		format := c.choose(t)
		data, err := format.WriteTable(catalog.View(a, t, env))
		if err == nil {
			err = size.Take(int64(len(data)))
		}
		var members []token.Node
		if t.Role != archive.Component {
			members = append(members, text(keyRole, t.Role.String()))
		}
		if env.WriteFile == nil || c.embed != nil && c.embed(t) {
			members = append(members, text(keyFormat, format.Name()), c.embedded(format, data))
		} else if err == nil {
			file := path.Join(c.folder, fileStem(t, taken)+"."+format.Name())
			members = append(members, text(keyFile, file))
			err = env.WriteFile(file, data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t, err)
		}
		entries = append(entries, token.Node{Kind: token.Object, Elems: members})
		env.Yield()
	}
	return entries, nil
}

func (c *codec) embedded(format tabular.Format, data []byte) token.Node {
	if format.Name() != csv {
		return text(keyData, base64.StdEncoding.EncodeToString(data))
	}
	all := token.View(bytes.TrimPrefix(data, []byte("\ufeff")))
	if !c.json {
		return text(keyData, all)
	}
	lines := token.Node{Key: keyData, Kind: token.Array}
	for line := range strings.Lines(all) {
		lines.Elems = append(lines.Elems, text("", strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// fileStem names a table's file for what it holds, in a way that every file system and store accepts.
func fileStem(t *archive.Table, taken map[string]int) string {
	var names []string
	for _, c := range t.Columns {
		name, _, _ := strings.Cut(c.Schema.Name, "[")
		names = append(names, strings.Map(func(r rune) rune {
			if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
				return r
			}
			return '_'
		}, name[strings.LastIndexAny(name, "./")+1:]))
	}
	stem := strings.Join(names, "+")
	switch {
	case t.Role != archive.Component:
		stem = strings.TrimSuffix(t.Role.String()+"-"+stem, "-")
	case stem == "":
		stem = "bare"
	case store.CheckName(stem[:min(len(stem), 8)]) != nil:
		stem = "_" + stem
	}
	stem = stem[:min(len(stem), 100)]
	key := strings.ToLower(stem)
	taken[key]++
	if taken[key] > 1 {
		stem += "." + strconv.Itoa(taken[key])
	}
	return stem
}

func writeJSON(w *jsontext.Writer, n *token.Node, depth int) {
	layout := token.Inline
	if depth < 2 || n.Key == keyData || n.Get(keyData) != nil {
		layout = token.Lines
	}
	switch n.Kind {
	case token.Bool:
		w.Bool(n.Bool)
	case token.Number:
		if bits, err := n.Number.Int(8, true); err == nil { // the header quotes larger ones
			w.Int(int64(bits))
		}
	case token.Array:
		w.Array(len(n.Elems), layout)
		for i := range n.Elems {
			writeJSON(w, &n.Elems[i], depth+1)
		}
		w.End()
	case token.Object:
		w.Object(len(n.Elems), layout)
		for i := range n.Elems {
			w.Key(n.Elems[i].Key)
			writeJSON(w, &n.Elems[i], depth+1)
		}
		w.End()
	default:
		w.Text(n.Text)
	}
}

func (*codec) StatesFormat() wire.Stated { return wire.Stated{} }
