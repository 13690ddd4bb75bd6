// Package access decides who may call a server: by the token that a player brings, and by the origin of
// the player's page. Its errors are ASCII and quote nothing of a request, so they can be sent back.
package access

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	// audience keeps a token that the same secret signed for another purpose from being accepted.
	audience = "cairn"
	// minSecret is the size of the signature's hash, in bytes.
	minSecret = 32
	// maxID is the longest name of a game or a player that, escaped, still fits one part of a blob's name.
	maxID = 80
	// clockLeeway is how far the clock of whoever signs tokens may be ahead of the server's. Expiry has no
	// leeway: a token that expires a little early is renewed, but one that is not valid yet has no remedy.
	clockLeeway = time.Minute
)

// CheckSecret refuses a secret that is too short to sign with.
func CheckSecret(secret []byte) error {
	if len(secret) < minSecret {
		return fmt.Errorf("the secret must have at least %d bytes; make one with: openssl rand -hex 32", minSecret)
	}
	return nil
}

func checkID(what, id string) error {
	// JSON turns bad UTF-8 into U+FFFD, which would give two players one name.
	if id == "" || len(id) > maxID || strings.ContainsRune(id, '\uFFFD') {
		return fmt.Errorf("the %s must be named by 1 to %d bytes of valid UTF-8", what, maxID)
	}
	return nil
}

// SignToken returns a JWT for one player of one game.
func SignToken(secret []byte, game, player string, lifetime time.Duration) (string, error) {
	if err := cmp.Or(CheckSecret(secret), checkID("game", game), checkID("player", player)); err != nil {
		return "", err
	}
	if lifetime <= 0 {
		return "", errors.New("the lifetime must be positive")
	}
	token := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"game": game,
		"sub":  player,
		"aud":  []string{audience},
		"exp":  time.Now().Add(lifetime).Unix(),
	})
	return token.SignedString(secret)
}

// claims keeps each value as JSON, so that a value of the wrong type can be named once the signature is checked.
type claims struct {
	Game      json.RawMessage `json:"game"`
	Subject   json.RawMessage `json:"sub"`
	Audience  json.RawMessage `json:"aud"`
	Expires   json.RawMessage `json:"exp"`
	NotBefore json.RawMessage `json:"nbf"`

	jwt.MapClaims `json:"-"` // This supplies the methods that the parser asks for, and never calls.
}

var parser = jwt.NewParser(
	jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}),
	jwt.WithStrictDecoding(),
	jwt.WithoutClaimsValidation(),
)

// CheckToken returns the game and the player that a token was signed for, or says why it is refused.
func CheckToken(secret []byte, token string) (game, player string, err error) {
	if err := CheckSecret(secret); err != nil {
		return "", "", err
	}
	var c claims
	parsed, err := parser.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return secret, nil })
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return "", "", errors.New("the token is malformed; it must be a JWT, with three parts in base64url")
	case err != nil && (parsed == nil || parsed.Method != jwt.SigningMethodHS256):
		return "", "", errors.New("the token was not signed with HS256, the only algorithm that this server takes")
	case err != nil:
		return "", "", errors.New("the token was not signed with this server's secret")
	}
	if err := c.checkTimes(time.Now()); err != nil {
		return "", "", err
	}
	var audiences jwt.ClaimStrings
	if json.Unmarshal(c.Audience, &audiences) != nil || !slices.Contains(audiences, audience) {
		return "", "", invalid("aud must be %q", audience)
	}
	game, err = readID("game", "game", c.Game)
	if err != nil {
		return "", "", err
	}
	player, err = readID("sub", "player", c.Subject)
	if err != nil {
		return "", "", err
	}
	return game, player, nil
}

func (c *claims) checkTimes(now time.Time) error {
	expires, err := readTime("exp", c.Expires)
	if err != nil {
		return err
	}
	if expires == nil {
		return invalid("exp is missing")
	}
	if !now.Before(expires.Time) {
		return errors.New("the token has expired; get a new one")
	}
	start, err := readTime("nbf", c.NotBefore)
	if err != nil {
		return err
	}
	if start != nil && start.Sub(now) > clockLeeway {
		return invalid("the token is not valid yet, since nbf is %v ahead of the server's clock", start.Sub(now).Round(time.Second))
	}
	return nil
}

// readTime returns nil for a claim that is absent.
func readTime(claim string, value json.RawMessage) (*jwt.NumericDate, error) {
	var date *jwt.NumericDate
	if value != nil && json.Unmarshal(value, &date) != nil {
		return nil, invalid("%s must be a number of seconds since 1970", claim)
	}
	return date, nil
}

func readID(claim, what string, value json.RawMessage) (string, error) {
	if value == nil {
		return "", invalid("%s, which names the %s, is missing", claim, what)
	}
	var id string
	if json.Unmarshal(value, &id) != nil {
		return "", invalid(`%s must be a string; write a number in quotes, as in "17"`, claim)
	}
	if err := checkID(what, id); err != nil {
		return "", invalid("in %s, %v", claim, err)
	}
	return id, nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("the token's claims are not valid: "+format, args...)
}
