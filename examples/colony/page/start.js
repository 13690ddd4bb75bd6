/**
 * What Go's wasm_exec.js defines.
 * @typedef {new () => { importObject: WebAssembly.Imports, run(instance: WebAssembly.Instance): Promise<void> }} Runtime
 */
const go = new /** @type {Runtime} */ (Reflect.get(globalThis, "Go"))();
try {
  const { instance } = await WebAssembly.instantiateStreaming(fetch("main.wasm"), go.importObject);
  await go.run(instance);
} catch (error) {
  document.getElementById("status")?.replaceChildren(`The game did not start: ${error}`);
  throw error;
}

export {};
