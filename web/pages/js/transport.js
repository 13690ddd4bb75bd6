// Carries requests to the engine: wasm in a Web Worker on the static site, or the server behind `cairn view`.

import { leaveGames } from "./games.js";
import { Refusal, refusal } from "./refusal.js";

/**
 * @typedef {import("./protocol.js").Progress} Progress
 * @typedef {{result?: object, error?: import("./protocol.js").Failure, progress?: Progress}} Reply
 * @typedef {{signal?: AbortSignal, data?: Blob, onProgress?: (progress: Progress) => void}} Options
 * @typedef {{reply: Reply, data: Uint8Array<ArrayBuffer>}} Answer
 */

export const served = document.documentElement.dataset.backend === "server";

/** Names this page to the engine, which keeps the moments that each page has pinned. */
const page = crypto.getRandomValues(new Uint32Array(4)).join("-");
const headers = { "Content-Type": "application/x-cairn-request" };

// A page that may come back from the browser's cache keeps its pins.
addEventListener("pagehide", ({ persisted }) => {
  if (!served) return leaveGames(page);
  if (persisted) return;
  const body = `${JSON.stringify({ op: "release", page })}\n`;
  fetch("api", { method: "POST", headers, body, keepalive: true }).catch(() => {}); // a server that is gone holds nothing
});

/**
 * Sends one request. The result's `data` holds any bytes that came with it.
 * @param {import("./protocol.js").Request} request
 * @param {Options} options
 */
export async function send(request, options) {
  options.signal?.throwIfAborted();
  const { reply, data } = await (served ? post : tell)(JSON.stringify({ ...request, page }), options);
  options.signal?.throwIfAborted();
  if (reply.error) throw new Refusal(reply.error);
  return { ...reply.result, data };
}

/**
 * The body is a line of JSON and any bytes. So is the response, after its lines of progress.
 * @param {string} request
 * @param {Options} options
 * @returns {Promise<Answer>}
 */
async function post(request, { signal, data, onProgress }) {
  try {
    const response = await fetch("api", {
      method: "POST",
      headers,
      body: data ? new Blob([request, "\n", data]) : `${request}\n`,
      signal,
    });
    if (!response.ok || !response.body) throw refusal("server", `The server refused: ${await response.text()}`);
    const reader = response.body.getReader();
    /** @type {Uint8Array<ArrayBuffer>[]} */
    let pieces = [];
    /** @type {Reply | undefined} */
    let reply;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      let piece = read.value;
      for (let end = piece.indexOf(10); !reply && end >= 0; end = piece.indexOf(10)) {
        /** @type {Reply} */
        const line = JSON.parse(new TextDecoder().decode(join([...pieces, piece.subarray(0, end)])));
        pieces = [];
        piece = piece.subarray(end + 1);
        if (line.progress) onProgress?.(line.progress);
        else reply = line;
      }
      pieces.push(piece);
    }
    if (reply) return { reply, data: join(pieces) };
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
  }
  throw refusal("server", "The server does not answer. Start it again, then reload this page.");
}

/** @param {Uint8Array[]} pieces */
function join(pieces) {
  const all = new Uint8Array(pieces.reduce((n, piece) => n + piece.length, 0));
  let at = 0;
  for (const piece of pieces) {
    all.set(piece, at);
    at += piece.length;
  }
  return all;
}

/** @type {Map<number, {resolve: (answer: Answer) => void, reject: (error: unknown) => void, options: Options}>} */
const pending = new Map();
/** @type {Worker | undefined} */
let worker;
let engine = "light";
let lastID = 0;

const address = () => new URL(`worker.js?${engine}`, import.meta.url).href;
// The only script address that the page's policy lets through.
const policy = /** @type {any} */ (globalThis).trustedTypes?.createPolicy("cairn", { createScriptURL: address });

/** Starts loading the engine, so that it is ready when a save is chosen. */
export function warmUp() {
  if (served || worker) return;
  worker = new Worker(policy?.createScriptURL("") ?? address(), { type: "module" });
  worker.onerror = () => fail("The viewer's engine did not load. Check the connection, then reload this page.");
  worker.onmessage = ({ data: { id, line, data, fatal, loading } }) => {
    if (fatal) return fail(fatal);
    if (loading) {
      for (const { options } of pending.values()) options.onProgress?.(loading);
      return;
    }
    /** @type {Reply} */
    const reply = JSON.parse(line);
    if (reply.progress) return pending.get(id)?.options.onProgress?.(reply.progress);
    pending.get(id)?.resolve({ reply, data });
    pending.delete(id);
  };
}

/** Swaps the engine for the one with the heavy readers, which forgets the open saves. */
export function useFullEngine() {
  if (served || engine === "full") return false;
  engine = "full";
  stop("expired", "The engine was replaced. Try again.");
  return true;
}

/** The next request starts the light engine, which may load where the full one did not. @param {string} message */
function fail(message) {
  engine = "light";
  stop("server", message);
}

/**
 * @param {string} code
 * @param {string} message
 */
function stop(code, message) {
  worker?.terminate();
  worker = undefined;
  for (const { reject } of pending.values()) reject(refusal(code, message));
  pending.clear();
}

/**
 * @param {string} request
 * @param {Options} options
 * @returns {Promise<Answer>}
 */
function tell(request, options) {
  warmUp();
  lastID++;
  const id = lastID;
  const { signal } = options;
  /** @type {Promise<Answer>} */
  const answer = new Promise((resolve, reject) => pending.set(id, { resolve, reject, options }));
  const cancel = () => {
    worker?.postMessage({ id });
    pending.get(id)?.reject(signal?.reason);
    pending.delete(id);
  };
  signal?.addEventListener("abort", cancel);
  worker?.postMessage({ id, request, data: options.data });
  return answer.finally(() => signal?.removeEventListener("abort", cancel));
}
