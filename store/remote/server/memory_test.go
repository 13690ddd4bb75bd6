//go:build !js

package server_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cairn-ecs/cairn/internal/test/memcap"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

// A slowLine is a client's connection, which carries some bytes and then stalls until resume is closed.
type slowLine struct {
	*httptest.ResponseRecorder
	before, after int
	resume        chan struct{}
}

func (l *slowLine) Read(p []byte) (int, error) {
	left := &l.before
	if l.before == 0 {
		<-l.resume
		left = &l.after
	}
	n := min(len(p), *left)
	if n == 0 {
		return 0, io.EOF
	}
	*left -= n
	return n, nil
}

func (l *slowLine) Write(p []byte) (int, error) {
	<-l.resume
	return len(p), nil
}

func (c client) over(line *slowLine, method, name string, declared int64) int {
	line.ResponseRecorder = httptest.NewRecorder()
	r := httptest.NewRequest(method, "/v1/blobs/"+name, line)
	r.ContentLength = declared
	r.Header.Set("Authorization", "Bearer "+c.token)
	c.handler.ServeHTTP(line, r)
	return line.Code
}

func TestTheLimitsBoundTheMemoryOfTheServer(t *testing.T) {
	const blob, requests, budget = 2 << 20, 120, 8 << 20
	for name, c := range map[string]struct {
		method        string
		declared      int64
		before, after int
		status        int
	}{
		"uploads that send one byte":      {"PUT", blob, 1, 0, 400},
		"uploads that stall near the end": {"PUT", blob, blob - 1, 0, 400},
		"uploads of no stated length":     {"PUT", -1, blob - 1, 2, 413},
		"downloads that are not read":     {"GET", 0, 0, 0, 200},
	} {
		t.Run(name, func(t *testing.T) {
			memcap.Run(t, 4*budget+requests*(256<<10), func() {
				synctest.Test(t, func(t *testing.T) {
					s := serve(t, oneBlob{size: blob}, server.Config{MaxBlobBytes: blob, MaxMemoryBytes: budget})
					resume := make(chan struct{})
					var group sync.WaitGroup
					for i := range requests {
						player := s.as("colony", fmt.Sprint(i/3))
						group.Go(func() {
							line := &slowLine{before: c.before, after: c.after, resume: resume}
							if status := player.over(line, c.method, "a", c.declared); status != c.status {
								t.Errorf("status %d, want %d", status, c.status)
							}
						})
					}
					synctest.Wait()
					close(resume)
					group.Wait()
				})
			})
		})
	}
}

// oneBlob is a store in which every name holds size zeros.
type oneBlob struct {
	store.Store
	size int64
}

func (s oneBlob) Stat(_ context.Context, name string) (store.Info, error) {
	return store.Info{Name: name, Size: s.size, Version: "1"}, nil
}

func (s oneBlob) Get(context.Context, string) ([]byte, store.Version, error) {
	return make([]byte, s.size), "1", nil
}

func TestAPlayersStalledUploadsHoldNobodyElseUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const blob = 200 << 10
		slow := serve(t, mem.New(), server.Config{MaxBlobBytes: blob})
		resume := make(chan struct{})
		var group sync.WaitGroup
		for i := range 40 {
			group.Go(func() {
				line := &slowLine{before: blob - 1, after: 1, resume: resume}
				if status := slow.over(line, "PUT", fmt.Sprint(i), blob); status != 204 {
					t.Errorf("upload %d: status %d", i, status)
				}
			})
		}
		synctest.Wait()
		slow.want(204, "", "PUT /v1/blobs/small chunk")
		other := slow.as("colony", "bob")
		other.want(204, "", "PUT /v1/blobs/a "+strings.Repeat("x", blob))
		other.want(200, "xxx", "GET /v1/blobs/a")
		close(resume)
		group.Wait()
	})
}

func TestBodiesOfEverySizeArriveWhole(t *testing.T) {
	const limit = 100 << 10
	c := serve(t, mem.New(), server.Config{MaxBlobBytes: limit})
	for _, size := range []int{0, 64<<10 - 1, 64 << 10, 64<<10 + 1, limit, limit + 1} {
		for _, declared := range []int{size, -1} {
			data := bytes.Repeat([]byte(fmt.Sprint(declared)), size)[:size]
			r := httptest.NewRequest("PUT", "/v1/blobs/a", bytes.NewReader(data))
			r.ContentLength = int64(declared)
			r.Header.Set("Authorization", "Bearer "+c.token)
			w := httptest.NewRecorder()
			c.handler.ServeHTTP(w, r)
			stored := bytes.Equal(c.do("GET /v1/blobs/a").Body.Bytes(), data)
			if fits := size <= limit; stored != fits || (w.Code == http.StatusRequestEntityTooLarge) == fits {
				t.Errorf("%d bytes, declared as %d: status %d, stored %v", size, declared, w.Code, stored)
			}
		}
	}
}

type countingLists struct {
	store.Store
	lists atomic.Int64
}

func (s *countingLists) List(ctx context.Context, prefix string) ([]store.Info, error) {
	s.lists.Add(1)
	return s.Store.List(ctx, prefix)
}

func TestSmallPutsRarelyListThePlayersBlobs(t *testing.T) {
	saves := &countingLists{Store: mem.New()}
	c := serve(t, saves, server.Config{})
	for i := range 400 {
		c.want(204, "", fmt.Sprintf("PUT /v1/blobs/%d %s", i, strings.Repeat("x", 1000)))
	}
	if n := saves.lists.Load(); n > 4 {
		t.Errorf("400 puts made %d listings", n)
	}
}

func TestTheLimitsAreExactInOneServerAndNearlySoInSeveral(t *testing.T) {
	const maxBytes, maxBlobs = 25_600, 320
	for _, servers := range []int{1, 4} {
		for _, size := range []int{0, 90} {
			saves := mem.New()
			var fleet []client
			for range servers {
				fleet = append(fleet, serve(t, saves, server.Config{MaxPlayerBytes: maxBytes, MaxPlayerBlobs: maxBlobs}))
			}
			for i := range 2 * maxBlobs {
				fleet[i%servers].do(fmt.Sprintf("PUT /v1/blobs/%d %s", i, strings.Repeat("x", size)))
			}
			least, slack := maxBlobs, (servers-1)*maxBlobs/32
			if size > 0 {
				least, slack = maxBytes/size, (servers-1)*maxBytes/256/size
			}
			if infos, _ := saves.List(t.Context(), ""); len(infos) < least || len(infos) > least+slack {
				t.Errorf("%d servers took %d blobs of %d bytes, want %d to %d", servers, len(infos), size, least, least+slack)
			}
		}
	}
}

func TestADeletedBlobLeavesNoFolderToBlockItsName(t *testing.T) {
	c := serve(t, file.New(t.TempDir()), server.Config{OnError: func(err error) { t.Error(err) }})
	c.want(204, "", "PUT /v1/blobs/a/b/c x")
	c.want(400, "folder of other blobs", "PUT /v1/blobs/a x")
	c.want(400, "inside a blob", "PUT /v1/blobs/a/b/c/d x")
	c.want(204, "", "DELETE /v1/blobs/a/b/c")
	c.want(204, "", "PUT /v1/blobs/a x")
}
