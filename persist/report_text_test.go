package persist_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
)

func TestAReportPrintsOnlyWhatHappened(t *testing.T) {
	w := ecs.NewWorld()
	a, b := w.Spawn(), w.Spawn()
	cause := errors.New("cut short")
	for want, report := range map[string]persist.Report{
		"nothing to report": {},
		"edited by hand; dangling: Boss to 2; cut: cairn.Parent of entity 1 to none": {
			Recovery: persist.Recovery{Edited: true},
			Dangling: []persist.Reference{{Type: "Boss", Target: b}}, Cut: []persist.Reference{{Type: "cairn.Parent", Holder: a}},
		},
		"replaced a save that did not load (cut short)":         {Recovery: persist.Recovery{Replaced: cause}},
		"salvaged at tick 25, with 10 or more lost (cut short)": {Recovery: persist.Recovery{Salvaged: &persist.Loss{Cause: cause, Tick: 25, Ticks: 10}}},
		"renamed: Purse.Coins from Gold; migrated: the world from version 1 to 3, Hero from version 0 to 1": {
			Renamed:  []persist.Rename{{Path: "Purse.Coins", Was: "Gold"}},
			Migrated: []persist.Migration{{From: 1, To: 3}, {Type: "Hero", To: 1}},
		},
		"defaulted: A; converted: B; dropped: C; missing prefabs: hut; entities merged: 1": {
			Defaulted: []string{"A"}, Converted: []string{"B"}, Dropped: []string{"C"}, MissingPrefabs: []string{"hut"},
			Entities: map[ecs.Entity]ecs.Entity{a: b},
		},
		"kept as unknown: a, b, c, d, e, f, g, h and 2 more": {Unknown: strings.Split("abcdefghij", "")},
	} {
		if got := fmt.Sprint(report); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
