.PHONY: run-meadow meadow

run-meadow: meadow
	@go run ./examples/colony/serve -port $(PORT) build/meadow

# The Ebitengine example, which has a module of its own.
meadow:
	mkdir -p build/meadow
	cat examples/minimal/index.html > build/meadow/index.html
	cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js" > build/meadow/wasm_exec.js
	cd examples/meadow && $(WASM) go build -trimpath -ldflags '-s -w' -o ../../build/meadow/main.wasm .
