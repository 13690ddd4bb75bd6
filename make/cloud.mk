.PHONY: worker worker-code postgres proxies test-cloud bench-cloud bench-worker

# wasm/worker/wrangler.toml deploys these two folders.
worker: worker-code site

worker-code:
	rm -rf build/worker && mkdir -p build/worker
	cat wasm/worker/worker.mjs > build/worker/worker.mjs
	cat "$$(go env GOROOT)/lib/wasm/wasm_exec.js" > build/worker/wasm_exec.js
	$(WASM) go build -trimpath -ldflags '-s -w' -o build/worker/app.wasm ./wasm/worker

postgres:
	@scripts/need-postgres

proxies:
	@scripts/need-proxies

test-cloud: postgres proxies chromium $(NODE_TOOLS) worker
	go test -tags cloud -count 1 -timeout 30m ./e2e/cloud

# For example: make bench-cloud FLEET='-worlds 20 -seconds 5'
bench-cloud: postgres
	go test -tags cloud -run '^$$' -bench Fleet -benchtime 1x -timeout 30m ./e2e/cloud $(FLEET)

bench-worker: $(NODE_TOOLS) worker
	go test -tags cloud -run '^$$' -bench Worker -benchtime 1x ./e2e/cloud
