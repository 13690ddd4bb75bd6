// A pane keeps a view up to date: it redraws when the view's inputs change, drops work that is
// overtaken, and turns failures into a state that says what to do.

import { button, empty } from "./controls.js";
import { div, fill } from "./dom.js";
import { isAbort, messageOf, Refusal } from "./protocol.js";
import { go, route } from "./route.js";
import { momentKey } from "./session.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} el
 * @property {() => unknown[]} inputs what the view depends on, beside the moment
 * @property {(signal: AbortSignal) => Promise<void>} update
 */

let running = 0;

/** Whether any pane is still catching up. */
export const busy = () => running > 0;

/**
 * @param {View} view
 * @param {(fault: Refusal | undefined) => void} [onQuery] told whether the query was understood
 */
export function pane(view, onQuery) {
  const problem = div("problem");
  const el = div("pane", view.el, problem);
  let drawn = "";
  let controller = new AbortController();

  /** @param {HTMLElement} [state] */
  function show(state) {
    fill(problem, state);
    problem.hidden = !state;
    view.el.hidden = Boolean(state);
  }

  async function refresh(force = false) {
    const inputs = momentKey() + JSON.stringify(view.inputs());
    if (inputs === drawn && !force) return;
    drawn = inputs;
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    running++;
    el.setAttribute("aria-busy", "true");
    try {
      await view.update(signal);
      show();
      onQuery?.(undefined);
    } catch (error) {
      if (signal.aborted) return;
      const again = button("Try again", () => refresh(true));
      if (error instanceof Refusal && error.code === "query" && onQuery) {
        onQuery(error);
        show(
          empty(
            "The query has a fault",
            "Correct the marked part above, or start again.",
            button("Clear the query", () => go({ q: "" })),
          ),
        );
      } else if (isAbort(error)) {
        show(empty("Cancelled", "Nothing was changed.", again));
      } else {
        show(
          empty(
            "This cannot be shown",
            messageOf(error),
            again,
            route.at && button("Go to the newest commit", () => go({ at: "" })),
          ),
        );
      }
    } finally {
      running--;
      if (!signal.aborted) el.removeAttribute("aria-busy");
    }
  }

  function suspend() {
    controller.abort();
    drawn = "";
  }

  show();
  return { el, refresh, suspend };
}
