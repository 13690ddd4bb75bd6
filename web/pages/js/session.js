// What the page shows. The address and the session say what is wanted; the engine pins that moment; and the
// result is one frozen value, from which every view, label and download is derived.

import { askAbout, onReading } from "./engine.js";
import { command } from "./game.js";
import { dismiss } from "./notice.js";
import { go, route } from "./route.js";

/**
 * @typedef {import("./protocol.js").Edit} Edit
 * @typedef {import("./engine.js").Opened} Opened
 *
 * @typedef {object} Draft The edits, which belong to one moment.
 * @property {string} at the key of that moment
 * @property {string} tick
 * @property {Edit[]} edits
 * @property {Edit[]} undone the next to redo comes last
 *
 * @typedef {object} Shown
 * @property {Opened} opened
 * @property {import("./protocol.js").Save} save the reading to which commit and before refer
 * @property {string} at the key of the moment
 * @property {Edit[]} edits those that are applied to it
 * @property {string} tick
 * @property {number} time
 * @property {import("./protocol.js").Commit | null} commit null if the log does not hold the moment
 * @property {number} before how many commits come before it
 * @property {string} after the tick of the last of those, if there is one
 * @property {boolean} running it is the world of a running game, and no commit
 */

/** @type {Draft} */
export const noDraft = { at: "", tick: "", edits: [], undone: [] };

export const session = {
  /** @type {Opened | undefined} */
  main: undefined,
  /** @type {Opened | undefined} the second save of a comparison */
  other: undefined,
  draft: noDraft,
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onSession = (listener) => listeners.push(listener);

/** @param {Partial<typeof session>} patch */
export function change(patch = {}) {
  Object.assign(session, patch);
  for (const listener of listeners) listener();
}

onReading(change);

/** @type {Readonly<Shown> | undefined} */
let pinned;
/** @type {unknown} why nothing is pinned */
let failure;
/** What the last call of pin wanted. */
let lastWanted = "";
/** @type {AbortController | undefined} the request to pin it, while that is under way */
let pinning;

/** Returns what is on show, or throws the reason why nothing is. */
export function shown() {
  if (!pinned) throw failure;
  return pinned;
}

/** Returns what is on show, if anything is. */
export const shownIfAny = () => pinned;

/** Text that changes whenever the world on show does. */
export const shownKey = () => JSON.stringify(pinned ? [pinned.opened.number, pinned.at, pinned.edits] : lastWanted);

/**
 * Brings what is on show in line with the address and the session. It returns true if it already is.
 * Otherwise the session's listeners are called once it is.
 * @param {Opened} opened
 */
export function pin(opened) {
  const { draft } = session;
  const compared = route.vs === "file" || route.vs === "source" ? "" : route.vs;
  const keep = [draft.at, compared].filter(Boolean);
  const wanted = JSON.stringify([opened.number, opened.save.id, route.at, keep, draft.edits]);
  if (wanted === lastWanted) return !pinning;
  lastWanted = wanted;
  pinning?.abort();
  pinning = new AbortController();
  const { signal } = pinning;
  const { save } = opened;

  /** @param {Shown | undefined} next */
  function settle(next, error = /** @type {unknown} */ (undefined)) {
    if (signal.aborted) return;
    pinned = next && Object.freeze(next);
    failure = error;
    pinning = undefined;
    change();
  }
  // What is on show stays so until the answer comes, and the user may pause at it meanwhile.
  if (pinned?.opened === opened) keep.push(pinned.at);
  askAbout({ opened, at: route.at, edits: [] }, "pin", { keep }, signal).then(
    ({ key, tick, time, commit, before, after, running }) => {
      const edits = key === draft.at ? draft.edits : [];
      settle({ opened, save, at: key, edits, tick, time, commit, before, after, running });
    },
    (error) => settle(undefined, error),
  );
  return false;
}

/** Tries again to pin a moment, after a failure. */
export function pinAgain() {
  lastWanted = "";
  change();
}

/**
 * Asks about what is on show.
 * @template {keyof import("./protocol.js").Results} Op
 * @param {Op} op
 * @param {Parameters<typeof askAbout>[2]} [params]
 * @param {AbortSignal} [signal]
 */
export const ask = async (op, params, signal) => askAbout(shown(), op, params, signal);

/** Whether the page moves on with a running game. An address that names a moment pauses it. */
export const following = () => Boolean(session.main?.save.live) && !route.at;

/** Stays at the moment on show. */
export function pause() {
  if (pinned && following()) go({ at: pinned.at }, { replace: true });
}

/** Edits are tried one after another, each on top of those before it. */
let editing = Promise.resolve("");

/**
 * Makes an edit of the moment on show if the engine accepts it, and returns the entity that it concerns. The
 * world of a running game is edited in the game, and any other in a copy.
 * @param {Edit} step
 */
export async function edit(step) {
  const { opened, at, tick, running } = shown();
  const attempt = async () => {
    if (running) {
      const { entity } = await command({ opened, at, edits: [step] }, "change");
      dismiss();
      go({ at: "" }, { replace: true });
      return entity;
    }
    const { draft } = session;
    if (draft.edits.length > 0 && draft.at !== at) {
      throw new Error(`Your edits are at tick ${draft.tick}. Go back to them, or undo them, before editing another.`);
    }
    const edits = [...draft.edits, step];
    const { entity } = await askAbout({ opened, at, edits }, "edit");
    if (session.main === opened) showDraft({ at, tick, edits, undone: [] });
    return entity;
  };
  editing = editing.then(attempt, attempt);
  return editing;
}

/** Changes the edits, and goes to their moment, so that no change of them happens out of sight. @param {Draft} draft */
function showDraft(draft) {
  const there = pinned?.at === draft.at;
  session.draft = draft;
  dismiss();
  if (!there || following()) go({ at: draft.at }, { replace: there });
  change();
}

export function undo() {
  const { draft } = session;
  const last = draft.edits.at(-1);
  if (last) showDraft({ ...draft, edits: draft.edits.slice(0, -1), undone: [...draft.undone, last] });
}

export function redo() {
  const { draft } = session;
  const next = draft.undone.at(-1);
  if (next) showDraft({ ...draft, edits: [...draft.edits, next], undone: draft.undone.slice(0, -1) });
}
