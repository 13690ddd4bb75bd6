//go:build !js

package main

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"github.com/cairn-ecs/cairn/store/postgres"
)

func init() {
	schemes["postgres"] = locatePostgres
	schemes["postgresql"] = locatePostgres
}

func isPostgres(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// locatePostgres reads postgres://USER:PASSWORD@HOST/DATABASE#SLOT.
func locatePostgres(_ context.Context, arg string) (place, error) {
	address, slot, _ := strings.Cut(arg, "#")
	name, err := url.PathUnescape(slot)
	// An @ after the # may mean that the # is in the password.
	if err != nil || name == "" || strings.Contains(slot, "@") {
		return place{}, errors.New("a save in PostgreSQL is written postgres://USER@HOST/DATABASE#SLOT, with any other # or @ percent-encoded")
	}
	db, err := postgres.Open(address)
	if err != nil {
		return place{}, err
	}
	scheme, rest, _ := strings.Cut(address, "://")
	rest, _, _ = strings.Cut(rest, "?")
	shown := scheme + "://" + rest[strings.LastIndexByte(rest, '@')+1:] + "#" + slot
	if strings.Contains(address[len(scheme)+len("://")+len(rest):], "@") {
		shown = scheme + "://...#" + slot // the ? may be in the password
	}
	return place{store: db, name: name, shown: shown, close: func() { _ = db.Close() }}, nil
}
