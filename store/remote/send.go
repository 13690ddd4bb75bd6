package remote

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/remote/internal/api"
)

const (
	firstPause = 100 * time.Millisecond
	maxAnswer  = 1 << 30
)

var (
	errAddress   = errors.New("the server's address must be like https://saves.example.com, with no user, query or fragment")
	errMalformed = unavailable("the server's answer is malformed")
	errTooLong   = errors.New("the answer is longer than 1 GiB")
)

func unavailable(why string) error { return fmt.Errorf("%w: %s", store.ErrUnavailable, why) }

type request struct {
	method, url string
	cond        store.Condition
	body        []byte
	repeated    bool // an attempt failed, and may have taken effect
}

func (r *request) headers(token string) map[string]string {
	headers := map[string]string{"Authorization": "Bearer " + token}
	switch v, checked := r.cond.Version(); {
	case checked && v == "":
		headers["If-None-Match"] = "*"
	case checked:
		headers["If-Match"] = api.Tag(v)
	}
	return headers
}

type response struct {
	status int
	header func(name string) string
	body   []byte
}

// tag returns the ETag as the server wrote it. A server of release 1 does not repeat it in a header of its
// own, so there the marks are taken off that nginx and Apache add when they compress an answer.
func (r *response) tag() string {
	if tag := r.header(api.Version); tag != "" {
		return tag
	}
	tag := strings.TrimPrefix(r.header(api.ETag), "W/")
	for _, suffix := range []string{`-gzip"`, `-br"`} {
		if plain, marked := strings.CutSuffix(tag, suffix); marked {
			return plain + `"`
		}
	}
	return tag
}

func (r *response) version() (store.Version, error) {
	v, ok := api.ParseTag(r.tag())
	if !ok {
		return "", errMalformed
	}
	return v, nil
}

// A refusal is the server's own explanation, of one of the kinds that [errors.Is] finds.
type refusal struct {
	kind   error
	reason string
}

func (r *refusal) Error() string { return r.reason }
func (r *refusal) Unwrap() error { return r.kind }

// check returns the failure that an answer reports, and whether another attempt might do better.
func (r *response) check(method string) (again bool, err error) {
	var kind error
	switch r.header(api.Result) {
	case "":
		again = r.status >= 500 || r.status == 408 || r.status == 429
		return again, unavailable("the answer, with status " + strconv.Itoa(r.status) + ", is not from a Cairn server; check its address")
	case api.OK:
		if method == "GET" && r.header(api.Size) != strconv.Itoa(len(r.body)) {
			return true, unavailable("the answer was cut short")
		}
		return false, nil
	case api.NotFound:
		return false, store.ErrNotFound
	case api.Conflict:
		return false, store.ErrConflict
	case api.BadName:
		kind = store.ErrName
	case api.Unauthorized, api.Forbidden:
		kind = ErrUnauthorized
	case api.TooLarge, api.Full:
		kind = store.ErrFull
	default:
		kind = store.ErrUnavailable
		again = r.status >= 500
	}
	return again, &refusal{kind, "the server says: " + r.header(api.Reason)}
}

// send repeats a request until it is answered, pausing longer each time.
func (s *Store) send(ctx context.Context, r *request) (*response, error) {
	if s.base == "" {
		return nil, errAddress
	}
	for tries := 0; ctx.Err() == nil; tries++ {
		answer, again, err := s.attempt(ctx, r)
		if err != nil && ctx.Err() != nil {
			break
		}
		if !again || tries >= s.retries {
			return answer, err
		}
		r.repeated = true
		// The jitter keeps the players of a server that has just come back from returning all at once.
		pause := firstPause << min(tries, 6)
		select {
		case <-time.After(pause/2 + rand.N(pause)):
		case <-ctx.Done():
			return nil, fmt.Errorf("%w, after: %w", ctx.Err(), err)
		}
	}
	return nil, ctx.Err()
}

func (s *Store) attempt(ctx context.Context, r *request) (answer *response, again bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	mebibytes := len(r.body) >> 20
	limit := s.timeout * time.Duration(1+mebibytes)
	watchdog := time.AfterFunc(limit, cancel)
	defer watchdog.Stop()

	var token string
	if s.token != nil {
		token, err = s.token(ctx)
		if err != nil {
			return nil, false, fmt.Errorf("%w: there is no token: %w", store.ErrUnavailable, err)
		}
	}
	token = strings.TrimSpace(token)
	// A transport's own complaint about such a header might quote it.
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, false, fmt.Errorf("%w: the token holds characters that no token has", ErrUnauthorized)
	}
	answer, err = s.exchange(ctx, r, token, func() { watchdog.Reset(s.timeout) })
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, true, unavailable("the server did not answer within " + limit.String())
	case err != nil:
		return nil, !errors.Is(err, errTooLong), unavailable(err.Error())
	}
	again, err = answer.check(r.method)
	return answer, again, err
}
