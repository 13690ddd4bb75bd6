// Follows a slot that a game is writing.

import { report } from "./notice.js";
import { busy } from "./pane.js";
import { Refusal } from "./protocol.js";
import { route } from "./route.js";
import { change, open, session } from "./session.js";
import { send } from "./transport.js";

const interval = 700; // milliseconds

export async function follow() {
  let pressed = false;
  for (const type of ["pointerdown", "pointerup", "pointercancel", "pointermove"]) {
    addEventListener(type, (event) => {
      pressed = /** @type {PointerEvent} */ (event).buttons !== 0;
    });
  }
  // Redrawing under a click or an open editor would lose it.
  const wanted = () =>
    session.following &&
    !route.at &&
    session.edits.length === 0 &&
    !pressed &&
    !document.querySelector("dialog, .editor");

  for (let failures = 0, spent = 0; ; ) {
    await new Promise((resolve) => setTimeout(resolve, Math.max(interval, 2 * spent)));
    const { main } = session;
    if (!main?.save.live || !wanted() || busy() || document.hidden) continue;
    const start = performance.now();
    try {
      const save = /** @type {import("./protocol.js").Save} */ (
        await send({ op: "follow", moment: { save: main.save.id } }, {}).catch(async (error) => {
          if (error instanceof Refusal && error.code === "expired") return (await open(main)).save;
          throw error;
        })
      );
      failures = 0;
      if (save.id !== main.save.id && session.main === main && wanted())
        change({ main: { ...main, save }, undone: [] });
    } catch (error) {
      // One failure may be a game that is between two writes.
      if (++failures < 3) continue;
      failures = 0;
      change({ following: false });
      report(`Following has stopped; press Live to try again. ${error instanceof Error ? error.message : ""}`);
    }
    spent = performance.now() - start;
  }
}
