package raw_test

import (
	"bytes"
	"testing"

	"github.com/cairn-ecs/cairn/internal/storage/raw"
)

func TestMismatchFindsTheFirstByteThatDiffers(t *testing.T) {
	for size := 1; size < 300; size++ {
		a, b := make([]byte, size+1)[1:], make([]byte, size)
		for want := size; want >= 0; want-- {
			if want < size {
				b[want] = 0x80
			}
			if got := raw.Mismatch(raw.Of(&a[0]), raw.Of(&b[0]), uintptr(size)); int(got) != want {
				t.Fatalf("in %d bytes it gives %d, and not %d", size, got, want)
			}
		}
	}
}

func TestAppendWritesJustItsBytes(t *testing.T) {
	const text = "abcdefghijklmnopqrstuvwxyz0123456789ABCD"
	for n := range len(text) {
		for _, room := range []int{1, 50} {
			buffer := bytes.Repeat([]byte("."), room)
			got := raw.Append(buffer[:1], raw.TextData(text), n)
			if string(got) != "."+text[:n] || room > n+1 && buffer[n+1] != '.' {
				t.Fatalf("appending %d bytes gives %q, in %q", n, got, buffer)
			}
		}
	}
}
