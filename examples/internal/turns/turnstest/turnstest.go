// Package turnstest checks what every turn-based example promises. Run its tests with -update to rewrite
// testdata/play.txt and testdata/golden.json.
package turnstest

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/examples/internal/turns"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/mem"
)

var (
	update   = flag.Bool("update", false, "rewrite the files in testdata")
	envelope = regexp.MustCompile(`(?m)^  "envelope": .*\n`) // it differs from save to save
)

// Run plays the script in games from newGame, which must all have the same luck.
func Run(t *testing.T, newGame func() turns.Game, script ...string) {
	whole, screen := newGame(), &strings.Builder{}
	var killed []store.Store // what a kill at each prompt would leave
	s := mem.New()
	keyboard := &typist{lines: script, screen: screen, prompted: func() { killed = append(killed, clone(t, s)) }}
	must(t, whole.Play(t.Context(), s, keyboard, screen))
	want := text(t, whole)

	t.Run("PlayThrough", func(t *testing.T) { golden(t, "testdata/play.txt", screen.String()+"\n") })
	t.Run("GoldenSave", func(t *testing.T) {
		g, s := newGame(), mem.New()
		_, err := s.Put(t.Context(), g.Name+".json", golden(t, "testdata/golden.json", want), store.Always())
		must(t, err)
		must(t, g.Play(t.Context(), s, strings.NewReader("quit\n"+script[0]), io.Discard))
		same(t, text(t, g), want)
	})
	t.Run("ResumesAfterAKillAtAnyMove", func(t *testing.T) {
		for i, s := range killed {
			g := newGame()
			must(t, g.Play(t.Context(), s, strings.NewReader(strings.Join(script[i:], "\n")), io.Discard))
			same(t, text(t, g), want)
		}
	})
	t.Run("ReplaysFromItsCommands", func(t *testing.T) {
		played, replayed, s := newGame(), newGame(), mem.New()
		played.Start()
		must(t, persist.Save(t.Context(), played.World, s, "start"))
		recording := ecs.NewRecording(played.World)
		recording.Start()
		played.World.Update(0)
		for _, line := range script {
			played.Obey(line)
			played.World.Update(0)
		}
		must(t, persist.Save(t.Context(), recording.World(), s, "moves"))
		recording = ecs.NewRecording(replayed.World)
		for name, w := range map[string]*ecs.World{"start": replayed.World, "moves": recording.World()} {
			_, err := persist.Load(t.Context(), w, s, name)
			must(t, err)
		}
		must(t, recording.Replay())
		same(t, text(t, replayed), want)
	})
}

// A typist answers each prompt with one line, and echoes it as a terminal would.
type typist struct {
	lines    []string
	screen   io.Writer
	prompted func()
}

func (r *typist) Read(p []byte) (int, error) {
	r.prompted()
	if len(r.lines) == 0 {
		return 0, io.EOF
	}
	line := r.lines[0]
	r.lines = r.lines[1:]
	fmt.Fprintln(r.screen, line)
	return copy(p, line+"\n"), nil
}

// clone starts again if a fold changes the store meanwhile.
func clone(t *testing.T, s store.Store) store.Store {
	twin := mem.New()
	blobs, err := s.List(t.Context(), "")
	must(t, err)
	for _, blob := range blobs {
		data, version, err := s.Get(t.Context(), blob.Name)
		if err != nil || version != blob.Version {
			return clone(t, s)
		}
		_, err = twin.Put(t.Context(), blob.Name, data, store.Always())
		must(t, err)
	}
	return twin
}

func text(t *testing.T, g turns.Game) string {
	s := mem.New()
	must(t, persist.Save(t.Context(), g.World, s, "save", persist.Game(g.Name, 1), persist.WithCodec(jsoncodec.Codec)))
	data, _, err := s.Get(t.Context(), "save")
	must(t, err)
	return envelope.ReplaceAllString(string(data), "")
}

func golden(t *testing.T, path, got string) []byte {
	t.Helper()
	if *update {
		must(t, os.WriteFile(path, []byte(got), 0o666))
	}
	want, err := os.ReadFile(path)
	must(t, err)
	same(t, got, string(want))
	return want
}

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
