package msgpackcodec_test

import (
	"fmt"
	"testing"

	"github.com/cairn-ecs/cairn/internal/archivetest"
	"github.com/cairn-ecs/cairn/persist/codec/msgpackcodec"
)

func TestAnyArchiveSurvives(t *testing.T) {
	for seed := range uint64(400) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { archivetest.RoundTrip(t, msgpackcodec.Codec, archivetest.Random(seed)) })
	}
}
