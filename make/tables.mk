.PHONY: test-parquet

test: test-parquet

# Apache Arrow reads our Parquet, and writes Parquet for us to read. It has a module of its own.
test-parquet:
	cd e2e/parquet && go test -timeout 30m ./...
