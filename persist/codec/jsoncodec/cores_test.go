package jsoncodec_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/refworld"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store/mem"
)

// A large save is shared among cores, unless the work must pause.
func TestManyCoresGiveWhatOneDoes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	one, many := archive.Env{Pause: func() {}}, archive.Env{}
	s := mem.New()
	if err := persist.Save(t.Context(), refworld.New(7000).World, s, "w"); err != nil {
		t.Fatal(err)
	}
	binary, _, _ := s.Get(t.Context(), "w")
	a, err := archive.Binary.Decode(binary, one)
	if err != nil {
		t.Fatal(err)
	}
	text, _ := jsoncodec.Codec.Encode(nil, a, one)
	if shared, _ := jsoncodec.Codec.Encode(nil, a, many); !bytes.Equal(shared, text) {
		t.Fatal("the text differs")
	}
	read := func(text []byte, env archive.Env) string {
		a, err := jsoncodec.Codec.Decode(text, env)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(a.Digest(env))
	}
	clean := fmt.Sprint(a.Envelope.Digest)
	for _, c := range []struct {
		from, to string
		same     bool
	}{
		{"", "", true},
		{"},\n    {", "}, /* { */ {", true},
		{"},\n    {", "}\n    {", false},
		{`"id": "6900"`, `"id": "3"`, false},
		{`"id": "6900",`, ``, false},
		{`"id": "6900"`, `"id": "9000"`, false},
		{`"id": "6900",`, `"id": "6900", "Nope": 1,`, false},
		{`"id": "6900",`, `"id": "6900", "cairn.Parent": {"Target": "1"},`, false},
	} {
		edited := bytes.ReplaceAll(text, []byte(c.from), []byte(c.to))
		want := read(edited, one)
		if got := read(edited, many); got != want || (want == clean) != c.same || c.from != "" && bytes.Equal(edited, text) {
			t.Errorf("%q to %q: got %s, want %s; the clean file gives %s", c.from, c.to, got, want, clean)
		}
	}
}
