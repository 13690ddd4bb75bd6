package parquetcodec_test

import (
	"fmt"
	"log"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

// Large tables go in Parquet, and the rest in CSV.
func ExampleFormat() {
	large := func(t *archive.Table) bool { return len(t.IDs) > 2 }
	codec := manifest.New(manifest.Tables(parquetcodec.Format, large))

	world, err := codec.Decode([]byte(`cairn = 1
schemas = { Tree.type = "{Age int32}", King.type = "{}" }
tables = [{ data = "id,Tree.Age,King\n1,80,\n2,12,\n3,45,\n4,,true" }]`), archive.Env{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = codec.Encode(nil, world, archive.Env{WriteFile: func(path string, _ []byte) error {
		fmt.Println(path)
		return nil
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// tables/King.csv
	// tables/Tree.parquet
}
