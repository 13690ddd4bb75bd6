package inspect

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/persist/archive"
)

// Saves returns the names among loose files that may be saves, the likeliest first. A chunk or an earlier
// checkpoint counts for its slot, unless one earlier checkpoint is all that there is of it. The tables of
// a manifest are not saves.
func Saves(files []File) []string {
	const hasLog = 100 // above every likelihood
	scores := map[string]int{}
	owner := owners(files)
	manifests := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !mayBeManifest(f) })
	for _, f := range files {
		b, ofSlot := slot.ParseBlob(f.Name)
		switch {
		case ofSlot && (b.Chunk || len(files) > 1):
			scores[owner(b)] = hasLog
		case len(files) > 1 && (strings.HasPrefix(path.Base(f.Name), ".") || isTable(f, manifests)):
		default:
			scores[f.Name] = max(scores[f.Name], likelihood(f.Name))
		}
	}
	return slices.SortedFunc(maps.Keys(scores), func(a, b string) int {
		return cmp.Or(scores[b]-scores[a], strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
}

// ending returns the last part of a file's name, in lower case and without that of its compression.
func ending(name string) string {
	name = strings.ToLower(name)
	name = strings.TrimSuffix(name, ".gz")
	name = strings.TrimSuffix(name, ".zst")
	return path.Ext(name)
}

func mayBeManifest(f File) bool { return ending(f.Name) == ".toml" || ending(f.Name) == ".json" }

// isTable reports whether a file is a table that one of the manifests names. CSV and Parquet are never
// saves by themselves, so beside a manifest they count as tables whether it names them or not.
func isTable(f File, manifests []File) bool {
	switch ending(f.Name) {
	case ".csv", ".parquet":
		return len(manifests) > 0
	case ".msgpack":
		name := []byte(path.Base(f.Name) + `"`)
		return slices.ContainsFunc(manifests, func(m File) bool { return bytes.Contains(m.Data, name) })
	}
	return false
}

// likelihood ranks a manifest above the formats in which its tables may be.
func likelihood(name string) int {
	endings := []string{".csv", ".parquet", "", ".msgpack", ".json", ".zip", ".toml", ".cairn"}
	if i := slices.Index(endings, ending(name)); i >= 0 {
		return i
	}
	return slices.Index(endings, "")
}

// Offered reports whether a name from [Saves] is worth offering to a person who has chosen a whole folder:
// whether it is a slot, has a save's ending, or starts as a save does.
func Offered(name string, files []File) bool {
	if likelihood(name) > likelihood("") {
		return true
	}
	i := slices.IndexFunc(files, func(f File) bool { return f.Name == name })
	return i < 0 || archive.Binary.Detect(files[i].Data) || slot.IsExport(files[i].Data)
}
