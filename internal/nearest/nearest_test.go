package nearest_test

import (
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/nearest"
)

func TestTheLikelyNameIsFound(t *testing.T) {
	candidates := []string{"id", "HP", "MaxHP", "a.Health", "b.Health", "game.Position", strings.Repeat("long", 50)}
	for name, want := range map[string]string{
		"hp": "HP", "PH": "HP", "max_hp": "MaxHP", "b.Helth": "b.Health", "positin": "game.Position", "main.Position": "game.Position",
		strings.Repeat("long", 5000): strings.Repeat("long", 50),
	} {
		if got := nearest.Name(name, candidates); got != want {
			t.Errorf("%.20s: got %s, want %s", name, got, want)
		}
	}
	if got := nearest.Hint("x", nil); got != "" {
		t.Errorf("with no candidates: got %q", got)
	}
}
