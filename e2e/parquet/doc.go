// Package parquet tests Cairn's Parquet against Apache Arrow, in both directions. It is a module of
// its own, so that no game depends on Arrow.
package parquet
