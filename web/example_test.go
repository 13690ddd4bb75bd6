package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/cairn-ecs/cairn/store/file"
	"github.com/cairn-ecs/cairn/web"
)

func ExampleHandler() {
	viewer := web.Handler(file.New("saves"), "world.cairn", web.Hosts("admin.example"))
	mux := http.NewServeMux()
	mux.Handle("/save/", http.StripPrefix("/save", viewer)) // put your authentication around it

	page := httptest.NewRecorder()
	mux.ServeHTTP(page, httptest.NewRequest("GET", "https://admin.example/save/", nil))
	fmt.Println(page.Code, page.Header().Get("Content-Type"))
	// Output: 200 text/html; charset=utf-8
}
