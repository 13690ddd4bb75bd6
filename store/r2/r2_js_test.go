//go:build cloud

package r2_test

import (
	"errors"
	"strings"
	"syscall/js"
	"testing"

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
