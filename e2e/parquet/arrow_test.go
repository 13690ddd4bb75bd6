//go:build !js

package parquet

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/cairn-ecs/cairn/internal/data/entities"
	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

var update = flag.Bool("update", false, "rewrite the files of Arrow's in parquetcodec's testdata")

var codec = manifest.New(manifest.Tables(parquetcodec.Format), manifest.Folder("."))

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A folder is a manifest and its files.
type folder struct {
	manifest []byte
	files    map[string][]byte
}

func save(a *archive.Archive) folder {
	f := folder{files: map[string][]byte{}}
	f.manifest = must(codec.Encode(nil, a, archive.Env{WriteFile: func(name string, data []byte) error {
		f.files[name] = data
		return nil
	}}))
	return f
}

// load reads each file after Arrow has read it and written it again.
func (f folder) load(t *testing.T, props []parquet.WriterProperty) (*archive.Archive, error) {
	return codec.Decode(f.manifest, archive.Env{ReadFile: func(name string) ([]byte, error) {
		return write(read(t, f.files[name]), props), nil
	}})
}

func read(t *testing.T, data []byte) arrow.Table {
	in := must(pqarrow.NewFileReader(must(file.NewParquetReader(bytes.NewReader(data))), pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	return must(in.ReadTable(t.Context()))
}

func write(table arrow.Table, props []parquet.WriterProperty) []byte {
	var out bytes.Buffer
	if err := pqarrow.WriteTable(table, &out, 30_000, parquet.NewWriterProperties(props...), pqarrow.DefaultWriterProps()); err != nil {
		panic(err)
	}
	return out.Bytes()
}

func TestArrowSeesTypedColumnsAndTheirValues(t *testing.T) {
	f := save(archivetest.Sample())
	var got strings.Builder
	for _, name := range []string{"Dead+Health+Position", "Name+Position+Unit", "relation-Likes", "prefab-state-Price"} {
		table := read(t, f.files[name+".parquet"])
		for i := range int(table.NumCols()) {
			c := table.Column(i)
			fmt.Fprintf(&got, "%s %s %s\n", c.Name(), c.DataType().Name(), bytes.Join(bytes.Fields(must(c.Data().Chunk(0).MarshalJSON())), nil))
		}
	}
	const want = `id uint64 [8589934596]
game.Dead bool [true]
game.Health.HP int32 [0]
game.Health.Max int32 [10]
game.Position.X float64 [-3]
game.Position.Y float64 [1e-9]
id uint64 [2,1]
game.Name utf8 ["Zoë\"Z\"","Ada"]
game.Position.X float64 [0.1,1.5]
game.Position.Y float64 [20,2]
game.Unit.State uint8 [0,1]
game.Unit.Kind utf8 [null,"house"]
game.Unit.Target uint64 [3,8589934596]
game.Unit.Items list [null,[{"Count":2,"ID":7}]]
game.Unit.Skills map [[],[{"key":"art","value":-1},{"key":"mining","value":3}]]
game.Unit.Weapon struct [null,{"Fists":null,"Sword":{"Edge":0.7}}]
id uint64 [1]
game.Likes list [[{"Target":2,"Value":0.5},{"Target":8589934596,"Value":-1}]]
id utf8 ["house","oak"]
game.Price.Gold uint32 [120,4]
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

// large has several row groups, and values that suit every encoding.
func large(rows int) *archive.Archive {
	s := must(archive.NewSchema("Row", archive.Component, 0, "{Wide int64, Narrow int32, F float64, Text string, On bool, List []int16}"))
	a, seed := &archive.Archive{Schemas: []*archive.Schema{s}}, uint64(1)
	var b entities.Builder
	for i := range uint64(rows) {
		seed = seed*6364136223846793005 + 1442695040888963407
		row := wire.AppendUint(wire.AppendUint(nil, seed>>(i/500%64), 8), seed>>(i/100%64), 4)
		row = wire.AppendText(wire.AppendUint(row, math.Float64bits(float64(i)/7), 8), fmt.Sprint("name ", i/3))
		row = wire.AppendLen(wire.AppendBool(row, seed>>60 > 4), int(i%4)-1, 2)
		for range int(i%4) - 1 {
			row = wire.AppendUint(row, -i, 2)
		}
		b.Spawn(archive.ID(i+1), entities.Cell{Schema: s, Row: row})
	}
	if err := b.Finish(a, archive.Env{}); err != nil {
		panic(err)
	}
	a.Envelope.Digest = a.Digest(archive.Env{})
	return a
}

func encodings(integers, text parquet.Encoding, more ...parquet.WriterProperty) []parquet.WriterProperty {
	return append(more, parquet.WithDictionaryDefault(false),
		parquet.WithEncodingFor("Row.Wide", integers), parquet.WithEncodingFor("Row.Narrow", integers), parquet.WithEncodingFor("Row.Text", text),
		parquet.WithEncodingFor("Row.F", parquet.Encodings.ByteStreamSplit), parquet.WithEncodingFor("Row.On", parquet.Encodings.RLE))
}

var (
	v2       = parquet.WithDataPageVersion(parquet.DataPageV2)
	settings = map[string][]parquet.WriterProperty{
		"dictionary":  nil,
		"old-snappy":  {parquet.WithVersion(parquet.V1_0), parquet.WithCompression(compress.Codecs.Snappy)},
		"small-gzip":  {parquet.WithDataPageSize(4000), parquet.WithDictionaryPageSizeLimit(2000), parquet.WithCompression(compress.Codecs.Gzip)},
		"v2-zstd":     {v2, parquet.WithCompression(compress.Codecs.Zstd)},
		"delta":       encodings(parquet.Encodings.DeltaBinaryPacked, parquet.Encodings.DeltaByteArray, v2),
		"lengths-lz4": encodings(parquet.Encodings.ByteStreamSplit, parquet.Encodings.DeltaLengthByteArray, parquet.WithCompression(compress.Codecs.Lz4Raw)),
	}
)

func TestALargeTableComesBackFromArrowInEveryEncoding(t *testing.T) {
	want := large(70_000)
	f := save(want)
	for name, props := range settings {
		t.Run(name, func(t *testing.T) {
			archivetest.Equal(t, must(f.load(t, props)), want)
			if *update {
				data := write(read(t, save(large(40)).files["Row.parquet"]), props)
				if err := os.WriteFile("../../persist/codec/parquetcodec/testdata/arrow-"+name+".parquet", data, 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
	_, err := save(large(9)).load(t, []parquet.WriterProperty{parquet.WithCompression(compress.Codecs.Brotli)})
	if err == nil || !strings.Contains(err.Error(), "BROTLI, which is not supported") {
		t.Errorf("got %v", err)
	}
}

func TestAnyArchiveComesBackFromArrow(t *testing.T) {
	for seed := range uint64(150) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			want := archivetest.Random(seed)
			want.Envelope.Digest = want.Digest(archive.Env{})
			archivetest.Equal(t, must(save(want).load(t, []parquet.WriterProperty{parquet.WithDictionaryDefault(false)})), want)
		})
	}
}

func TestColumnsThatAnotherProgramRetypedAreReadIfEveryValueFits(t *testing.T) {
	const text = "cairn = 1\nschemas.Health.type = '{HP int8, Seed uint64}'\ntables = [{file = 'a.parquet'}]"
	fields := func(hp arrow.DataType) *arrow.Schema {
		return arrow.NewSchema([]arrow.Field{
			{Name: "Health.Seed", Type: arrow.PrimitiveTypes.Float64, Nullable: true},
			{Name: "Health.HP", Type: hp, Nullable: true},
			{Name: "id", Type: arrow.PrimitiveTypes.Int64, Nullable: true},
		}, nil)
	}
	decode := func(hp arrow.DataType, rows string) (*archive.Archive, error) {
		data := write(must(array.TableFromJSON(memory.DefaultAllocator, fields(hp), []string{rows})), nil)
		return codec.Decode([]byte(text), archive.Env{ReadFile: func(string) ([]byte, error) { return data, nil }})
	}
	a := must(decode(arrow.PrimitiveTypes.Int64, `[{"id": 1, "Health.HP": -2, "Health.Seed": 3}, {"id": null}]`))
	if got := fmt.Sprintf("%v %v %d", a.Tables[0].IDs, a.Tables[1].IDs, a.Tables[1].Columns[0].Data); got != "[2] [1] [254 3 0 0 0 0 0 0 0]" {
		t.Errorf("got %s", got)
	}
	for _, c := range []struct {
		hp         arrow.DataType
		rows, want string
	}{
		{arrow.PrimitiveTypes.Int64, `[{"id": 1, "Health.HP": 200, "Health.Seed": 3}]`, "a.parquet: row 1: Health.HP: 200 does not fit int8"},
		{arrow.PrimitiveTypes.Int64, `[{"id": 1, "Health.HP": 2, "Health.Seed": 1e17}]`, "too large to be exact"},
		{arrow.PrimitiveTypes.Int64, `[{"id": 1, "Health.HP": 2}]`, "Health.Seed: it is empty"},
		{arrow.BinaryTypes.String, `[{"id": 1, "Health.HP": "2"}]`, "row 1: Health.HP: its type is string in the file, and int8 in the schema"},
		{&arrow.Decimal128Type{Precision: 3, Scale: 1}, `[{"id": 1, "Health.HP": "2.5"}]`, "2.5 is not a whole number"},
	} {
		if _, err := decode(c.hp, c.rows); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
