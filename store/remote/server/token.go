package server

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

const (
	// audience keeps a token that the same secret signed for another purpose from being accepted.
	audience  = "cairn"
	minSecret = 32
	maxID     = 80 // escaped, it still fits one part of a name
)

type claims struct {
	Game string `json:"game"`
	jwt.RegisteredClaims
}

func checkSecret(secret []byte) error {
	if len(secret) < minSecret {
		return fmt.Errorf("the secret must have at least %d bytes; make one with: openssl rand -hex 32", minSecret)
	}
	return nil
}

func checkID(what, id string) error {
	if id == "" || len(id) > maxID || strings.ContainsRune(id, '\uFFFD') {
		// JSON turns bad UTF-8 into U+FFFD, which would give two players one folder.
		return fmt.Errorf("the %s must be named by 1 to %d bytes of valid UTF-8", what, maxID)
	}
	return nil
}

// Token returns a JWT that lets its bearer read and write the saves of one player of one game, and
// nothing else, for as long as lifetime. Game and player are any strings of 1 to 80 bytes.
func Token(secret []byte, game, player string, lifetime time.Duration) (string, error) {
	err := cmp.Or(checkSecret(secret), checkID("game", game), checkID("player", player))
	if err == nil && lifetime <= 0 {
		err = errors.New("the lifetime must be positive")
	}
	if err != nil {
		return "", fmt.Errorf("server: token: %w", err)
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims{game, jwt.RegisteredClaims{
		Subject: player, Audience: jwt.ClaimStrings{audience}, ExpiresAt: jwt.NewNumericDate(time.Now().Add(lifetime)),
	}}).SignedString(secret)
}

// authorize returns the folder that a request's token confines it to.
func (h *handler) authorize(r *http.Request) (folder string, err error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	var c claims
	_, err = jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return h.Secret, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithExpirationRequired(), jwt.WithAudience(audience), jwt.WithStrictDecoding())
	var why string
	switch {
	case !strings.EqualFold(scheme, "Bearer") || token == "":
		why = "the request has no token; send the header Authorization: Bearer TOKEN"
	case errors.Is(err, jwt.ErrTokenExpired):
		why = "the token has expired; get a new one"
	case errors.Is(err, jwt.ErrTokenInvalidClaims), err == nil && cmp.Or(checkID("game", c.Game), checkID("player", c.Subject)) != nil:
		why = `the token's claims are not valid; it needs game, sub, exp, and aud "cairn"`
	case err != nil:
		why = "the token is malformed, or was not signed with this server's secret"
	default:
		return Folder(c.Game, c.Subject), nil
	}
	return "", refuse(http.StatusUnauthorized, api.Unauthorized, "%s", why)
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
