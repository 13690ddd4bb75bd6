.DEFAULT_GOAL := test
WASM := GOOS=js GOARCH=wasm
NODE_TOOLS := tools/node_modules/.package-lock.json
# These packages are portable, so their tests also run as wasm.
CORE := ./ecs/... ./persist/... ./internal/... ./store/mem/...

.PHONY: test test-native test-wasm test-e2e test-long test-pages lint lint-go lint-js api chromium

test: test-native test-wasm test-e2e

# Two packages measure sizes and memory, which the race detector only slows and distorts.
test-native:
	go test -race -short -timeout 30m $$(go list ./... | grep -v -e /e2e -e /internal/test/checks -e /formats/all)
	go test -count 1 -timeout 30m ./internal/test/checks ./internal/inspect/formats/all

test-wasm:
	$(WASM) go test -short -timeout 30m -exec "$(CURDIR)/scripts/wasm-exec" $(CORE)

test-e2e: chromium $(NODE_TOOLS)
	go test -count 1 -timeout 30m ./e2e

# The crashes, histories, races and the random models, of which a short run has a part.
test-long:
	go test -count 1 -timeout 30m ./ecs ./persist
	$(WASM) go test -timeout 30m -exec "$(CURDIR)/scripts/wasm-exec" ./ecs ./persist

# The viewer, and the saves and the manual of a release.
test-pages: chromium $(NODE_TOOLS)
	go test -count 1 -p 1 -timeout 30m $$(go list ./e2e/... | grep -v '/e2e$$')

# Promises what is new in the Go API and on the command line.
api:
	go test ./internal/test/checks -run ExportedAPI -extend
	go test ./cmd/cairn -run TestCommandLineOnlyGrows -extend

chromium:
	@scripts/need-chromium

lint: lint-go lint-js

lint-go: .bin/golangci-lint
	for module in $$(git ls-files '*go.mod' | grep -v '^tools/' | xargs -n 1 dirname); do \
		(cd $$module && $(CURDIR)/.bin/golangci-lint run ./... && $(WASM) $(CURDIR)/.bin/golangci-lint run ./...) || exit 1; \
	done

lint-js: $(NODE_TOOLS)
	tools/node_modules/.bin/biome ci --error-on-warnings
	for config in $$(git ls-files '*tsconfig*.json'); do tools/node_modules/.bin/tsc --checkJs --project $$config || exit 1; done

.bin/golangci-lint: tools/lint/go.mod
	cd tools/lint && go build -o $(CURDIR)/$@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

$(NODE_TOOLS): tools/package-lock.json
	cd tools && npm ci --no-audit --no-fund

include $(wildcard make/*.mk)
