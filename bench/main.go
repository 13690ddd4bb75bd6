// Bench times Cairn against its peers, natively or as wasm, and prints a table of medians.
//
// Each row alternates the two sides in one process, and then checks that they computed the same
// result. Run it with make bench, on a quiet machine.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

func main() {
	log.SetFlags(0)
	only := flag.String("run", "", "run only the rows whose work and peer match this `regexp`")
	budget := flag.Duration("time", time.Second, "how long to spend on each row")
	runs := flag.Int("runs", 1, "measure each row this often, and give the median ratio with its range")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	check(err)
	if *profile != "" {
		f, err := os.Create(*profile)
		check(err)
		check(pprof.StartCPUProfile(f))
		defer pprof.StopCPUProfile()
	}
	fmt.Printf("%s, %s/%s, %d cores\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	fmt.Println("| work | peer | Cairn | peer's | ratio | target | allocations, Cairn : peer |")
	fmt.Println("|---|---|--:|--:|--:|---|--:|")
	for _, w := range slices.Concat(queryWork(), entityWork(), saveWork(), logWork(), runtimeWork(), snapshotWork(), replicaWork(), growthWork()) {
		var ours *side
		for _, p := range w.peers {
			if !pattern.MatchString(w.name + " " + p.name) {
				continue
			}
			if ours == nil {
				ours = new(w.ours())
			}
			theirs := p.side()
			all := make([]measurement, max(*runs, 1))
			for i := range all {
				if all[i], err = compare(*ours, theirs, *budget); err != nil {
					log.Panicf("%s, against %s: %v", w.name, p.name, err)
				}
			}
			fmt.Printf("| %s | %s | %s |\n", w.name, p.name, cells(all, p.target))
		}
	}
}

// check stops the run: a benchmark that fails has measured nothing.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// wasmOr returns the target for the platform.
func wasmOr(wasm, native float64) float64 {
	if runtime.GOOS == "js" {
		return wasm
	}
	return native
}
