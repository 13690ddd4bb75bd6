package jsoncodec_test

import (
	"os"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
)

func TestTheManualsSaveIsWhatTheCodecWrites(t *testing.T) {
	page, err := os.ReadFile("../../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "```json\n")
	text, _, _ = strings.Cut(text, "```")
	if got := archivetest.RoundTrip(t, jsoncodec.Codec, decode(t, text)); string(got) != text {
		t.Errorf("got\n%s\nwant\n%s", got, text)
	}
}
