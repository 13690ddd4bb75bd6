package arkserde_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"math/big"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/arkserde"
)

// imported loads an Ark save whose one entity, 2, has a component with the given JSON.
func imported[T any](t *testing.T, value string, declare func(*ecs.World), opts ...arkserde.Option) (T, error) {
	t.Helper()
	var zero T
	save := fmt.Sprintf(`{"World":{"Entities":[[0,4294967295],[1,4294967295],[2,0]],"Alive":[2],"Next":0,"Available":0},
		"Types":["main.C"],"Components":[{"main.C":%s}],"Resources":{}}`, value)
	w := ecs.NewWorld()
	if declare != nil {
		declare(w)
	}
	c := ecs.Register[T](w, ecs.Name("C"))
	report, err := persist.Load(t.Context(), w, holding(t, []byte(save)), "save", persist.AlsoRead(arkserde.New(opts...)))
	if err != nil {
		return zero, err
	}
	if report.Edited {
		t.Error("an untouched file counts as edited")
	}
	return *c.Get(entity("2")), nil
}

func loadsAs[T any](t *testing.T, value string, want T, opts ...arkserde.Option) {
	t.Helper()
	got, err := imported[T](t, value, nil, opts...)
	if err != nil {
		t.Errorf("%T: %v", want, err)
		return
	}
	same(t, got, want)
}

// comesBack writes a value as ark-serde does, by encoding/json's rules, and imports it.
func comesBack[T any](t *testing.T, want T) {
	t.Helper()
	text, err := json.Marshal(&want)
	if err != nil {
		t.Fatal(err)
	}
	loadsAs(t, string(text), want)
}

func TestKeysFollowTheRulesOfEncodingJSON(t *testing.T) {
	type swapped struct {
		Width  int `json:"Height"`
		Height int `json:"Width"`
	}
	comesBack(t, swapped{1, 2})

	type route struct {
		image.Point
		From, To image.Point
	}
	comesBack(t, route{image.Pt(1, 2), image.Pt(3, 4), image.Pt(5, 6)})

	type inner struct {
		X, Z int
		Deep int `json:"d"`
	}
	type Other struct {
		W int `json:"Z"`
	}
	type layered struct {
		inner
		*Other
		image.Point `json:"at"`
		X           string `json:"X,string"`
		Dash        int    `json:"-,"` //nolint:staticcheck // the key is "-" in the encoding/json that Ark follows
	}
	comesBack(t, layered{inner{Deep: 1}, &Other{2}, image.Pt(3, 4), `say "hi"`, 5})

	type unsaved struct {
		Kept  int
		Cache int `cairn:"-"`
	}
	loadsAs(t, `{"Kept":1,"Cache":2}`, unsaved{Kept: 1})
}

// A colour is text in JSON, and a struct in Cairn, which has no use for MarshalJSON.
type colour struct{ r, g uint8 }

func (c colour) MarshalJSON() ([]byte, error) { return fmt.Appendf(nil, `"#%02x%02x"`, c.r, c.g), nil }

func (c *colour) UnmarshalJSON(text []byte) error {
	if string(text) == `"boom"` {
		panic("boom")
	}
	_, err := fmt.Sscanf(string(text), `"#%02x%02x"`, &c.r, &c.g)
	return err
}

// A seed is binary in Cairn, and a struct in JSON.
type Seed struct{ High, Low uint8 }

func (s Seed) MarshalBinary() ([]byte, error) { return []byte{s.High, s.Low}, nil }

func (s *Seed) UnmarshalBinary(data []byte) error {
	s.High, s.Low = data[0], data[1]
	return nil
}

// A leash has its own JSON form, with an entity in it.
type leash struct{ holder ecs.Entity }

func (l *leash) UnmarshalJSON(text []byte) error {
	var form struct{ By ecs.Entity }
	err := json.Unmarshal(text, &form)
	l.holder = form.By
	return err
}

func TestTypesWithTheirOwnFormsAreReadByThem(t *testing.T) {
	type outfit struct {
		Hat    colour
		Spares []*colour
		Hosts  map[netip.Addr]colour
		Gold   *big.Int
		Luck   Seed
		Raw    json.RawMessage
	}
	comesBack(t, outfit{
		colour{1, 255}, []*colour{nil, {2, 3}}, map[netip.Addr]colour{netip.MustParseAddr("::1"): {4, 5}},
		new(big.Int).Lsh(big.NewInt(1), 80), Seed{6, 7}, json.RawMessage(`{"a":[1,2]}`),
	})
	comesBack(t, colour{8, 9})

	type sown struct {
		Seed
		Depth int
	}
	comesBack(t, sown{Seed{1, 2}, 3})

	type stamp struct{ time.Time }
	comesBack(t, stamp{time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)})

	type owner struct{ ecs.Entity }
	loadsAs(t, `[2,0]`, owner{entity("2")})
	loadsAs(t, `{"By":[2,0]}`, leash{entity("2")})
}

func TestAnOwnFormThatRefusesAValueIsNamed(t *testing.T) {
	for value, want := range map[string]string{`"red"`: "colour refuses this value", `"boom"`: "it panicked: boom"} {
		_, err := imported[struct{ Hat colour }](t, `{"Hat":`+value+`}`, nil)
		if !errors.Is(err, persist.ErrSchema) || !strings.Contains(err.Error(), "main.C.Hat") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", value, err)
		}
	}
}

func TestARenameComesBeforeATag(t *testing.T) {
	type box struct {
		A int `json:"x"`
		B int
	}
	loadsAs(t, `{"x":1}`, box{B: 1}, arkserde.RenameField("main.C", "x", "B"))
}

func TestAnInterfaceTakesTheOneVariantThatFits(t *testing.T) {
	type (
		sword struct{ Edge int }
		club  struct{ Mass int }
		bag   struct{ Things []any }
	)
	declare := func(w *ecs.World) {
		persist.Variant[any, sword](w, "sword")
		persist.Variant[any, club](w, "club")
		persist.Variant[any, string](w, "string")
		persist.Variant[any, float64](w, "float")
	}
	got, err := imported[bag](t, `{"Things":[{"Mass":2},"12",3,null]}`, declare)
	if err != nil {
		t.Fatal(err)
	}
	same(t, got, bag{[]any{club{2}, "12", 3.0, nil}})
	if _, err := imported[bag](t, `{"Things":[{}]}`, declare); !errors.Is(err, persist.ErrSchema) || !strings.Contains(err.Error(), "could be club or sword") {
		t.Errorf("got %v", err)
	}
}
