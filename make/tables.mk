.PHONY: test-parquet test-dataframes

# Apache Arrow reads our Parquet, and writes Parquet for us to read. It has a module of its own.
test-parquet:
	cd e2e/parquet && go test -timeout 30m ./...

# pandas and DuckDB edit our tables, and we read them back.
test-dataframes:
	python=$$(scripts/need-dataframes) && PYTHON=$$python go test -tags dataframes -count 1 -run 'Pandas|DuckDB' ./persist/codec/parquetcodec
