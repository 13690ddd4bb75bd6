.PHONY: bench bench-native bench-wasm bench-browser

RUNS ?= 1

# ROWS narrows the table: make bench-native ROWS='query.*Ark'
bench: bench-native bench-wasm

bench-native:
	cd bench && go run . -run '$(ROWS)' -runs $(RUNS)

bench-wasm:
	cd bench && $(WASM) go run -exec "$(CURDIR)/scripts/wasm-exec" . -run '$(ROWS)' -runs $(RUNS)

bench-browser: chromium
	go test -run '^$$' -bench Frames -benchtime 1x -timeout 20m ./e2e
