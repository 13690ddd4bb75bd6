package entitydoc

import (
	"maps"
	"slices"

	"github.com/cairn-ecs/cairn/internal/data/overhead"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/rowcodec"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// The header is everything in an archive but its tables.
var headerKeys = []string{keyFormat, keyGame, keyGameVersion, keyTick, keyScene, keyEnvelope, keySchemas, keyPrefabs}

// WriteHeader writes an object with only the header, for a format that keeps its tables another way.
// Values go by the keys that [Keys] returns.
func WriteHeader(w token.Writer, a *archive.Archive, env archive.Env) {
	writeObject(w, token.Lines, newEncoder(w, a, env, true).header()...)
}

// ReadHeader reads an object with the header into an archive without tables. For each other key,
// it calls a function that consumes the value. Check r.Err.
func ReadHeader(r token.Reader, env archive.Env, memory *overhead.Budget, others map[string]func()) *archive.Archive {
	d := newDecoder(r, env, memory)
	d.format()
	for key := range token.Keys(r, slices.Concat(headerKeys, slices.Sorted(maps.Keys(others)))...) {
		if !d.header(key) {
			others[key]()
		}
	}
	d.a.Prefabs = d.rows.Prefabs
	d.a.Sort()
	return d.a
}

func newEncoder(w token.Writer, a *archive.Archive, env archive.Env, quoteLarge bool) *encoder {
	return &encoder{w: w, a: a, env: env, keys: Keys(a.Schemas), rows: rowcodec.Encoder{Prefabs: a.Prefabs, QuoteLarge: quoteLarge}}
}

func (e *encoder) header() []member {
	w, a := e.w, e.a
	return []member{
		{keyFormat, true, func() { w.Int(int64(max(a.Envelope.Format, wire.Format))) }},
		text(w, keyGame, a.Game),
		{keyGameVersion, a.GameVersion != 0, func() { w.Int(int64(a.GameVersion)) }},
		{keyTick, true, func() { e.integer(uint64Type, a.Tick) }},
		flag(w, keyScene, a.Scene),
		{keyEnvelope, true, e.envelope},
		{keySchemas, true, e.schemas},
		{keyPrefabs, true, e.prefabs},
	}
}

func (e *encoder) prefabs() {
	e.w.Array(len(e.a.Prefabs), token.Wrapped)
	for _, key := range e.a.Prefabs {
		e.w.Text(key)
	}
	e.w.End()
}

// format checks the version before anything else, which a later version may have changed.
func (d *decoder) format() {
	token.Open(d.r, token.Object)
	for d.r.More() {
		if string(d.r.Key()) == keyFormat {
			version := token.ReadInt(d.r, 8, false)
			if err := wire.CheckFormat(version); err != nil {
				d.r.Fail(d.r.Pos(), err)
			}
			if version == wire.Format2 {
				d.a.Envelope.Format = wire.Format2
			}
			break
		}
		token.Skip(d.r)
	}
	d.r.Seek(0)
}

// header reads a key of the header, and reports whether it is one.
func (d *decoder) header(key string) bool {
	switch key {
	case keyFormat:
		token.Skip(d.r)
	case keyGame:
		d.a.Game = token.ReadText(d.r)
	case keyGameVersion:
		d.a.GameVersion = readVersion(d.r)
	case keyTick:
		d.a.Tick = token.ReadInt(d.r, 8, false)
	case keyScene:
		d.a.Scene = token.ReadBool(d.r)
	case keyEnvelope:
		d.envelope()
	case keySchemas:
		d.schemas()
	case keyPrefabs:
		for i := range token.Elements(d.r) {
			if key, ref := d.prefab(); ref != archive.ID(i+1) {
				token.Failf(d.r, "the prefab %s occurs twice; remove one", token.Quote(key))
			}
		}
	default:
		return false
	}
	return true
}

// prefab reads the key of a prefab.
func (d *decoder) prefab() (key string, ref archive.ID) {
	key = token.ReadText(d.r)
	n, err := d.rows.Prefab([]byte(key))
	d.check(err)
	return key, archive.ID(n)
}
