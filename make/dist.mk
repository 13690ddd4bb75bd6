.PHONY: dist

DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

# Archives of the command for each platform and of the static viewer, with their checksums.
dist: site
	go run ./tools/dist -out "$(DIST)" -version "$(VERSION)" -site "$(SITE)" $(PLATFORMS)
