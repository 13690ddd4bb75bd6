//go:build cloud

package r2_test

import (
	"errors"
	"io"
	"strings"
	"syscall/js"
	"testing"
	"testing/iotest"

	"github.com/cairn-ecs/cairn/internal/platform/jsstream"
	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/r2"
	"github.com/cairn-ecs/cairn/store/storetest"
)

// emptied returns the bucket of the Worker in which e2e/cloud runs these tests.
func emptied(t *testing.T) store.Store {
	s := r2.New(js.Global().Get("bucket"))
	infos, err := s.List(t.Context(), "")
	for _, info := range infos {
		err = errors.Join(err, s.Delete(t.Context(), info.Name))
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestItKeepsTheContractOfAStore(t *testing.T) { storetest.Run(t, emptied) }

func TestAVersionIsNeverAPattern(t *testing.T) {
	s := emptied(t)
	v, _ := s.Put(t.Context(), "a", nil, store.Always())
	for _, odd := range []store.Version{"*", `"` + v + `"`, "0," + v, "W/" + v} {
		if _, err := s.Put(t.Context(), "a", []byte{1}, store.IfVersion(odd)); !errors.Is(err, store.ErrConflict) {
			t.Errorf("%s: %v", odd, err)
		}
	}
}

func TestAMissingBindingIsNamed(t *testing.T) {
	if _, err := r2.New(js.Undefined()).Stat(t.Context(), "a"); !errors.Is(err, store.ErrUnavailable) || !strings.Contains(err.Error(), "r2_buckets") {
		t.Error(err)
	}
}

func TestAStreamIsWrittenOnlyIfItHasTheAnnouncedLength(t *testing.T) {
	s := emptied(t).(store.Streamer)
	readers := map[string]func() io.Reader{
		"a reader": func() io.Reader { return strings.NewReader("five!") },
		"a stream": func() io.Reader {
			return jsstream.NewReader(t.Context(), js.Global().Get("Response").New("five!").Get("body"))
		},
	}
	for name, reader := range readers {
		for _, size := range []int64{4, 6} {
			if _, err := s.PutStream(t.Context(), name, reader(), size, store.Always()); err == nil {
				t.Errorf("%s of 5 bytes is taken for %d", name, size)
			}
		}
		if _, err := s.PutStream(t.Context(), name, reader(), 5, store.IfAbsent()); err != nil {
			t.Fatal(name, err)
		}
		if _, err := s.PutStream(t.Context(), name, reader(), 5, store.IfAbsent()); !errors.Is(err, store.ErrConflict) {
			t.Error(name, err)
		}
		body, info, err := s.GetStream(t.Context(), name)
		if err != nil {
			t.Fatal(name, err)
		}
		if err := errors.Join(iotest.TestReader(body, []byte("five!")), body.Close()); err != nil || info.Size != 5 {
			t.Error(name, info, err)
		}
	}
}
