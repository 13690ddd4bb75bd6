package jsoncodec_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/cairn-ecs/cairn/internal/archivetest"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
)

var update = flag.Bool("update", false, "rewrite testdata/sample.json")

func TestTheSampleIsWrittenAsInTestdata(t *testing.T) {
	got := archivetest.RoundTrip(t, jsoncodec.Codec, archivetest.Sample())
	if *update {
		if err := os.WriteFile("testdata/sample.json", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := sample(t); string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func sample(t testing.TB) string {
	data, err := os.ReadFile("testdata/sample.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestAnyArchiveSurvivesAsStandardJSON(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			if data := archivetest.RoundTrip(t, jsoncodec.Codec, archivetest.Random(seed)); !json.Valid(data) {
				t.Fatalf("encoding/json refuses\n%s", data)
			}
		})
	}
}
