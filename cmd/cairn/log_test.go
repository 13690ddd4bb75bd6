//go:build !js

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cairn-ecs/cairn/internal/test/frozen"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store/mem"
)

// leaveLongShop writes shop.cairn, in which a shop traded for 1,000 ticks of a second, and went back to tick 995.
func leaveLongShop(t *testing.T) {
	t.Chdir(t.TempDir())
	synctest.Test(t, func(t *testing.T) {
		s, saves := newShop(), mem.New()
		s.slot = orPanic(persist.Open(t.Context(), s.world, saves, "shop", persist.HistoryBytes(6000)))
		defer func() { _ = s.slot.Close(context.Background()) }()
		for range 1000 {
			s.till.Get().Gold++
			time.Sleep(time.Second)
			s.tick(t)
		}
		orPanic(persist.Load(t.Context(), s.world, saves, "shop", persist.AtTick(995)))
		orPanic(s, s.slot.Flush(t.Context()))
		synctest.Wait()
		for _, info := range orPanic(saves.List(t.Context(), "")) {
			data, _, _ := saves.Get(t.Context(), info.Name)
			putFile(t, strings.Replace(info.Name, "shop", "shop.cairn", 1), data)
		}
	})
}

func TestLogAndInfoShowTheReachAndWhereHistoryIsCoarse(t *testing.T) {
	leaveLongShop(t)
	list := cairn(t, "log", "shop.cairn")
	list.says(t, "reaches back 16m39s of play, to tick 1, in ")
	list.says(t, "is coarse before tick ")
	if lines := strings.Split(strings.TrimSpace(list.stdout), "\n"); !strings.Contains(lines[2], "[coarse]") || !strings.HasSuffix(lines[len(lines)-1], "[went back]") {
		t.Error(list.stdout)
	}
	if info := cairn(t, "info", "shop.cairn"); !strings.Contains(info.stdout, "16m39s of play, to tick 1") || !strings.Contains(info.stdout, "is coarse before") {
		t.Error(info.stdout)
	}
	var info struct{ History reachObject }
	orPanic(0, json.Unmarshal([]byte(cairn(t, "info", "--json", "shop.cairn").stdout), &info))
	if h := info.History; h.Played != 999 || h.OldestTick != 1 || h.CoarseBefore < 900 || h.WidestGap < 10 {
		t.Errorf("%+v", h)
	}
}

func TestFirstMatchIsPlacedBetweenTwoMoments(t *testing.T) {
	leaveLongShop(t)
	var match struct {
		Tick, After int
		Follows     string
	}
	orPanic(0, json.Unmarshal([]byte(cairn(t, "log", "shop.cairn", "--json", "--first", "Till.Gold >= 333").stdout), &match))
	if match.After >= 333 || match.Tick < 333 || match.Follows != "coarse" {
		t.Errorf("%+v", match)
	}
	cairn(t, "log", "shop.cairn", "--first", "Till.Gold >= 333").
		says(t, fmt.Sprintf("it began after tick %d, and by tick %d; the commits between were compacted away", match.After, match.Tick))
}

func TestLogOfFormat1HasOnlyTheKeysOfRelease1(t *testing.T) {
	t.Chdir(t.TempDir())
	orPanic(0, os.CopyFS(".", frozen.Format1()))
	out := cairn(t, "log", "--json", "slot/world")
	if out.code != 0 || out.stderr != "" || !strings.Contains(out.stdout, `"generation":0}`) || strings.Contains(out.stdout, "played") || strings.Contains(out.stdout, "follows") {
		t.Errorf("%+v", out)
	}
}
