package parquetcodec

import (
	"strings"

	"github.com/cairn-ecs/cairn/internal/data/wire"
	"github.com/cairn-ecs/cairn/internal/encoding/jsontext"
	"github.com/cairn-ecs/cairn/internal/encoding/token"
	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/codec/internal/parquet"
)

// isPandasIndex reports whether a column is one in which pandas keeps the row numbers of a frame that was filtered.
func isPandasIndex(name string) bool {
	return strings.HasPrefix(name, "__index_level_") && strings.HasSuffix(name, "__")
}

// columnsWithNaN returns the names of the columns in which a null stands for NaN. pandas has no other
// way to write a NaN from a column of numpy's floats, or from inside a list or a struct. Its nullable
// types, such as Float64, have a null of their own.
func columnsWithNaN(file *parquet.File) map[string]bool {
	r := jsontext.NewReader([]byte(file.Metadata["pandas"]), archive.Env{})
	present := map[string]bool{}
	for _, n := range file.Columns {
		present[n.Name] = true
	}
	found := map[string]bool{}
	// A file from another program has no such metadata. The reader then fails, and every loop ends.
	token.Open(r, token.Object)
	for r.More() {
		if string(r.Key()) != "columns" {
			token.Skip(r)
			continue
		}
		for range token.Elements(r) {
			name, numpyType := readPandasColumn(r)
			if present[name] && (numpyType == "float32" || numpyType == "float64" || numpyType == "object") {
				found[name] = true
			}
		}
	}
	return found
}

func readPandasColumn(r token.Reader) (name, numpyType string) {
	token.Open(r, token.Object)
	for r.More() {
		key := string(r.Key())
		switch isText := r.Peek() == token.String; {
		case isText && key == "field_name":
			name = token.ReadText(r)
		case isText && key == "numpy_type":
			numpyType = token.ReadText(r)
		default:
			token.Skip(r)
		}
	}
	return name, numpyType
}

// appendNaN appends the NaN that math.NaN returns.
func appendNaN(dst []byte, t *archive.Type) []byte {
	if t.Kind == archive.Float32 {
		return wire.AppendUint(dst, token.NaN32, 4)
	}
	return wire.AppendUint(dst, token.NaN64, 8)
}
