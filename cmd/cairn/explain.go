//go:build !js

package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cairn-ecs/cairn/internal/inspect"
)

// advise turns the remedies that errors offer to a game into those of this program.
var advise = strings.NewReplacer(
	"pass that store to persist.WithLog", "give that store's folder with --log",
	"the store given to persist.WithLog", "the store given with --log",
	"restore it, or remove the slot with persist.Delete", "restore it, or try 'cairn repair'",
	"Limits.Bytes", "--max-bytes",
	"Limits.Entities", "--max-entities",
	"Limits.Depth", "--max-depth",
	"Limits.Name", "--max-name",
).Replace

// An explained is an error about a save, on one line that is safe to show.
type explained struct {
	text  string
	cause error
}

func (e *explained) Error() string { return e.text }
func (e *explained) Unwrap() error { return e.cause }

// explain puts the name of the place before an error, if there is one.
func (p place) explain(err error) error {
	if err == nil {
		return nil
	}
	return &explained{plain(p.shown + ": " + advise(err.Error())), err}
}

// pointAt adds the text of a query or path to an error in it, with the place marked.
func pointAt(text string, err error) error {
	e, ok := errors.AsType[*inspect.SyntaxError](err)
	if !ok {
		return err
	}
	indent := displayWidth(plain(text[:e.Start]))
	marks := displayWidth(plain(text[e.Start:e.End]))
	return fmt.Errorf("%s\n  %s\n  %*s%s", plain(e.Message), plain(text), indent, "", strings.Repeat("^", max(marks, 1)))
}
