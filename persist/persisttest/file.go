package persisttest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cairn-ecs/cairn/persist/archive"
	"github.com/cairn-ecs/cairn/persist/internal/evolve"
)

const preamble = `# The schemas of this game's saves, written by persisttest.CheckSchemas: role, name, version, hash, type.
# Delete a release only if no save of it has to load.
`

// A release is the schemas that one build of the game saves.
type release struct {
	version int
	schemas []*archive.Schema
	line    int
}

func (r release) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "release %d\n", r.version)
	for _, s := range r.schemas {
		fmt.Fprintf(&text, "%s %q %d %#016x %s\n", s.Role, s.Name, s.Version, evolve.Hash(s), s.Type)
	}
	return text.String()
}

func parse(text string) (releases []release, err error) {
	for i, line := range strings.Split(text, "\n") {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		role, isRole := archive.ParseRole(word)
		switch {
		case word == "" || word[0] == '#':
		case word == "release":
			r := release{line: i + 1}
			r.version, err = strconv.Atoi(rest)
			releases = append(releases, r)
		case isRole && releases != nil:
			err = releases[len(releases)-1].add(role, rest)
		default:
			err = fmt.Errorf("%q is neither a release nor a role within one", word)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w; restore the file from version control", i+1, err)
		}
	}
	return releases, nil
}

func (r *release) add(role archive.Role, text string) error {
	quoted, err := strconv.QuotedPrefix(text)
	parts := strings.SplitN(text[len(quoted):], " ", 4)
	if err != nil || len(parts) < 4 {
		return errors.New("a role must be followed by a quoted name, a version, a hash and a type")
	}
	name, _ := strconv.Unquote(quoted)
	version, err := strconv.Atoi(parts[1])
	if err != nil {
		return err
	}
	s, err := archive.NewSchema(name, role, version, parts[3])
	if err != nil {
		return err
	}
	if hash, _ := strconv.ParseUint(parts[2], 0, 64); hash != evolve.Hash(s) {
		return fmt.Errorf("the type of %s has been edited, and no longer has its hash", name)
	}
	r.schemas = append(r.schemas, s)
	return nil
}
