package cloud

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/persist"
	"github.com/cairn-ecs/cairn/store"
)

// listWait is how long a list of earlier games waits for the remote.
const listWait = 3 * time.Second

// An Earlier is a game that another has taken the place of: a new game, an import, a pull, a choice or going back.
type Earlier struct {
	// Summary has the Label, Tick and Time of its last moment. One that lost a choice is kept for good as a slot of its own, and
	// has that slot's Name and attachments too. Any other is in the history of the session's slot, and ages with that.
	persist.Summary
	Remote bool // it is kept in the remote store

	keeper store.Store // It holds the kept slot, and is nil for a game in the history.
	moment persist.Moment
}

// Earlier lists the games that [Session.Restore] can go back to, the last played first. With an error, the list holds those
// that could be found.
func (s *Session) Earlier(ctx context.Context) ([]Earlier, error) {
	all, localErr := s.kept(ctx, s.Local, false)
	var remoteErr error
	if s.remote != nil {
		limited, cancel := context.WithTimeout(ctx, listWait)
		defer cancel()
		var more []Earlier
		more, remoteErr = s.kept(limited, s.remote, true)
		all = append(all, more...)
	}
	replaced, historyErr := s.replaced(ctx)
	for _, game := range replaced {
		// A game that was kept may be in the history too. The kept one lasts longer.
		keepsIt := func(e Earlier) bool { return e.keeper != nil && e.Label == game.Label && e.Tick == game.Tick }
		if !slices.ContainsFunc(all, keepsIt) {
			all = append(all, game)
		}
	}
	slices.SortStableFunc(all, func(a, b Earlier) int { return b.Time.Compare(a.Time) })
	return all, cmp.Or(localErr, historyErr, ofRemote(remoteErr))
}

// kept lists the games in a store that lost a choice.
func (s *Session) kept(ctx context.Context, keeper store.Store, remote bool) ([]Earlier, error) {
	prefix := strings.TrimSuffix(s.Name, path.Ext(s.Name)) + keptMark
	summaries, err := persist.List(ctx, keeper, prefix, s.optionsFor(remote)...)
	var games []Earlier
	for _, summary := range summaries {
		games = append(games, Earlier{Summary: summary, Remote: remote, keeper: keeper})
	}
	return games, err
}

// replaced lists the last moment of each earlier generation of the slot.
func (s *Session) replaced(ctx context.Context) ([]Earlier, error) {
	if s.slot == nil {
		return nil, nil
	}
	_ = s.slot.Flush(ctx) // If this fails, the stored history is still there.
	moments, err := persist.History(ctx, s.Local, s.Name, s.Options...)
	var games []Earlier
	listed := map[int]bool{0: true} // Generation 0 is the game that is being played.
	for _, m := range slices.Backward(moments) {
		if !listed[m.Generation] {
			listed[m.Generation] = true
			games = append(games, Earlier{Summary: persist.Summary{Label: m.Label, Tick: m.Tick, Time: m.Time}, moment: m})
		}
	}
	return games, err
}

// Restore goes back to a game from [Session.Earlier]. The game that it replaces joins that list.
func (s *Session) Restore(ctx context.Context, game Earlier) error {
	if game.keeper != nil {
		data, err := persist.Export(ctx, game.keeper, game.Name, s.optionsFor(game.Remote)...)
		if game.Remote {
			err = ofRemote(err)
		}
		if err != nil {
			return err
		}
		return s.Import(ctx, data)
	}
	if s.slot == nil {
		return errors.New("cloud: restore: the slot whose history holds that game is not open")
	}
	defer s.Hurry()
	return s.slot.Rewind(ctx, game.moment)
}
