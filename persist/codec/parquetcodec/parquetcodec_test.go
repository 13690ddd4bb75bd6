package parquetcodec_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsonvalue"
	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
	"github.com/cairn-ecs/cairn/persist/codec/parquetcodec"
)

var folder = manifest.New(manifest.Tables(parquetcodec.Format))

// rowManifest is that of the files in testdata, which Apache Arrow wrote in e2e/parquet.
const rowManifest = `cairn = 1
schemas.Row.type = "{Wide int64, Narrow int32, F float64, Text string, On bool, List []int16}"
schemas.Blob.type = "string"
tables = [{ file = "a.parquet" }]`

func only(data []byte) archive.Env {
	return archive.Env{ReadFile: func(string) ([]byte, error) { return data, nil }}
}

func arrowFiles(t testing.TB) (files [][]byte) {
	names, _ := filepath.Glob("testdata/arrow-*.parquet")
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, data)
	}
	if len(files) != 6 {
		t.Fatalf("testdata holds %q", names)
	}
	return files
}

func TestAnyArchiveSurvives(t *testing.T) {
	archivetest.RoundTrip(t, parquetcodec.Codec, archivetest.Sample())
	for seed := range uint64(100) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { archivetest.RoundTrip(t, parquetcodec.Codec, archivetest.Random(seed)) })
	}
}

func TestATableOfSeveralRowGroupsSurvives(t *testing.T) {
	a, err := folder.Decode([]byte("cairn = 1\nschemas.On.type = '*bool'\ntables = [{ file = 'a.csv' }]"),
		only([]byte("id,On\n"+strings.Repeat("new,true\nnew,null\nnew,false\n", 23_000))))
	if err != nil {
		t.Fatal(err)
	}
	archivetest.RoundTrip(t, parquetcodec.Codec, a)
}

func TestEveryEncodingOfArrowsGivesTheSameRows(t *testing.T) {
	var first *archive.Archive
	for _, data := range arrowFiles(t) {
		a, err := folder.Decode([]byte(rowManifest), only(data))
		if err != nil {
			t.Fatal(err)
		}
		if first == nil {
			first = a
		}
		archivetest.Equal(t, a, first)
	}
	c := first.Tables[0].Columns[0]
	got := string(new(jsonvalue.Encoder).Append(nil, c.Schema.Type, c.Row(35)))
	if first.Len() != 40 || !strings.Contains(got, `"F": 5, "Text": "name 11"`) || !strings.HasSuffix(got, `"List": [-35, -35]}`) {
		t.Errorf("row 35 of %d is %s", first.Len(), got)
	}
}

// blobs returns a file of rows that each hold size zeros, which Snappy packs twenty to one.
func blobs(rows, size int) []byte {
	id, blob := &parquet.Node{Name: "id", Kind: parquet.Uint, Width: 64}, &parquet.Node{Name: "Blob", Kind: parquet.Bytes}
	w := parquet.NewWriter([]*parquet.Node{id, blob})
	for i := range rows {
		id.PutBits(0, uint64(i+1))
		blob.PutBytes(0, make([]byte, size))
		w.EndRow()
	}
	data, _ := w.Close()
	return data
}

func footer(thrift string) []byte {
	return append(wire.AppendUint([]byte("PAR1"+thrift), uint64(len(thrift)), 4), "PAR1"...)
}

func TestWhatAFileAnnouncesIsCheckedBeforeItIsAllocated(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		kind error
	}{
		"a large page":       {blobs(1, 4<<20), archive.ErrLimit},
		"large rows":         {blobs(3, 100<<10), archive.ErrLimit},
		"many rows":          {blobs(1001, 0), archive.ErrLimit},
		"a billion columns":  {footer("\x29\xfc\x80\x94\xeb\xdc\x03\x00"), archive.ErrCorrupt},
		"many empty structs": {footer("\x29\xfc\xa0\x8d\x06" + strings.Repeat("\x00", 100_001)), archive.ErrLimit},
		"endless nesting":    {footer(strings.Repeat("\x1c", 200_000)), archive.ErrCorrupt},
	} {
		env := only(c.data)
		env.Limits = archive.Limits{Bytes: 256 << 10, Entities: 1000}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := folder.Decode([]byte(rowManifest), env)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, c.kind) || used > 3<<20 {
			t.Errorf("%s: got %v, after allocating %d bytes", name, err, used)
		}
	}
}

func TestADamagedPageIsNoticed(t *testing.T) {
	data := blobs(1, 0)
	at := bytes.Index(data, []byte{1, 0, 0, 0, 0, 0, 0, 0})
	data[at] = 2
	if _, err := folder.Decode([]byte(rowManifest), only(data)); !errors.Is(err, archive.ErrCorrupt) || !strings.Contains(err.Error(), "a.parquet: column id: damaged: a page does not match its checksum") {
		t.Errorf("got %v", err)
	}
}

func TestNoDamagedByteCausesAPanic(t *testing.T) {
	for n, data := range arrowFiles(t) {
		for i := n; i < len(data); i += 7 {
			damaged := bytes.Clone(data)
			damaged[i] ^= 1 << (i % 8)
			archivetest.Survives(t, folder, []byte(rowManifest), only(damaged))
		}
	}
}

func FuzzPages(f *testing.F) {
	for _, data := range arrowFiles(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { archivetest.Survives(t, folder, []byte(rowManifest), only(data)) })
}

// FuzzTypes replaces one file of the sample, which has every kind of value.
func FuzzTypes(f *testing.F) {
	files := map[string][]byte{}
	text, err := folder.Encode(nil, archivetest.Sample(), archive.Env{WriteFile: func(name string, data []byte) error {
		files[name] = data
		f.Add(name, data)
		return nil
	}})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, changed string, data []byte) {
		archivetest.Survives(t, folder, text, archive.Env{ReadFile: func(name string) ([]byte, error) {
			if name == changed {
				return data, nil
			}
			return files[name], nil
		}})
	})
}
