// Serve serves a folder on loopback, for make run.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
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
	files := http.FileServer(http.Dir(flag.Arg(0)))
	server := http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		files.ServeHTTP(w, r)
	})}
	log.Fatal(server.Serve(listener))
}
