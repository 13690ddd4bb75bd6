// Follows a running game, or a slot that a game is writing.

import { busy } from "./activity.js";
import { checkGame, game } from "./game.js";
import { report } from "./notice.js";
import { messageOf } from "./refusal.js";
import { following, pause, session } from "./session.js";

/** Milliseconds between two looks. A hidden page only tells a game that it is still open. */
const interval = { slot: 700, game: 300, hidden: 20_000 };

export async function follow() {
  let pressed = false;
  for (const type of ["pointerdown", "pointerup", "pointercancel", "pointermove"]) {
    addEventListener(type, (event) => {
      pressed = /** @type {PointerEvent} */ (event).buttons !== 0;
    });
  }
  // Redrawing under a click or an open editor would lose it.
  const wanted = () => following() && !pressed && !document.querySelector("dialog, .editor");

  let failures = 0;
  let spent = 0;
  let checked = 0;
  for (;;) {
    const usual = session.main?.save.game ? interval.game : interval.slot;
    await new Promise((resolve) => setTimeout(resolve, Math.max(usual, 2 * spent)));
    const { main } = session;
    if (main?.save.game && (!document.hidden || performance.now() - checked > interval.hidden)) {
      checked = performance.now();
      await checkGame(main);
      if (game.problem) continue;
    }
    if (!main || !wanted() || busy() || document.hidden) continue;
    const start = performance.now();
    try {
      const before = main.save;
      const save = await main.peek();
      failures = 0;
      if (main.save === before && wanted()) main.advance(save);
    } catch (error) {
      // One failure may be a game that is between two writes.
      failures++;
      if (failures < 3 || session.main !== main) continue;
      failures = 0;
      pause();
      report(`Following has stopped; press Live to try again. ${messageOf(error)}`);
    }
    spent = performance.now() - start;
  }
}
