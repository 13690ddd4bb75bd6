package suggest_test

import (
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/data/suggest"
)

func TestTheLikelyNameIsFound(t *testing.T) {
	candidates := []string{"id", "HP", "MaxHP", "a.Health", "b.Health", "game.Position", strings.Repeat("long", 50)}
	for name, want := range map[string]string{
		"hp": "HP", "PH": "HP", "max_hp": "MaxHP", "b.Helth": "b.Health", "positin": "game.Position", "main.Position": "game.Position",
		strings.Repeat("long", 5000): strings.Repeat("long", 50),
	} {
		if got := suggest.Name(name, candidates); got != want {
			t.Errorf("%.20s: got %s, want %s", name, got, want)
		}
	}
	if got := suggest.Hint("x", nil); got != "" {
		t.Errorf("with no candidates: got %q", got)
	}
}
