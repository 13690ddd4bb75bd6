.PHONY: soak soak-crash soak-play soak-fuzz cross test-hours

CRASHES ?= 1000000
FUZZTIME ?= 1m
PORTABLE := ./ecs/... ./persist ./persist/archive ./persist/internal/... ./internal/slot/... ./internal/data/wire ./internal/platform/vfs/... ./store/file ./store/mem

# Games that play for hours on a fake clock.
test-hours:
	go test -tags hours -timeout 30m -run Hours ./persist

soak: soak-crash soak-play soak-fuzz

soak-play:
	go test -tags hours -timeout 0 -v -run 'LongPlay|EveryKeptMoment' ./persist -play 168h -histories 400

soak-crash:
	go test -timeout 0 -v -run 'TestLossOfPower|TestRacingWriters' ./persist -crashes $(CRASHES) -races 20000

# Go fuzzes one target at a time.
soak-fuzz:
	git grep -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=': ' read -r file _ target; do \
		echo "$$file: $$target"; \
		(cd $$(dirname $$file) && go test -timeout 0 -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1x .) || exit 1; \
	done

# Vet compiles the tests too. A 64-bit x86 Linux also runs the 32-bit ones.
cross:
	for target in windows/amd64 darwin/arm64 linux/386 linux/arm; do \
		GOOS=$${target%/*} GOARCH=$${target#*/} go vet $(PORTABLE) || exit 1; \
	done
	if [ "$$(go env GOHOSTOS)/$$(go env GOHOSTARCH)" = linux/amd64 ]; then GOARCH=386 go test -timeout 30m $(PORTABLE); fi
