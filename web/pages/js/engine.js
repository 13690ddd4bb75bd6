// Opens saves in the engine, and asks about them. A save that the engine has forgotten is opened again.

import { track } from "./activity.js";
import { Refusal } from "./refusal.js";
import { send, useFullEngine } from "./transport.js";

/**
 * @typedef {import("./protocol.js").Results} Results
 * @typedef {import("./protocol.js").Request} Request
 * @typedef {import("./protocol.js").Save} Save
 * @typedef {{source: import("./protocol.js").Source, data?: Blob}} Origin
 */

/** @type {Partial<Record<keyof Results, string>>} */
const labels = {
  pin: "Going to that moment",
  rows: "Running the query",
  suspects: "Looking for suspects",
  changes: "Comparing",
  series: "Reading the log",
  first: "Searching the log",
  export: "Writing the save",
  csv: "Writing the CSV",
};

/** @param {unknown} error */
const needsFullEngine = (error) => error instanceof Refusal && error.code === "heavy" && useFullEngine();

/**
 * @param {"open" | "follow"} op
 * @param {Origin} origin
 * @param {import("./transport.js").Options} options
 * @returns {Promise<Save>}
 */
async function read(op, origin, options) {
  try {
    return /** @type {any} */ (await send({ op, source: origin.source }, { ...options, data: origin.data }));
  } catch (error) {
    if (!needsFullEngine(error)) throw error;
    options.onProgress?.({ label: "Loading the readers for this format", done: 0, total: 0 });
    return read(op, origin, options);
  }
}

/** @type {(() => void)[]} */
const listeners = [];

/** Calls the listener whenever an open save has been read anew. @param {() => void} listener */
export const onReading = (listener) => listeners.push(listener);

let count = 0;

/** A save that is open. The keys of its moments mean the same in each of its readings. */
export class Opened {
  /** @type {Promise<void> | undefined} */
  #renewing;

  /**
   * @param {Origin} origin
   * @param {Save} save
   */
  constructor(origin, save) {
    count++;
    /** Tells it from every other save that this page has opened. */
    this.number = count;
    this.origin = origin;
    /** The latest reading. */
    this.save = save;
  }

  /** Reads the source, and returns the reading without using it. */
  peek() {
    return read(this.save.live ? "follow" : "open", this.origin, {});
  }

  /** @param {Save} save a later reading */
  advance(save) {
    if (save.id === this.save.id) return;
    this.save = save;
    for (const listener of listeners) listener();
  }

  /** Reads the source again, once for all who ask at the same time. */
  renew() {
    this.#renewing ??= this.peek()
      .then((save) => this.advance(save))
      .finally(() => {
        this.#renewing = undefined;
      });
    return this.#renewing;
  }
}

/**
 * @param {Origin} origin
 * @param {AbortSignal} [signal]
 */
export const open = (origin, signal) =>
  track("Opening the save", signal, async (options) => new Opened(origin, await read("open", origin, options)));

/**
 * A world, as a page names it.
 * @typedef {{opened: Opened, at: string, edits: import("./protocol.js").Edit[]}} Subject
 */

/** @param {Subject} subject */
const momentOf = ({ opened, at, edits }) => ({ save: opened.save.id, at, edits });

/**
 * Asks about a world.
 * @template {keyof Results} Op
 * @param {Subject} subject
 * @param {Op} op
 * @param {Request & {baseline?: Subject}} params baseline is what changes are counted from
 * @param {AbortSignal} [signal]
 * @returns {Promise<Results[Op] & {data: Uint8Array<ArrayBuffer>}>}
 */
export function askAbout(subject, op, { baseline, ...params } = {}, signal = undefined) {
  const attempts = 3;
  return track(labels[op] ?? "Working", signal, async (options) => {
    for (let attempt = 1; ; attempt++) {
      const request = { op, moment: momentOf(subject), against: baseline && momentOf(baseline), ...params };
      try {
        return /** @type {any} */ (await send(request, options));
      } catch (error) {
        const forgotten = (error instanceof Refusal && error.code === "expired") || needsFullEngine(error);
        if (!forgotten || attempt === attempts) throw error;
        await subject.opened.renew();
        await baseline?.opened.renew();
      }
    }
  });
}
