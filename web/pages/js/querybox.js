// The query box: completion as you type, and faults marked where they are.

import { icon } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { go, onRoute, route } from "./route.js";
import { ask } from "./session.js";

export function queryBox() {
  /** @type {HTMLInputElement} */
  const input = h("input", {
    id: "query",
    type: "text",
    role: "combobox",
    "aria-label": "Query",
    "aria-autocomplete": "list",
    "aria-controls": "completions",
    "aria-describedby": "query-fault",
    "aria-expanded": false,
    placeholder: 'Filter, as in  Health.HP < 10 && !Dead  or  "text"',
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    input: typed,
    keydown,
    blur: close,
    scroll: () => marks.scrollTo(input.scrollLeft, 0),
  });
  const marks = h("div", { class: "query-marks", "aria-hidden": true });
  const fault = h("div", { id: "query-fault", class: "query-fault", role: "alert" });
  const menu = h("div", {
    id: "completions",
    class: "completions",
    role: "listbox",
    "aria-label": "Completions",
    hidden: true,
  });
  /** @type {import("./protocol.js").Results["complete"]} */
  let offer = { from: 0, to: 0, items: [] };
  let offeredFor = ""; // typing can run ahead of the offer
  let whole = false; // the word at the cursor is a name as it stands
  let chosen = -1;
  let lookup = new AbortController();

  function typed() {
    mark(undefined);
    chosen = -1;
    if (input.value === "") go({ q: "" });
    suggest();
  }

  async function suggest() {
    lookup.abort();
    lookup = new AbortController();
    const query = input.value;
    let next = offer;
    try {
      next = await ask("complete", { query, cursor: input.selectionStart ?? query.length }, lookup.signal);
    } catch {
      return; // whatever is wrong, running the query reports it
    }
    const choice = offer.items[chosen]?.text; // made while this answer was on its way
    offer = next;
    offeredFor = query;
    const word = query.slice(offer.from, offer.to);
    whole = offer.items.some((item) => item.text === word);
    offer.items = offer.items.filter((item) => item.text !== word);
    chosen = offer.items.findIndex((item) => item.text === choice);
    draw();
  }

  function draw() {
    const options = offer.items.map((item, i) => {
      const mousedown = (/** @type {MouseEvent} */ event) => {
        event.preventDefault();
        accept(i);
      };
      const attributes = { id: `completion-${i}`, role: "option", "aria-selected": i === chosen, mousedown };
      return h("div", attributes, span("", item.text), span("detail", item.detail));
    });
    fill(menu, options);
    menu.hidden = options.length === 0;
    menu.style.left = `min(${offer.from}ch, 50%)`;
    input.setAttribute("aria-expanded", String(!menu.hidden));
    if (chosen < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", `completion-${chosen}`);
    options[chosen]?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    lookup.abort();
    offer.items = [];
    chosen = -1;
    draw();
  }

  /** @param {number} i */
  function accept(i) {
    const to = Math.max(offer.from, offer.to + input.value.length - offeredFor.length);
    input.setRangeText(offer.items[i].text, offer.from, to, "end");
    close();
    typed();
  }

  /** Whether Tab has a word to complete. Typing may have made it whole since the offer came. */
  function unfinished() {
    const word = input.value.slice(offer.from, offer.to + input.value.length - offeredFor.length);
    if (offer.items.some((item) => item.text === word)) return false;
    return word !== "" && !(whole && input.value === offeredFor);
  }

  function submit() {
    close();
    input.value = input.value.trim();
    go({ q: input.value });
    input.dispatchEvent(new Event("query", { bubbles: true }));
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    const n = offer.items.length;
    if (event.key === "ArrowDown" && n === 0) suggest();
    else if (n > 0 && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
      chosen = event.key === "ArrowDown" ? (chosen + 1) % n : (Math.max(chosen, 0) + n - 1) % n;
      draw();
    } else if (event.key === "Tab" && !event.shiftKey && n > 0 && (chosen >= 0 || unfinished())) {
      accept(Math.max(chosen, 0));
    } else if (event.key === "Enter") {
      if (chosen >= 0) accept(chosen);
      else submit();
    } else if (event.key === "Escape" && n > 0) close();
    else return;
    event.preventDefault();
  }

  /** @param {import("./refusal.js").Refusal | undefined} error */
  function mark(error) {
    input.setAttribute("aria-invalid", String(Boolean(error)));
    fault.textContent = error?.message ?? "";
    fill(marks, error && [route.q.slice(0, error.from), h("mark", {}, route.q.slice(error.from, error.to) || " ")]);
    marks.scrollTo(input.scrollLeft, 0);
  }

  let applied = route.q;
  input.value = applied;
  onRoute(() => {
    if (applied === route.q) return;
    applied = route.q;
    input.value = applied;
  });

  return {
    el: h(
      "search",
      { class: "query" },
      div("query-line", icon("search"), div("query-field", marks, input, menu)),
      fault,
    ),
    focus: () => input.select(),
    submit,
    /** @param {import("./refusal.js").Refusal | undefined} error a fault of the query in the address */
    verdict: (error) => mark(input.value.trim() === route.q ? error : undefined),
  };
}
