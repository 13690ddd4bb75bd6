PORT ?= 8080

.PHONY: run colony

run: colony
	@go run ./examples/colony/serve -port $(PORT) build/colony

# The page, with the viewer under it: they must share an origin to share IndexedDB.
colony: site
	rm -rf build/colony && mkdir -p build/colony
	cp examples/colony/page/* "$$(go env GOROOT)/lib/wasm/wasm_exec.js" build/colony/
	$(WASM) go build -trimpath -ldflags '-s -w' -o build/colony/main.wasm ./examples/colony
	cp -R build/site build/colony/viewer
