//go:build cloud

package cloud

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// processorTime returns that of all the threads of workerd, which is the child of Miniflare's process.
func (w worker) processorTime() (total time.Duration) {
	miniflare := w.cmd.Process.Pid
	children := strings.Fields(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", miniflare)))))
	for _, path := range must(filepath.Glob("/proc/" + children[0] + "/task/*/schedstat")) {
		total += time.Duration(number(string(must(os.ReadFile(path)))))
	}
	return total
}

// BenchmarkWorker gives the processor time of a warm request. workerd also simulates the bucket, so the figure that counts is
// how much more the Worker takes than one which only passes the body on.
func BenchmarkWorker(b *testing.B) {
	d, dir := readDeployment(b), b.TempDir()
	d.Main = filepath.Join(dir, "bare.mjs")
	check(os.WriteFile(d.Main, must(os.ReadFile("bare.mjs")), 0o666))
	bare, ours := startWorkerd(b, d, map[string]any{}), startWorker(b, map[string]string{"CAIRN_SECRET": secret})
	token := tokenOf("ada")
	for _, size := range []int{1 << 10, 16 << 20} {
		for _, method := range []string{http.MethodPut, http.MethodGet} {
			data := make([]byte, size)
			if method == http.MethodGet {
				data = nil
			}
			request := func(w worker) time.Duration {
				before := w.processorTime()
				r := must(http.NewRequestWithContext(b.Context(), method, w.url+"/v1/blobs/blob", bytes.NewReader(data)))
				r.Header.Set("Authorization", "Bearer "+token)
				response := must(http.DefaultClient.Do(r))
				received := must(io.Copy(io.Discard, response.Body))
				check(response.Body.Close())
				if response.StatusCode >= 300 || int(received)+len(data) != size {
					b.Fatalf("%s: %s, with %d bytes", method, response.Status, received)
				}
				return w.processorTime() - before
			}
			b.Run(fmt.Sprintf("%s/%dKiB", method, size>>10), func(b *testing.B) {
				rounds := max(15, 200_000/size)
				var least, whole []time.Duration
				for round := range 2 * rounds {
					peer, own := request(bare), request(ours)
					if round >= rounds { // The first half warms up.
						least = append(least, peer)
						whole = append(whole, own)
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(medianMilliseconds(least), "bare-ms")
				b.ReportMetric(medianMilliseconds(whole)-medianMilliseconds(least), "more-ms")
			})
		}
	}
}

func medianMilliseconds(times []time.Duration) float64 {
	slices.Sort(times)
	return times[len(times)/2].Seconds() * 1000
}
