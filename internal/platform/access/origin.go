package access

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// CheckOrigins refuses a list of allowed origins with a member that no browser would send.
func CheckOrigins(origins []string) error {
	for i, origin := range origins {
		if origin != "*" && !isOrigin(origin) {
			return fmt.Errorf("origin number %d must be * or like https://game.example.com: in lower case, with no path or final slash", i+1)
		}
	}
	return nil
}

func isOrigin(text string) bool {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || strings.Contains(text, "*") {
		return false
	}
	return text == strings.ToLower(u.Scheme+"://"+u.Host)
}

// OriginAllowed reports whether a request comes from no page at all, from one of the server's own, or from
// one of the allowed origins.
func OriginAllowed(allowed []string, r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	_, host, _ := strings.Cut(origin, "://")
	own := host != "" && host == cmp.Or(r.Host, r.URL.Host)
	return own || slices.Contains(allowed, origin) || slices.Contains(allowed, "*")
}
