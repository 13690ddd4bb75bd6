// The handle that resizes the inspector, by pointer or by arrow keys.

import { h } from "./dom.js";

const narrowest = 260;
const widest = 900;

/** @param {HTMLElement} panel whose left edge the handle is */
export function splitter(panel) {
  /** @param {number} width */
  function resize(width) {
    const bounded = Math.round(Math.max(narrowest, Math.min(widest, width)));
    panel.style.width = `${bounded}px`;
    handle.setAttribute("aria-valuenow", String(bounded));
  }
  const handle = h("div", {
    class: "splitter",
    role: "separator",
    tabindex: 0,
    "aria-label": "Width of the inspector",
    "aria-orientation": "vertical",
    "aria-valuemin": narrowest,
    "aria-valuemax": widest,
    "aria-valuenow": 380,
    pointerdown(/** @type {PointerEvent} */ event) {
      event.preventDefault();
      handle.setPointerCapture(event.pointerId);
    },
    pointermove(/** @type {PointerEvent} */ event) {
      if (handle.hasPointerCapture(event.pointerId)) resize(panel.getBoundingClientRect().right - event.clientX);
    },
    keydown(/** @type {KeyboardEvent} */ event) {
      const step = { ArrowLeft: 24, ArrowRight: -24 }[event.key];
      if (step) resize(panel.offsetWidth + step);
    },
  });
  return handle;
}
