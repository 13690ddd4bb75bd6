// Package jsawait lets goroutines in wasm wait for promises, and turns JavaScript exceptions into errors.
package jsawait
