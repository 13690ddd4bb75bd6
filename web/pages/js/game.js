// The state of the running game that the page inspects, and the requests that change it.

import { askAbout } from "./engine.js";
import { messageOf } from "./refusal.js";
import { send } from "./transport.js";

/** @typedef {import("./engine.js").Opened} Opened */

export const game = {
  /** @type {import("./protocol.js").Game | undefined} as the game last said */
  state: undefined,
  /** Why the game does not answer, if it does not. */
  problem: "",
  /** Counts this page's changes of the game. */
  changes: 0,
};

/** @type {(() => void)[]} */
const listeners = [];

/** @param {() => void} listener */
export const onGame = (listener) => listeners.push(listener);

/** @param {Partial<typeof game>} patch */
function note(patch) {
  Object.assign(game, patch);
  for (const listener of listeners) listener();
}

/** Asks the game for its state, which also tells it that the page is still open. @param {Opened} opened */
export async function checkGame(opened) {
  const { changes } = game;
  try {
    const state = /** @type {any} */ (await send({ op: "game", source: opened.origin.source }, {}));
    if (changes === game.changes) note({ state, problem: "" });
  } catch (error) {
    note({ problem: messageOf(error) });
  }
}

/**
 * Changes the game, and reads its world anew.
 * @template {"pause" | "step" | "switch" | "rewind" | "change"} Op
 * @param {import("./engine.js").Subject} subject
 * @param {Op} op
 * @param {import("./protocol.js").Request} [params]
 */
export async function command(subject, op, params = {}) {
  const { opened } = subject;
  const result = await askAbout(subject, op, { ...params, source: opened.origin.source });
  game.changes++;
  await checkGame(opened);
  opened.advance(await opened.peek());
  return result;
}
