//go:build !js

package file_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/cairn-ecs/cairn/store"
	"github.com/cairn-ecs/cairn/store/file"
)

// A blob is an ordinary file, and a slash in its name makes a folder.
func ExampleNew() {
	dir, _ := os.MkdirTemp("", "saves")
	defer func() { _ = os.RemoveAll(dir) }()
	_, err := file.New(dir).Put(context.Background(), "player-1/notes", []byte("durable"), store.IfAbsent())
	data, _ := os.ReadFile(filepath.Join(dir, "player-1", "notes"))
	fmt.Println(string(data), err)
	// Output: durable <nil>
}
