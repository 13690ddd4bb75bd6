// The open save, the one it is compared with, and the edits. The engine keeps nothing that cannot be
// sent again: edits travel with each request, and a save that it has forgotten is reopened.

import { track } from "./activity.js";
import { Refusal } from "./protocol.js";
import { route } from "./route.js";
import { send, useFullEngine } from "./transport.js";

/**
 * @typedef {import("./protocol.js").Results} Results
 * @typedef {import("./protocol.js").Params} Params
 * @typedef {import("./protocol.js").Edit} Edit
 * @typedef {{source: import("./protocol.js").Source, data?: Blob}} Origin
 * @typedef {Origin & {save: import("./protocol.js").Save}} Opened
 */

export const session = {
  /** @type {Opened | undefined} */
  main: undefined,
  /** @type {Opened | undefined} */
  other: undefined,
  /** @type {Edit[]} */
  edits: [],
  /** @type {Edit[]} */
  undone: [],
  /** The address at which the edits were made, and the commit that it meant: a live save moves on. */
  editedAt: "",
  editedCommit: "",
  following: true,
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onSession = (listener) => listeners.push(listener);

/** @param {Partial<typeof session>} patch */
export function change(patch) {
  Object.assign(session, patch);
  for (const listener of listeners) listener();
}

/** @returns {import("./protocol.js").Moment} what is on show */
export function moment() {
  const edits = route.at === session.editedAt ? session.edits : [];
  return { save: session.main?.save.id ?? "", at: edits.length > 0 ? session.editedCommit : route.at, edits };
}

/** Text that changes whenever what is on show does. */
export const momentKey = () => JSON.stringify(moment());

/**
 * @param {Origin} origin
 * @param {import("./transport.js").Options} options
 * @returns {Promise<Opened>}
 */
async function load({ source, data }, options) {
  try {
    const save = /** @type {any} */ (await send({ op: "open", source }, { ...options, data }));
    return { source, data, save };
  } catch (error) {
    if (!(error instanceof Refusal && error.code === "heavy" && useFullEngine())) throw error;
    options.onProgress?.({ label: "Loading the readers for this format", done: 0, total: 0 });
    return load({ source, data }, options);
  }
}

/**
 * @param {Origin} origin
 * @param {AbortSignal} [signal]
 */
export const open = (origin, signal) => track("Opening the save", signal, (options) => load(origin, options));

/** @type {Partial<Record<keyof Results, string>>} */
const labels = {
  rows: "Running the query",
  suspects: "Looking for suspects",
  changes: "Comparing",
  series: "Reading the log",
  first: "Searching the log",
  export: "Writing the save",
  csv: "Writing the CSV",
};

/**
 * Asks about the moment on show.
 * @template {keyof Results} Op
 * @param {Op} op
 * @param {Params | (() => Params)} params a function if they name a save, whose id can change
 * @param {AbortSignal} [signal]
 * @returns {Promise<Results[Op] & {data: Uint8Array<ArrayBuffer>}>}
 */
export function ask(op, params = {}, signal = undefined) {
  return track(labels[op] ?? "Working", signal, async (options) => {
    for (let attempt = 0; ; attempt++) {
      const request = { op, moment: moment(), ...(typeof params === "function" ? params() : params) };
      try {
        return /** @type {any} */ (await send(request, options));
      } catch (error) {
        const forgotten =
          error instanceof Refusal && (error.code === "expired" || (error.code === "heavy" && useFullEngine()));
        if (!forgotten || attempt === 2) throw error;
        await reopen();
      }
    }
  });
}

/** @type {Promise<void> | undefined} */
let reopening;

function reopen() {
  reopening ??= (async () => {
    for (const opened of [session.main, session.other]) {
      if (opened) opened.save = (await load(opened, {})).save;
    }
  })().finally(() => {
    reopening = undefined;
  });
  return reopening;
}

/**
 * Makes an edit if the engine accepts it, and returns the entity that it concerns.
 * @param {Edit} step
 */
export async function edit(step) {
  if (session.edits.length > 0 && route.at !== session.editedAt) {
    throw new Error("Your edits were made at another moment. Go back to them, or undo them, before editing this one.");
  }
  const edits = [...session.edits, step];
  const editedAt = route.at;
  const editedCommit = moment().at || (session.main?.save.newest ?? "");
  const { entity } = await ask("edit", () => ({ moment: { ...moment(), at: editedCommit, edits } }));
  change({ edits, undone: [], editedAt, editedCommit });
  return entity;
}

export const undo = () =>
  change({ edits: session.edits.slice(0, -1), undone: [...session.undone, ...session.edits.slice(-1)] });

export const redo = () =>
  change({ edits: [...session.edits, ...session.undone.slice(-1)], undone: session.undone.slice(0, -1) });
