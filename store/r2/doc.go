// Package r2 is a store in a Cloudflare R2 bucket, for Go that runs as wasm in a Worker.
//
//   - Open one: New, with the bucket's binding. It exists only for js/wasm.
//
// A blob is an object of the same name, and its version is the object's ETag. The store has no locks.
package r2
