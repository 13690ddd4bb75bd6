// The controls of a running game, above the scrubber.

import { button } from "./controls.js";
import { fill, h, span } from "./dom.js";
import { command, game, onGame } from "./game.js";
import { report } from "./notice.js";
import { go } from "./route.js";
import { session, shownIfAny } from "./session.js";

/**
 * Changes the game, and shows what it is now.
 * @param {"pause" | "step" | "rewind"} op
 * @param {import("./protocol.js").Request} [params]
 */
async function control(op, params) {
  const { main } = session;
  if (!main) return;
  await command({ opened: main, at: shownIfAny()?.at ?? "", edits: [] }, op, params);
  go({ at: "" });
}

function describe() {
  const { state, problem } = game;
  if (problem) return `Out of touch: ${problem}`;
  if (!state) return "Asking the game…";
  return state.paused ? `The game is paused at tick ${state.tick}` : `The game is at tick ${state.tick}`;
}

/** Says what an edit of the moment on show would do. */
function effectOfEdits() {
  const shown = shownIfAny();
  if (!shown || !game.state) return "";
  if (!shown.running) return "This is the past. Edits change a copy.";
  return game.state.editable ? "Edits change the game." : "Read only";
}

export function gameBar() {
  let working = false;

  /** @param {Parameters<typeof control>} request */
  async function press(...request) {
    if (working) return;
    working = true;
    el.setAttribute("aria-busy", "true");
    await control(...request).catch(report);
    el.removeAttribute("aria-busy");
    working = false;
  }

  // The buttons stay the same elements, so that no click is lost to a redraw.
  const pause = button("Pause game", () => press("pause", { on: !game.state?.paused }));
  const step = button("Step", () => press("step"));
  const rewind = button("Go back to here", () => press("rewind"), { icon: "undo" });
  step.title = "Run one tick, and pause";
  rewind.title =
    "Take the game back to the moment on show. Unless the slot is manual, the present stays in the timeline.";
  const status = h("b", { class: "game-status" });
  const note = span("detail");
  const trouble = span("");
  const el = h("section", { class: "gamebar", "aria-label": "Running game" });
  el.append(pause, step, rewind, status, trouble, span("spacer"), note);

  function refresh() {
    const save = session.main?.save;
    el.hidden = !save?.game;
    if (!save?.game) return;
    const editable = Boolean(game.state?.editable);
    const label = game.state?.paused ? "Resume game" : "Pause game";
    if (pause.textContent !== label) pause.textContent = label;
    pause.hidden = !editable;
    step.hidden = !editable;
    rewind.hidden = !editable || !shownIfAny()?.commit;
    for (const control of [pause, step, rewind]) control.disabled = Boolean(game.problem);
    status.textContent = describe();
    status.classList.toggle("v-bad", Boolean(game.problem));
    fill(trouble, save.trouble && span("v-bad", save.trouble));
    note.textContent = effectOfEdits();
  }

  onGame(refresh);
  return { el, refresh };
}
