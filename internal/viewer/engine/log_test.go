package engine

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/internal/slot"
	"github.com/cairn-ecs/cairn/internal/test/viewerworld"
	"github.com/cairn-ecs/cairn/internal/viewer/message"
	"github.com/cairn-ecs/cairn/store"
)

func openSlot(t *testing.T, s store.Store) (*client, []message.Commit) {
	c := serving(t, s)
	c.save = ask[message.Save](c, message.Request{Op: "open", Source: served})
	return c, ask[message.Commits](c, message.Request{Op: "commits", Limit: maxPage}).Commits
}

func TestGapsAndBranchesAreMarkedWhereTheyAre(t *testing.T) {
	c, commits := openSlot(t, viewerworld.BrokenLog(t))
	var marks []string
	for _, m := range c.save.Marks {
		marks = append(marks, fmt.Sprint(m.Kind, " ", commits[m.From].Tick, ">", commits[m.To].Tick))
	}
	if got, want := strings.Join(marks, ", "), "gap 3>6, rewind 10>8, rewind 9>10, generation 10>0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASearchSaysWhatItsResultFollowsAndWhatItPassedOver(t *testing.T) {
	c, _ := openSlot(t, viewerworld.BrokenLog(t))
	for query, want := range map[string]string{
		"Treasury.Gold > 0":     `tick 1 of generation 3, "start" after , 0 gaps`,
		"Treasury.Gold == 3":    `tick 3 of generation 3, "" after 2, 0 gaps`,
		"Treasury.Gold >= 5":    `tick 6 of generation 3, "gap" after 3, 0 gaps`,
		"Treasury.Gold == 8":    `tick 8 of generation 3, "" after 7, 1 gaps`,
		"Treasury.Gold == 101":  `tick 9 of generation 2, "" after 8, 1 gaps`,
		"Treasury.Gold == 1000": `tick 0 of generation 0, "generation" after 10, 1 gaps`,
		"Treasury.Gold == 4":    "none, 1 gaps",
	} {
		match := ask[message.Match](c, message.Request{Op: "first", Query: query})
		got := "none"
		if at := match.Commit; at != nil {
			got = fmt.Sprintf("tick %s of generation %d, %q after %s", at.Tick, at.Generation, at.Link, at.After)
		}
		got += fmt.Sprintf(", %d gaps", match.Gaps)
		if got != want || match.Coarse != "" {
			t.Errorf("%s: got %s and coarse to %q, want %s", query, got, match.Coarse, want)
		}
	}
}

func TestATickInTheAddressIsTheOneThatLedToThePresent(t *testing.T) {
	c, _ := openSlot(t, viewerworld.BranchedLog(t))
	gold := ask[message.Literal](c, message.Request{Op: "literal", Entity: "none", Path: "Treasury.Gold", Moment: message.Moment{At: "2"}})
	if gold.Text != "2" {
		t.Errorf("tick 2 has %s gold, which is that of the abandoned play", gold.Text)
	}
}

func TestCoarseHistoryIsMarkedJustWhereTicksAreLeftOut(t *testing.T) {
	c, commits := openSlot(t, viewerworld.CoarseLog(t))
	marked := make([]bool, len(commits))
	for _, m := range c.save.Marks {
		for i := m.From + 1; i <= m.To; i++ {
			marked[i] = m.Kind == "coarse"
		}
	}
	var thinned []message.Commit
	for i, commit := range commits[1:] {
		previous, _ := strconv.Atoi(commits[i].Tick)
		skips := commit.Tick != strconv.Itoa(previous+1)
		if marked[i+1] != skips {
			t.Errorf("from tick %d to %s, marked is %v", previous, commit.Tick, marked[i+1])
		}
		if skips {
			thinned = append(thinned, commit)
		}
	}
	if len(thinned) < 2 {
		t.Fatalf("%d coarse commits", len(thinned))
	}

	last, before := thinned[len(thinned)-1], thinned[len(thinned)-2]
	inside := ask[message.Match](c, message.Request{Op: "first", Query: "Treasury.Gold > " + last.After})
	if inside.Commit == nil || *inside.Commit != last || inside.Coarse != before.Tick {
		t.Errorf("a match in a coarse stretch is %+v at %+v", inside, inside.Commit)
	}
	after, _ := strconv.Atoi(last.After)
	missed := ask[message.Match](c, message.Request{Op: "first", Query: fmt.Sprint("Treasury.Gold == ", after+1)})
	if missed.Commit != nil || missed.Coarse != last.Tick {
		t.Errorf("a condition that held only at a tick that was left out gives %+v", missed)
	}
}

func TestASearchDoesNotVouchForCommitsThatWereDroppedMeanwhile(t *testing.T) {
	saves := viewerworld.BrokenLog(t)
	c, _ := openSlot(t, saves)
	chunks, err := saves.List(t.Context(), viewerworld.Slot+".wal.")
	if err != nil {
		t.Fatal(err)
	}
	for _, info := range chunks {
		if blob, _ := slot.ParseBlob(info.Name); blob.Seq == 2 { // of tick 3
			if err := saves.Delete(t.Context(), info.Name); err != nil {
				t.Fatal(err)
			}
		}
	}
	at := ask[message.Match](c, message.Request{Op: "first", Query: "Treasury.Gold >= 3"}).Commit
	if at == nil || at.Tick != "6" || at.After != "2" {
		t.Errorf("got %+v, want tick 6 after tick 2", at)
	}
}
