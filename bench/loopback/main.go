//go:build !js

// Loopback serves an arena to many WebSocket clients, and prints what that costs the server and how late the
// clients are. The clients run in a second process, so that their memory is not counted.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/cairn-ecs/cairn/bench/internal/arena"
	"github.com/cairn-ecs/cairn/ecs"
	"github.com/cairn-ecs/cairn/persist/replica"
	"github.com/cairn-ecs/cairn/persist/replica/socket"
)

// A clock tells the clients when their tick began. It is zero until all have joined, and negative at the end.
type clock struct{ UnixNano int64 }

// settling is how many ticks pass, once all have joined, before the measurement starts.
const settling = 200

func main() {
	log.SetFlags(0)
	clients := flag.Int("clients", 500, "how many clients connect")
	ticks := flag.Int("ticks", 600, "how many ticks are measured")
	address := flag.String("join", "", "be the clients of the server at this `address`")
	flag.Parse()
	if *address != "" {
		play(*address, *clients)
	} else {
		serve(*clients, *ticks)
	}
}

func serve(clients, ticks int) {
	a, joined := arena.New(), 0
	now := ecs.RegisterResource[clock](a.World)
	a.Fill()
	feed := a.Feed(now)
	_, err := feed.Join(nil).Next(nil) // the feed's copy of the world is not a cost of the clients
	check(err)
	server, err := socket.NewServer(feed, socket.Config{
		Identify:   func(r *http.Request) (string, error) { return r.RemoteAddr, nil },
		OnJoin:     func(string) { joined++ },
		MaxClients: clients,
	})
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() { check(http.Serve(listener, server)) }()

	alone, ticker := memory(), time.NewTicker(arena.TickLength)
	players := exec.Command(os.Args[0], "-join", "ws://"+listener.Addr().String(), "-clients", strconv.Itoa(clients))
	players.Stdout, players.Stderr = os.Stdout, os.Stderr
	check(players.Start())
	tick := func(stamp func() int64) time.Duration {
		<-ticker.C
		start := time.Now()
		server.Receive()
		now.Set(clock{stamp()})
		a.Step()
		check(server.Send())
		return time.Since(start)
	}
	for left := settling; left > 0; {
		tick(func() int64 { return 0 })
		if joined >= clients {
			left--
		}
	}
	each := (memory() - alone) / uint64(clients)
	var times []time.Duration
	for range ticks {
		times = append(times, tick(func() int64 { return time.Now().UnixNano() }))
	}
	fmt.Printf("%d clients, %d ticks\ntick:   %s\nmemory: %d KB for each client\n", clients, ticks, percentiles(times), each/1000)
	for range 20 {
		tick(func() int64 { return -1 })
	}
	check(players.Wait())
}

// play runs all the clients on one goroutine, until the server says that it is done.
func play(address string, clients int) {
	type player struct {
		*socket.Client
		now  *ecs.Resource[clock]
		last int64
	}
	var players []*player
	for range clients {
		a := arena.New()
		now := ecs.RegisterResource[clock](a.World)
		players = append(players, &player{Client: socket.Dial(replica.NewMirror(a.World), address, socket.ClientConfig{}), now: now})
	}
	var lags []time.Duration
	for players[0].last >= 0 {
		for _, p := range players {
			p.Receive()
			if err := p.Status().Err; err != nil {
				log.Panic(err)
			}
			stamp := p.now.Get().UnixNano
			if stamp > 0 && stamp != p.last {
				lags = append(lags, time.Since(time.Unix(0, stamp)))
			}
			p.last = stamp
		}
		time.Sleep(time.Millisecond)
	}
	fmt.Printf("lag:    %s, of %d messages applied\n", percentiles(lags), len(lags))
}

// memory returns the bytes of the heap and the stacks that are in use.
func memory() uint64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return m.HeapAlloc + m.StackInuse
}

func percentiles(times []time.Duration) string {
	slices.Sort(times)
	at := func(percent int) float64 { return times[len(times)*percent/100].Seconds() * 1000 }
	return fmt.Sprintf("p50 %.1f ms, p99 %.1f ms", at(50), at(99))
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
