package r2_test

import (
	"context"
	"fmt"
	"syscall/js"

	"github.com/cairn-ecs/cairn/store/r2"
)

func ExampleNew() {
	saves := r2.New(js.Global().Get("env").Get("SAVES")) // or cloudflare.GetBinding("SAVES")
	blobs, err := saves.List(context.Background(), "colony/")
	fmt.Println(len(blobs), err)
}
