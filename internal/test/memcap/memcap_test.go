package memcap

import (
	"runtime"
	"strings"
	"testing"
)

var kept []byte

func TestMemoryWithinTheLimitIsMeasured(t *testing.T) {
	input := Input(t, func() []byte {
		kept = make([]byte, 100<<20)
		return []byte("built by the parent")
	})
	took := Run(t, 48<<20, func() {
		if string(input) != "built by the parent" {
			t.Errorf("the child got %q", input)
		}
		kept = make([]byte, 24<<20)
	})
	if took < 24<<20 {
		t.Errorf("24 MiB were measured as %d bytes", took)
	}
}

func TestAChildThatGoesWrongFailsTheTest(t *testing.T) {
	skipInWasm(t)
	cases := []struct {
		name, want string
		work       func(*testing.T)
	}{
		{"past the limit", "the most is 16.0", func(*testing.T) { kept = make([]byte, 32<<20) }},
		{"an error", "the reason", func(t *testing.T) { t.Error("the reason") }},
		{"past the kernel's cap", "the child failed", func(*testing.T) { kept = make([]byte, 2047<<20) }},
	}
	if runtime.GOOS != "linux" {
		cases = cases[:2]
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if inChild(t) {
				Run(t, 16<<20, func() { c.work(t) })
			}
			_, err := runChild(t, 16<<20)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
