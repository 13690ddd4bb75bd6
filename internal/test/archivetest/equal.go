package archivetest

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/fault"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Equal fails the test at the first difference between two archives, envelopes included.
func Equal(t testing.TB, got, want *archive.Archive) {
	t.Helper()
	if err := Diff(got, want); err != nil {
		t.Fatal(err)
	}
}

// Diff describes the first difference between two archives, or returns nil.
func Diff(got, want *archive.Archive) error {
	if err := got.Validate(archive.Env{}); err != nil {
		return fmt.Errorf("the archive is not valid: %w", err)
	}
	if g, w := describe(got), describe(want); g != w {
		return fmt.Errorf("got header\n%s\nwant\n%s", g, w)
	}
	for i, w := range want.Tables {
		g := got.Tables[i]
		if !slices.Equal(g.IDs, w.IDs) {
			return fmt.Errorf("%s: got IDs %v, want %v", w, g.IDs, w.IDs)
		}
		for c, column := range w.Columns {
			for row, id := range w.IDs {
				if x, y := g.Columns[c].Row(row), column.Row(row); !bytes.Equal(x, y) {
					e, t := jsonvalue.Encoder{Prefabs: want.Prefabs}, column.Schema.Type
					return fmt.Errorf("%s of %s, a %s: got %s, want %s", column.Schema.Name, id, t, e.Append(nil, t, x), e.Append(nil, t, y))
				}
			}
		}
	}
	g, w := got.Envelope, want.Envelope
	// Copying makes a nil list equal to an empty one.
	g.Earlier = append([]archive.Earlier{}, g.Earlier...)
	w.Earlier = append([]archive.Earlier{}, w.Earlier...)
	if !reflect.DeepEqual(g, w) {
		return fmt.Errorf("got envelope %+v, want %+v", g, w)
	}
	return nil
}

func describe(a *archive.Archive) string {
	text := fmt.Sprintf("game %q %d, tick %d, scene %t, prefabs %q", a.Game, a.GameVersion, a.Tick, a.Scene, a.Prefabs)
	for _, s := range a.Schemas {
		text += fmt.Sprintf("\n%s %q %d %s", s.Role, s.Name, s.Version, s.Type)
	}
	for _, t := range a.Tables {
		text += "\n" + t.String()
	}
	return text
}

// RoundTrip checks that a codec recognises what it writes and reads it back the same, and returns the bytes.
func RoundTrip(t testing.TB, codec archive.Codec, a *archive.Archive) []byte {
	t.Helper()
	const prefix = "kept"
	want := a.Clone()
	data, err := codec.Encode([]byte(prefix), a, archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	Equal(t, a, want)
	data, appended := bytes.CutPrefix(data, []byte(prefix))
	if !appended || !codec.Detect(data) {
		t.Fatalf("%s does not append to dst, or does not recognise what it wrote", codec.Name())
	}
	got, err := codec.Decode(data, archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	want.Envelope.Digest = want.Digest(archive.Env{})
	Equal(t, got, want)
	return data
}

// Survives is the body of a fuzz target: any data gives an error of a documented kind, or a valid
// archive, which it returns.
func Survives(t testing.TB, codec archive.Codec, data []byte, env archive.Env) *archive.Archive {
	t.Helper()
	env.Limits = archive.Limits{Bytes: 1 << 22, Entities: 1 << 12, Depth: 64}
	codec.Detect(data)
	a, err := codec.Decode(data, env)
	if err == nil {
		err = a.Validate(env)
	} else if fault.Is(err, archive.ErrCorrupt, archive.ErrTooNew, archive.ErrLimit, fault.ErrSchema, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		t.Fatal(err)
	}
	return a
}
