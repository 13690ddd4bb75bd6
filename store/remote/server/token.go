package server

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/access"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

// Token returns a JWT that lets its bearer read and write the saves of one player of one game, and
// nothing else, for as long as lifetime. Game and player are any strings of 1 to 80 bytes.
func Token(secret []byte, game, player string, lifetime time.Duration) (string, error) {
	token, err := access.SignToken(secret, game, player, lifetime)
	if err != nil {
		return "", fmt.Errorf("server: token: %w", err)
	}
	return token, nil
}

// authorize returns the folder that a request's token confines it to.
func (h *handler) authorize(r *http.Request) (folder string, err error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return "", refuse(http.StatusUnauthorized, api.Unauthorized, "the request has no token; send the header Authorization: Bearer TOKEN")
	}
	game, player, err := access.CheckToken(h.Secret, token)
	if err != nil {
		return "", refuse(http.StatusUnauthorized, api.Unauthorized, "%v", err)
	}
	return Folder(game, player), nil
}

// Folder returns the prefix of a player's blobs in the server's store, such as "colony/ada/". Bytes other
// than lower-case letters, digits and hyphens are written as _ and two hex digits, so two players never
// share a folder, even on a file system that ignores case.
func Folder(game, player string) string { return escape(game) + "/" + escape(player) + "/" }

func escape(id string) string {
	var out []byte
	for _, c := range []byte(id) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "_%02x", c)
		}
	}
	if len(out) > 0 && store.CheckName(string(out)) != nil { // a device on Windows, such as "nul"
		return fmt.Sprintf("_%02x%s", out[0], out[1:])
	}
	return string(out)
}
