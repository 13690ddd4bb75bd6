package patch_test

import (
	"bytes"
	"runtime"
	"strconv"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot/patch"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestLargeWorldGivesTheSamePatchOnOneCoreAndTwo(t *testing.T) {
	base := &archive.Archive{}
	for i := range 5 {
		schema, err := archive.NewSchema("R"+strconv.Itoa(i), archive.Resource, 0, "[5000000]uint8")
		if err != nil {
			t.Fatal(err)
		}
		column := archive.Column{Schema: schema, Data: make([]byte, schema.Type.Size())}
		base.Schemas = append(base.Schemas, schema)
		base.Tables = append(base.Tables, &archive.Table{Role: archive.Resource, IDs: []archive.ID{0}, Columns: []archive.Column{column}})
	}
	now := base.Clone()
	now.Tables[0].Columns[0].Data[7], now.Tables[4].Columns[0].Data[9] = 1, 2
	now.Tables = append(now.Tables[:2], now.Tables[3:]...)
	diff := func(cores int) []byte {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		shadow := patch.NewShadow(base.Clone())
		shadow.Digest(nil)
		p, _ := shadow.Diff(nil, now, patch.Options{})
		if shadow.Digest(nil) != patch.Digest(now, nil) {
			t.Errorf("on %d cores, the digest is wrong", cores)
		}
		return p
	}
	shared := diff(2)
	if !bytes.Equal(shared, diff(1)) {
		t.Fatal("the patches differ")
	}
	player := patch.NewPlayer(base)
	if err := player.Apply(shared); err != nil || player.Archive().Digest(archive.Env{}) != now.Digest(archive.Env{}) {
		t.Fatalf("the patch does not lead to the world: %v", err)
	}
}
