package parquetcodec_test

import (
	"fmt"
	"testing"

	"github.com/cairn-ecs/cairn/internal/archivetest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

func TestAnyArchiveSurvives(t *testing.T) {
	archivetest.RoundTrip(t, parquetcodec.Codec, archivetest.Sample())
	for seed := range uint64(200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { archivetest.RoundTrip(t, parquetcodec.Codec, archivetest.Random(seed)) })
	}
}
