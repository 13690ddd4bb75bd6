//go:build !js

package server_test

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func TestAServerNeedsASecret(t *testing.T) {
	for _, short := range [][]byte{nil, secret[:31]} {
		if _, err := server.New(mem.New(), server.Config{Secret: short}); err == nil {
			t.Errorf("a secret of %d bytes was accepted", len(short))
		}
	}
}

func TestOnlyGoodTokensAreAccepted(t *testing.T) {
	sign := func(method jwt.SigningMethod, key any, claim string, value any) string {
		claims := jwt.MapClaims{"game": "colony", "sub": "ada", "aud": "cairn", "exp": time.Now().Add(time.Hour).Unix(), claim: value}
		if value == nil {
			delete(claims, claim)
		}
		token, err := jwt.NewWithClaims(method, claims).SignedString(key)
		if err != nil {
			t.Fatal(err)
		}
		return token
	}
	with := func(claim string, value any) string { return sign(jwt.SigningMethodHS256, secret, claim, value) }
	c := serve(t, mem.New(), server.Config{})
	c.token = with("", nil) // as a backend in another language would make it
	c.want(204, "", "PUT /v1/blobs/a mine")
	ada, other := strings.Split(c.token, "."), strings.Split(with("sub", "eve"), ".")

	for token, why := range map[string]string{
		"": "has no token",
		with("exp", time.Now().Add(-time.Second).Unix()):   "has expired",
		with("nbf", time.Now().Add(time.Hour).Unix()):      "not valid yet",
		with("nbf", "soon"):                                "nbf must be a number",
		with("exp", nil):                                   "exp is missing",
		with("exp", "2031-01-01"):                          "exp must be a number",
		with("aud", nil):                                   `aud must be "cairn"`,
		with("aud", "shop"):                                `aud must be "cairn"`,
		with("aud", 7):                                     `aud must be "cairn"`,
		with("sub", nil):                                   "sub, which names the player, is missing",
		with("game", ""):                                   "in game, the game must be named by 1 to 80 bytes",
		with("game", true):                                 "game must be a string",
		with("sub", "\xff"):                                "valid UTF-8",
		with("sub", 7):                                     "sub must be a string",
		ada[0] + "." + ada[1]:                              "malformed",
		ada[0] + "." + ada[1] + "." + other[2]:             "not signed with this server's secret",
		ada[0] + "." + ada[1] + ".":                        "not signed with this server's secret",
		sign(jwt.SigningMethodHS256, secret[1:], "sub", 7): "not signed with this server's secret",
		sign(jwt.SigningMethodHS512, secret, "", nil):      "not signed with HS256",
		sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil): "not signed with HS256",
	} {
		bad := client{t, c.handler, token}
		for _, request := range []string{"GET /v1/blobs", "GET /v1/blobs/a", "PUT /v1/blobs/a theirs", "DELETE /v1/blobs/a"} {
			bad.want(401, why, request)
		}
		bad.want(401, "", "HEAD /v1/blobs/a")
	}
	for _, c.token = range []string{
		with("nbf", time.Now().Add(30*time.Second).Unix()),
		with("iat", time.Now().Add(30*time.Second).Unix()),
		with("aud", []string{"shop", "cairn"}),
		with("jti", 7),
	} {
		c.want(200, "mine", "GET /v1/blobs/a")
	}
}

func TestNoNamePrefixOrEncodingReachesAnotherPlayer(t *testing.T) {
	for _, saves := range []store.Store{mem.New(), file.New(t.TempDir())} {
		ada := serve(t, saves, server.Config{OnError: func(error) {}})
		ada.want(204, "", "PUT /v1/blobs/save ada's-own")
		paths := []string{"", "save", "a/save", "ada/save", "/save", "../ada/", "../ada/save", "../../colony/ada/save", "/colony/ada/save",
			`..\ada\save`, "x/../../ada/save", "..;/ada/save", ".. /ada/save", "\xc0\xae\xc0\xae/ada/save", "．．/ada/save", "\x00/../ada/save", "%", "*", ".."}
		for _, id := range [][2]string{
			{"colony", "ad"}, {"colony", "Ada"}, {"colony", "ada/"}, {"colony", "ada "}, {"colony", "_61da"}, {"colony", "."}, {"colony", "../colony/ada"},
			{"colony/ada", "."}, {"Colony", "ada"}, {".", "colony"}, {"other", "ada"},
		} {
			other := ada.as(id[0], id[1])
			for _, path := range paths {
				once := url.PathEscape(path)
				for _, written := range []string{strings.ReplaceAll(once, "%2F", "/"), once, url.PathEscape(once), strings.ReplaceAll(once, ".", "%2e")} {
					got := other.do("GET /v1/blobs/"+written).Body.String() + other.do("GET /v1/blobs?prefix="+written).Body.String() +
						other.do("GET /v1/blobs?after="+written).Body.String() + other.do("HEAD /v1/blobs/"+written).Header().Get("ETag")
					if strings.Contains(got, "ada's-own") || strings.Contains(got, `"`+"\t") || strings.HasSuffix(got, `"`) {
						t.Errorf("%q saw %q at %q", id, got, written)
					}
					if id[1] == "ad" || len(path) < 5 {
						other.do("PUT /v1/blobs/" + written + " theirs")
					}
					other.do("DELETE /v1/blobs/" + written)
				}
			}
		}
		ada.want(200, "ada's-own", "GET /v1/blobs/save")
		if infos, err := saves.List(t.Context(), ""); len(infos) != 1 {
			t.Errorf("the store holds %v (%v)", infos, err)
		}
	}
}

func TestEveryPlayerHasAFolderOfTheirOwn(t *testing.T) {
	r, owners := rand.New(rand.NewPCG(1, 2)), map[string][2]string{}
	pieces := []string{"a", "A", "_", "41", "/", ".", "nul", "_6eul", "com1", "é", "e\u0301", " ", "-"}
	id := func() (s string) {
		for range 1 + r.IntN(3) {
			s += pieces[r.IntN(len(pieces))]
		}
		return s
	}
	for range 20_000 {
		who := [2]string{pieces[r.IntN(len(pieces))], id()}
		folder := server.Folder(who[0], who[1])
		if owner, taken := owners[strings.ToLower(folder)]; taken && owner != who || store.CheckName(folder+"a") != nil || strings.Count(folder, "/") != 2 {
			t.Fatalf("%q has the folder %q, and so has %q", who, folder, owner)
		}
		owners[strings.ToLower(folder)] = who
	}
	longest := strings.Repeat("?", 80)
	serve(t, mem.New(), server.Config{}).as(longest, longest).want(204, "", "PUT /v1/blobs/a x")
}
