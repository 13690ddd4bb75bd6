// Colony is a small game that survives being killed. Built for js/wasm it is a page that saves to
// IndexedDB (see make run). Natively it runs the same rules on files or PostgreSQL, as a server would.
// With -listen it is that server: it serves the page, and several browsers build in one colony.
package main
