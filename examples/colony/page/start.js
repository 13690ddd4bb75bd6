/**
 * What Go's wasm_exec.js defines.
 * @typedef {new () => { importObject: WebAssembly.Imports, run(instance: WebAssembly.Instance): Promise<void> }} Runtime
 */
const go = new /** @type {Runtime} */ (Reflect.get(globalThis, "Go"))();
const status = document.getElementById("status");

/** Tells how much of the download has come. Its size is not known, since it may be compressed. @param {Response} download */
async function showProgress(download) {
  let loaded = 0;
  const count = (/** @type {Uint8Array} */ piece) => {
    loaded += piece.length;
    status?.replaceChildren(`Loading… ${(loaded / 1e6).toFixed(1)} MB`);
  };
  await download.body?.pipeTo(new WritableStream({ write: count }));
}

try {
  const download = await fetch("main.wasm");
  const counted = showProgress(download.clone());
  const [{ instance }] = await Promise.all([WebAssembly.instantiateStreaming(download, go.importObject), counted]);
  await go.run(instance);
} catch (error) {
  status?.replaceChildren(`The game did not start: ${error}`);
  throw error;
}

export {};
