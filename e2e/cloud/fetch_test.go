//go:build cloud && unix

package cloud

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cairn-ecs/cairn/e2e/internal/browser"
	"github.com/cairn-ecs/cairn/store/mem"
	"github.com/cairn-ecs/cairn/store/remote/server"
)

func TestTheClientKeepsTheContractOfAStoreInChromium(t *testing.T) {
	dir, routes := t.TempDir(), http.NewServeMux()
	page := browser.Serve(t, dir)
	routes.Handle("/v1/", must(server.New(mem.New(), server.Config{Secret: []byte(secret), Origins: []string{page}})))
	routes.Handle("/closed/", http.StripPrefix("/closed", must(server.New(mem.New(), server.Config{Secret: []byte(secret)}))))
	routes.HandleFunc("/silent/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	saves := httptest.NewServer(routes)
	t.Cleanup(saves.Close)

	browser.Program(t, dir, []string{"test", "-c", "-tags", "cloud", "./store/remote"}, "-test.v", "-server", saves.URL, "-secret", secret)
	p := browser.Start(t).NewPage()
	p.Expect(saves.URL) // the browser reports each refusal on its console
	p.Exec("location.href = " + browser.Quote(page))
	p.Wait("window.exitCode !== undefined")
	if browser.Eval[int](p, "exitCode") != 0 || !strings.Contains(p.Console(), "--- PASS: TestItKeepsTheContractOfAStore/many_blobs") {
		t.Fatal(p.Console())
	}
}

func TestAGameThatSyncsLinksNeitherHTTPNorJSON(t *testing.T) {
	linked := browser.Command(t, browser.Wasm, "go", "list", "-deps", "./persist/cloud", "./store/remote", "./store/idb") + "\n"
	for _, heavy := range []string{"net/http", "encoding/json", "regexp", "compress/flate"} {
		if strings.Contains(linked, "\n"+heavy+"\n") {
			t.Errorf("it imports %s", heavy)
		}
	}
}
