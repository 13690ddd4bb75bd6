//go:build dataframes

package parquetcodec_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/test/archivetest"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/manifest"
)

// These tests run the real pandas and DuckDB. "make test-dataframes" installs them.

const unitSchemas = `cairn = 1
[schemas]
Heat.type = "float32"
Pos.type = "{X float64, Y float64}"
Unit.type = "{HP int32, Path []float64, Foe entity}"
Name.type = "string"
Boss.type = "{}"
`

const unitRows = `id,Heat,Pos.X,Pos.Y,Unit.HP,Unit.Path,Unit.Foe,Name,Boss
1,NaN,NaN,NaN,3,"[1, ""NaN""]",2,NA,true
2,0.5,NaN,-2,-4,null,none,Bo,true
`

func units(t *testing.T, rows string) *archive.Archive {
	t.Helper()
	a, err := manifest.TOML.Decode([]byte(unitSchemas+"[[tables]]\ndata = '''\n"+rows+"'''"), archive.Env{})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// edited writes the units as a folder, runs Python on the one table, whose path is in the variable table, and reads the folder again.
func edited(t *testing.T, codec archive.Codec, script string) (*archive.Archive, error) {
	t.Helper()
	var table string
	text, err := codec.Encode(nil, units(t, unitRows), archive.Env{WriteFile: func(name string, data []byte) error {
		table = filepath.Join(t.TempDir(), filepath.Base(name))
		return os.WriteFile(table, data, 0o600)
	}})
	if err != nil {
		t.Fatal(err)
	}
	python := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("PYTHON"), "python3"), "-c", "import sys; table = sys.argv[1]\n"+script, table)
	if out, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return codec.Decode(text, archive.Env{ReadFile: func(string) ([]byte, error) { return os.ReadFile(table) }})
}

func inPandas(edit string) string {
	return "import pandas as pd\ndf = pd.read_parquet(table)\n" + edit + "\ndf.to_parquet(table)"
}

func inDuckDB(columns string) string {
	return `import duckdb, os
duckdb.execute(f"""COPY (SELECT * REPLACE (` + columns + `) FROM '{table}') TO '{table}.new' (FORMAT parquet)""")
os.replace(table + '.new', table)`
}

func TestTablesComeBackFromPandasAndDuckDB(t *testing.T) {
	for _, c := range []struct {
		name   string
		codec  archive.Codec
		script string
		edits  []string // of unitRows: what was, and what is
	}{
		{"pandas, unchanged", folder, inPandas(""), nil},
		{
			"pandas, with components removed and an index", folder,
			inPandas(`df["Heat"] = df["Heat"].astype("Float32"); df["Name"] = float("nan"); df.index = [7, 3]`),
			[]string{"1,NaN", "1,", ",NA,", ",,", ",Bo,", ",,"},
		},
		{
			"pandas, as CSV", manifest.TOML,
			"import pandas as pd\npd.read_csv(table, dtype=str, keep_default_na=False).to_csv(table, index=False)", nil,
		},
		{
			"DuckDB's decimals", folder,
			inDuckDB(`1.1 AS "Pos.X", -0.1::DECIMAL(38, 30) AS "Pos.Y", round("Unit.HP" * 1.5) AS "Unit.HP"`),
			[]string{"NaN,NaN,3", "1.1,-0.1,5", "NaN,-2,-4", "1.1,-0.1,-6"},
		},
		{
			"DuckDB's nulls", folder,
			inDuckDB(`NULL AS "Name", NULL AS "Boss", NULL AS "Unit.Path", NULL AS "Heat"`),
			[]string{",NA,true", ",,", ",Bo,true", ",,", `"[1, ""NaN""]"`, "null", "1,NaN", "1,", "2,0.5", "2,"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := edited(t, c.codec, c.script)
			if err != nil {
				t.Fatal(err)
			}
			want := units(t, strings.NewReplacer(c.edits...).Replace(unitRows))
			got.Envelope = want.Envelope
			archivetest.Equal(t, got, want)
		})
	}
}

func TestWhatDuckDBWritesMustStillFit(t *testing.T) {
	for columns, want := range map[string]string{
		`"Unit.HP" * 1.5 AS "Unit.HP"`:   "row 1: Unit.HP: 4.5 is not a whole number",
		`7 AS "Name"`:                    "Name: its type is int32 in the file, and string in the schema",
		`DATE '2030-01-01' AS "Unit.HP"`: "which is not supported",
	} {
		if _, err := edited(t, folder, inDuckDB(columns)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", columns, err, want)
		}
	}
}
