// The Worker's entry. All requests to one isolate share one Go instance, since starting Go takes longer than a request
// may. Bodies pass by as streams, which Go does not read.
import "./wasm_exec.js";
import program from "./app.wasm";

/**
 * @typedef {(status: number, headers: string, body: BodyInit | null) => void} Reply
 * @typedef {(method: string, url: string, headers: string, body: ReadableStream | null, reply: Reply) => void} Handler
 */

/** @type {Handler | undefined} */
let handler;

/**
 * Go's main reads cairnWorker.env and sets cairnWorker.handler, before it first waits.
 * @param {object} env
 * @returns {Handler}
 */
function start(env) {
  const scope = /** @type {any} */ (globalThis);
  const go = new scope.Go();
  scope.cairnWorker = { env };
  go.exit = () => {
    handler = undefined; // It ran out of memory. The next request starts another.
  };
  go.run(new WebAssembly.Instance(program, go.importObject));
  return scope.cairnWorker.handler;
}

/** @param {string} text names and values on alternate lines */
function parseHeaders(text) {
  const headers = new Headers();
  const lines = text.split("\n");
  for (let i = 0; i + 1 < lines.length; i += 2) headers.append(lines[i], lines[i + 1]);
  return headers;
}

export default {
  /**
   * @param {Request} request
   * @param {object} env
   * @param {{waitUntil(work: Promise<unknown>): void}} context
   */
  async fetch(request, env, context) {
    handler ??= start(env);
    const handle = handler;
    /** @type {Promise<Parameters<Reply>>} */
    const answered = new Promise((resolve) => {
      const headers = [...request.headers].flat().join("\n");
      handle(request.method, request.url, headers, request.body, (...reply) => resolve(reply));
    });
    // Otherwise a client that hangs up would leave its put counted against the player's limits for ever.
    context.waitUntil(answered);
    const [status, headers, body] = await answered;
    return new Response(body, { status, headers: parseHeaders(headers) });
  },
};
