// Runs wasm/viewer. A message with a request starts it; one with only an id cancels it.

import { bytes } from "./format.js";
import { callGame } from "./games.js";

const scope = /** @type {any} */ (globalThis);

/**
 * Whether a database is one of store/idb's. Opening it without a version changes nothing.
 * @param {string} name
 */
const holdsSaves = (name) =>
  new Promise((resolve) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => request.transaction?.abort(); // it was deleted meanwhile
    request.onerror = () => resolve(false);
    request.onsuccess = () => {
      resolve(["heads", "pieces"].every((store) => request.result.objectStoreNames.contains(store)));
      request.result.close();
    };
  });

scope.cairn = {
  callGame,
  async databases() {
    const names = (await indexedDB.databases()).map(({ name }) => name ?? "");
    const ours = await Promise.all(names.map(holdsSaves));
    return names.filter((_, i) => ours[i]);
  },
};

/** Tells the page how much of the engine has come, as it passes. @param {Response} download */
function counted({ body, headers }) {
  const total = headers.has("Content-Encoding") ? 0 : Number(headers.get("Content-Length"));
  let done = 0;
  /** @type {TransformerTransformCallback<Uint8Array, Uint8Array>} */
  const transform = (piece, stream) => {
    done += piece.length;
    scope.postMessage({ loading: { label: `Loading the viewer, ${bytes(done)}`, done, total } });
    stream.enqueue(piece);
  };
  return body?.pipeThrough(new TransformStream({ transform }));
}

async function start() {
  const runtime = "../wasm_exec.js";
  await import(runtime);
  const go = new scope.Go();
  const response = await fetch(location.search === "?full" ? "../viewer-full.wasm" : "../viewer.wasm");
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  // Not every static host knows the type that streaming compilation insists on.
  const typed = new Response(counted(response), { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(typed, go.importObject);
  scope.postMessage({ loading: { label: "Opening the save", done: 0, total: 0 } });
  go.run(instance).then(() =>
    scope.postMessage({
      fatal: "The viewer's engine stopped, perhaps out of memory. Open a large save with `cairn view`.",
    }),
  );
}

let queue = start();

scope.onmessage = (/** @type {MessageEvent<{id: number, request?: string, data?: Blob}>} */ event) => {
  const { id, request, data } = event.data;
  queue = queue.then(async () => {
    if (!request) return scope.cairn.cancel(id);
    let files;
    try {
      files = new Uint8Array((await data?.arrayBuffer()) ?? new ArrayBuffer(0));
    } catch {
      const message = "The file has changed or moved since it was chosen. Choose it again.";
      return scope.postMessage({ id, line: JSON.stringify({ error: { code: "unreadable", message } }) });
    }
    scope.cairn.serve(id, request, files, (/** @type {string} */ line, /** @type {Uint8Array} */ data) =>
      scope.postMessage({ id, line, data }, [data.buffer]),
    );
  });
  queue.catch((error) =>
    scope.postMessage({
      fatal: `The viewer's engine did not load (${error.message}). Check the connection, and try again.`,
    }),
  );
};

queue.catch(() => {}); // reported to the first request
