// A pane keeps a view up to date: it redraws when the view's inputs change, drops work that is
// overtaken, and turns failures into a state that says what to do.

import { occupy } from "./activity.js";
import { button, empty } from "./controls.js";
import { div, fill } from "./dom.js";
import { isAbort, messageOf, Refusal } from "./refusal.js";
import { go, route } from "./route.js";
import { pinAgain, session, shownIfAny, shownKey } from "./session.js";

/**
 * @typedef {object} View
 * @property {HTMLElement} el
 * @property {() => unknown[]} inputs what the view depends on, beside the world on show
 * @property {(signal: AbortSignal) => Promise<void>} update
 * @property {() => import("./dom.js").Child} [wayOut] a button that undoes what may have made it fail
 */

/** Has the pane around an element update its view, for a change that the address does not hold. @param {Element} el */
export const redraw = (el) => el.dispatchEvent(new Event("redraw", { bubbles: true }));

/**
 * @param {View} view
 * @param {(fault: Refusal | undefined) => void} [onQuery] told whether the query was understood
 */
export function pane(view, onQuery) {
  const problem = div("problem");
  const el = div("pane", view.el, problem);
  let drawn = "";
  /** The save that the view's elements were made from. */
  let source = session.main;
  let controller = new AbortController();
  el.addEventListener("redraw", () => {
    if (drawn && !view.el.hidden) refresh(true);
  });

  /** @param {HTMLElement} [state] */
  function show(state) {
    fill(problem, state);
    problem.hidden = !state;
    view.el.hidden = Boolean(state);
    el.classList.remove("foreign");
  }

  /** @param {unknown} error */
  function explain(error) {
    if (error instanceof Refusal && error.code === "query" && onQuery) {
      onQuery(error);
      const clear = button("Clear the query", () => go({ q: "" }));
      return empty("The query has a fault", "Correct the marked part above, or start again.", clear);
    }
    const again = button("Try again", () => (shownIfAny() ? refresh(true) : pinAgain()));
    if (isAbort(error)) return empty("Cancelled", "Nothing was changed.", again);
    const newest = route.at && button("Go to the newest commit", () => go({ at: "" }));
    return empty("This cannot be shown", messageOf(error), again, view.wayOut?.(), newest);
  }

  async function refresh(force = false) {
    const inputs = shownKey() + JSON.stringify(view.inputs());
    if (inputs === drawn && !force && shownIfAny()) return;
    drawn = inputs;
    controller.abort();
    controller = new AbortController();
    const { signal } = controller;
    el.setAttribute("aria-busy", "true");
    // What is left of another save must not be seen under this one's name, however long this one takes.
    el.classList.toggle("foreign", source !== session.main);
    try {
      await occupy(() => view.update(signal));
      signal.throwIfAborted();
      source = session.main;
      show();
      onQuery?.(undefined);
    } catch (error) {
      if (signal.aborted) return;
      show(explain(error));
    }
    el.removeAttribute("aria-busy");
  }

  function suspend() {
    controller.abort();
    drawn = "";
    el.removeAttribute("aria-busy");
  }

  show();
  return { el, refresh, suspend };
}
