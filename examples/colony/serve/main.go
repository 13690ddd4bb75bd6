// Serve serves a folder on loopback, compressed, for make run.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/cairn-ecs/cairn/internal/platform/gzipped"
)

func main() {
	log.SetFlags(0)
	// A browser keeps saves by origin, so the port stays the same from run to run.
	port := flag.String("port", "8080", "the port on localhost")
	flag.Parse()
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", *port))
	if err != nil {
		log.Fatalf("%v; choose another port with make run PORT=8081", err)
	}
	fmt.Printf("The game is at http://localhost:%d/ (Ctrl-C stops the server)\n", listener.Addr().(*net.TCPAddr).Port)
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: gzipped.FileServer(os.DirFS(flag.Arg(0)))}
	log.Fatal(server.Serve(listener))
}
