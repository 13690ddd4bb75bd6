// Package turns runs the turn-based examples in a terminal, and keeps them saved.
package turns

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/persist/codec/jsoncodec"
	"github.com/cairn-ecs/cairn/store"
)

// A Game is played by typing lines.
type Game struct {
	Name  string
	World *ecs.World
	Show  func(io.Writer)   // subscribes the observers that print
	Start func()            // sets up a new game
	Obey  func(line string) // sends the command that a line asks for
}

// Play resumes the game from its JSON save, or starts it, and runs a tick for each line until "quit" or the
// end of the input. A move is durable before the next prompt.
func (g Game) Play(ctx context.Context, s store.Store, in io.Reader, out io.Writer) (err error) {
	g.Show(out) // before Open, so that a resumed game is shown by its reset
	slot, err := persist.Open(ctx, g.World, s, g.Name+".json", persist.Game(g.Name, 1), persist.WithCodec(jsoncodec.Codec))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, slot.Close(ctx)) }()
	if slot.Fresh() {
		g.Start()
		g.World.Update(0)
	}
	lines := bufio.NewScanner(in)
	for {
		if err := slot.Flush(ctx); err != nil {
			return err
		}
		fmt.Fprint(out, "> ")
		if !lines.Scan() {
			return lines.Err()
		}
		line := strings.ToLower(strings.TrimSpace(lines.Text()))
		if line == "quit" {
			return nil
		}
		g.Obey(line)
		g.World.Update(0)
	}
}
