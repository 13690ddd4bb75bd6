.PHONY: test-browsers

test-browsers: chromium
	@scripts/need-browsers
	go test -tags browsers -count 1 -timeout 30m ./e2e/engines
