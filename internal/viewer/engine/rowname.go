package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
	"github.com/cairn-ecs/cairn/persist/archive"
)

const (
	prefabPrefix  = "prefab "
	commandPrefix = "command "
)

// rowName returns what the pages call the owner of a row. A prefab goes by its key, since its number is another as
// soon as other prefabs come into use.
func (v *view) rowName(role archive.Role, id archive.ID) string {
	switch role {
	case archive.PrefabState:
		return prefabPrefix + strconv.Quote(v.Archive.Prefabs[id-1])
	case archive.Command:
		return commandPrefix + strconv.FormatUint(uint64(id), 10)
	default:
		return id.String()
	}
}

// rowID is the reverse of [view.rowName], in a world of any moment.
func rowID(w *inspect.World, name string) (archive.ID, error) {
	if quoted, ok := strings.CutPrefix(name, prefabPrefix); ok {
		key, err := strconv.Unquote(quoted)
		i := slices.Index(w.Archive.Prefabs, key)
		if err != nil || i < 0 {
			return 0, fmt.Errorf("there is no %s at this moment", name)
		}
		return archive.ID(i + 1), nil
	}
	if digits, ok := strings.CutPrefix(name, commandPrefix); ok {
		position, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return 0, fmt.Errorf("there is no %s", name)
		}
		return archive.ID(position), nil
	}
	return archive.ParseID(name)
}
