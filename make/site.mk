.PHONY: site bench-viewer

SITE ?= build/site

# The static viewer. It works under any path, and asks for nothing but its own files.
site:
	mkdir -p $(SITE)
	rm -rf $(SITE)/js $(SITE)/css
	cp -R web/pages/. $(SITE)
	cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js" > $(SITE)/wasm_exec.js
	$(WASM) go build -trimpath -ldflags "-s -w" -o $(SITE)/viewer.wasm ./wasm/viewer
	$(WASM) go build -trimpath -ldflags "-s -w" -o $(SITE)/viewer-full.wasm ./wasm/viewer-full
	go run ./wasm/viewer/sample $(SITE)/sample.cairn

ENTITIES ?= 1000000

bench-viewer: chromium
	go test -run '^$$' -bench . -benchtime 5x -timeout 30m ./e2e/viewer -entities $(ENTITIES)
