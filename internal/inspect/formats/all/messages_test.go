package all_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/inspect/formats/all"
	"github.com/cairn-ecs/cairn/persist/archive"
)

func TestAFileThatIsNotReadIsToldWhy(t *testing.T) {
	const mod = "cairn = 1\nschemas.Name.type = 'string'\n[[tables]]\ndata = '''\nid,Name\n1,Ada\n'''\n"
	formats := all.Formats()
	for _, c := range []struct {
		text string
		kind error
		want string
	}{
		{"```toml\n" + mod + "```\n", archive.ErrCorrupt, "inside a Markdown fence"},
		{"```json\n{\"cairn\": 1, \"entities\": []}\n```\n", archive.ErrCorrupt, "inside a Markdown fence"},
		{"> My mod\n" + mod, archive.ErrCorrupt, "a manifest with other text before it"},
		{strings.Replace(mod, "Name\n1,Ada", "Name,Notes\n1,Ada,slow", 1), archive.ErrCorrupt, `if it holds notes, name it "#Notes"`},
		{`{"Resources": {"Bucket": {}}, "Outputs": {}}`, errors.ErrUnsupported, "JSON of a kind that none of the given codecs reads"},
		{`{"entities": [{"name": "a"}]}`, errors.ErrUnsupported, "JSON of a kind that none of the given codecs reads"},
		{"id,Name\n1,Ada\n", errors.ErrUnsupported, "one CSV table"},
	} {
		_, err := formats.Decode([]byte(c.text), archive.Env{})
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}
