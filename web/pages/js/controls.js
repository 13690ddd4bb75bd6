// The small controls that every view shares.

import { div, fill, h, span, svg } from "./dom.js";
import { go, href } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

const icons = {
  add: "M8 3v10M3 8h10",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3.2M8 11.6v.1",
  chart: "M2 2v12h12M4.5 10.5l3-4 2.5 2 3.5-5",
  check: "M3 8.5l3.3 3.3L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2v8M4.5 7L8 10.3 11.5 7M3 13.5h10",
  edit: "M2.5 13.5l.7-3 8-8 2.3 2.3-8 8z",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  flip: "M5 13V3M2.5 5.5L5 3l2.5 2.5M11 3v10M8.5 10.5L11 13l2.5-2.5",
  folder: "M2 3.5h4l1.5 2H14v7H2z",
  last: "M4 3.5L9 8l-5 4.5M12 3.5v9",
  minus: "M3 8h10",
  next: "M6 3.5L10.5 8 6 12.5",
  previous: "M10 3.5L5.5 8l4.5 4.5",
  redo: "M10.5 3l3 3-3 3M13 6H6.5a3.5 3.5 0 000 7H9",
  search: "M11.5 7a4.5 4.5 0 11-9 0 4.5 4.5 0 019 0zM10.3 10.3L14 14",
  theme: "M14 8A6 6 0 112 8a6 6 0 0112 0zM8 2v12M10 3v10M12 4.5v7",
  trash: "M3 4.5h10M6 4.5V2.5h4v2M4.5 4.5l.5 9h6l.5-9",
  undo: "M5.5 3l-3 3 3 3M3 6h6.5a3.5 3.5 0 010 7H7",
};

/** @param {keyof typeof icons} name */
export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: icons[name] }));

/**
 * @param {keyof typeof icons} name
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} click
 */
export const iconButton = (name, label, click) =>
  h("button", { type: "button", class: "tool", "aria-label": label, title: label, click }, icon(name));

/**
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} click
 * @param {{icon?: keyof typeof icons, primary?: boolean}} look
 */
export const button = (label, click, look = {}) =>
  h(
    "button",
    { type: "button", class: look.primary ? "button primary" : "button", click },
    look.icon && icon(look.icon),
    label,
  );

/**
 * A link to the present address with some of its parts changed.
 * @param {import("./route.js").Patch} patch
 * @param {string} className
 * @param {Child[]} children
 */
export function link(patch, className, ...children) {
  const click = (/** @type {MouseEvent} */ event) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(patch);
  };
  return h("a", { href: href(patch), class: className, click }, ...children);
}

/**
 * @param {string} id
 * @param {string} [label]
 */
export const entityLink = (id, label) => link({ e: id }, "entity-link", `#${id}`, label && span("label", ` ${label}`));

/**
 * What a view shows in place of content: what happened, and what to do next.
 * @param {string} title
 * @param {string} advice
 * @param {Child[]} actions
 */
export const empty = (title, advice, ...actions) =>
  div("empty", h("h2", {}, title), h("p", {}, advice), actions.some(Boolean) && div("actions", actions));

/**
 * A labelled list of choices. It is rebuilt only when they change, so a live save does not close it.
 * @param {string} label
 * @param {(value: string) => unknown} choose
 * @param {{action?: boolean}} options the choice is an action, so arrows only browse and Enter makes it
 */
export function picker(label, choose, { action = false } = {}) {
  let browsing = false;
  /** @type {HTMLSelectElement} */
  const select = h("select", {
    "aria-label": label,
    change() {
      if (!browsing) choose(select.value);
    },
    pointerdown() {
      browsing = false;
    },
    keydown(/** @type {KeyboardEvent} */ event) {
      const chosen = browsing && event.key === "Enter";
      // Enter, Space and Alt open the list, and a choice from the open list is meant.
      browsing = action && event.key !== "Enter" && event.key !== " " && !event.altKey;
      if (!chosen) return;
      event.preventDefault();
      choose(select.value);
    },
    blur() {
      if (browsing) select.selectedIndex = 0;
      browsing = false;
    },
  });
  let shown = "";
  return {
    el: h("label", { class: "picker" }, label, select),
    /**
     * @param {string[][]} choices each a value and, if it differs, its text
     * @param {string} value
     */
    set(choices, value) {
      if (shown !== JSON.stringify(choices)) {
        fill(
          select,
          choices.map(([value, text]) => h("option", { value }, text ?? value)),
        );
      }
      shown = JSON.stringify(choices);
      if (select.value !== value && !browsing) select.value = value;
    },
  };
}

/**
 * Shows a modal dialog, which leaves the page when it is closed.
 * @param {string} title
 * @param {Child[]} children
 */
export function dialog(title, ...children) {
  /** @type {HTMLDialogElement} */
  const element = h("dialog", { "aria-label": title, close });
  const opener = document.activeElement;
  const home = /** @type {HTMLElement | null | undefined} */ (opener?.parentElement?.closest("[tabindex]"));
  function close() {
    element.remove();
    // The browser gives the focus back to the opener, unless that has been redrawn or hidden.
    if (document.activeElement === document.body) home?.focus({ preventScroll: true });
  }
  fill(
    element,
    div("dialog-head", h("h2", {}, title)),
    children,
    iconButton("close", "Close", () => element.close()),
  );
  document.body.append(element);
  element.showModal();
  return element;
}
