// What `make worker` puts beside worker.mjs.
declare module "*/wasm_exec.js";
declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
