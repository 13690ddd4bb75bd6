// The entities as a table, with a column for each field.

import { button, dialog, empty, link, picker } from "../controls.js";
import { div, fill, h, span, styled } from "../dom.js";
import { downloadCSV } from "../download.js";
import { entities } from "../format.js";
import { pageSize, virtualList } from "../list.js";
import { report } from "../notice.js";
import { go, route } from "../route.js";
import { ask, edit, session } from "../session.js";
import { valueClass } from "../value.js";

/** @typedef {import("../protocol.js").Field} Field */

const idWidth = 88;
const characterWidth = 7.3;

const hiddenNames = () => route.hide.split("\n").filter(Boolean);

const order = () => ({
  query: route.q,
  sort: route.sort.replace(/^-/, ""),
  descending: route.sort.startsWith("-"),
  hidden: hiddenNames(),
});

const spawn = () => edit({ op: "spawn" }).then((e) => go({ e }), report);

/** The query, with one more condition. @param {string} condition */
export function and(condition) {
  if (!route.q) return condition;
  const hasOr = /\|\||\bor\b/i.test(route.q);
  return hasOr ? `(${route.q}) && ${condition}` : `${route.q} && ${condition}`;
}

/** @param {import("../protocol.js").Cell} cell */
function cellContent({ text, kind, ref }) {
  if (!ref) return kind === "dangling" ? `#${text} (dead)` : text;
  const anchor = link({ e: ref }, "entity-link", `#${ref}`);
  anchor.tabIndex = -1;
  return anchor;
}

/** How the table is sorted by a column, if it is. @param {string} key */
function directionOf(key) {
  if (route.sort === key) return "ascending";
  return route.sort === `-${key}` ? "descending" : undefined;
}

/** A click on a header sorts up, then down, then by entity again. @param {string} key */
function nextSort(key) {
  if (route.sort === key) return `-${key}`;
  return route.sort === `-${key}` ? "" : key;
}

/** What to show when a query finds nothing. */
export const noMatch = () =>
  route.q
    ? empty(
        "No entity matches",
        "Loosen the query, or look for a moment when it held.",
        button("Clear the query", () => go({ q: "" })),
        button("Search the log", () => go({ view: "timeline" })),
      )
    : empty(
        "This save has no entities",
        "Its resources may still hold data.",
        button("See the resources", () => go({ view: "resources" })),
      );

/** @param {import("../protocol.js").Schema[]} groups */
function columnsDialog(groups) {
  const change = () => {
    const off = [...box.querySelectorAll("input")].filter((input) => !input.checked).map((input) => input.value);
    const elsewhere = hiddenNames().filter((name) => !groups.some(({ short }) => short === name));
    go({ hide: [...elsewhere, ...off].join("\n") }, { replace: true });
  };
  const choices = groups.map(({ short, name }) =>
    h(
      "label",
      { class: "choice" },
      h("input", { type: "checkbox", value: short, checked: !hiddenNames().includes(short), change }),
      short,
      span("detail", name),
    ),
  );
  const box = dialog(
    "Columns",
    h("p", {}, "The components to show, of those that these entities have."),
    div("choices", choices),
  );
}

/** @returns {import("../pane.js").View} */
export function tableView() {
  /** @type {{left: number, width: number}[]} */
  let places = [];
  /** @type {Field[]} */
  let columns = [];
  /** @type {import("../protocol.js").Schema[]} */
  let groups = [];
  /** @type {Map<string, number>} columns only grow, so that a live save does not make them jump */
  const widths = new Map();
  const head = h("div", { class: "grid-head", role: "row", "aria-rowindex": 1, keydown: moveAlongHead });
  /** The one column whose header Tab stops at. Arrows lead to the others. */
  let tabStop = "";
  const narrow = picker("Only with", (name) => name && go({ q: and(name) }), { action: true });
  const status = h("span", { class: "status", role: "status" });

  /**
   * @param {HTMLElement} element
   * @param {number} column
   */
  const placed = (element, column) =>
    styled(element, { left: `${places[column].left}px`, width: `${places[column].width}px` });

  const list = virtualList({
    label: "Entities",
    role: "grid",
    head,
    // Most cells of an ECS table are empty, and those have no element.
    render: (/** @type {import("../protocol.js").Row} */ { id, cells }, index) =>
      h(
        "div",
        { role: "row", "aria-rowindex": index + 2, "data-id": id },
        h("div", { role: "rowheader", class: "id" }, `#${id}`),
        cells.map((cell) => {
          const { column, text, kind } = cell;
          const title = text.length * characterWidth > places[column].width - 16 && text;
          return placed(
            h(
              "div",
              { role: "gridcell", class: `cell ${valueClass(kind, text)}`, "aria-colindex": column + 2, title },
              cellContent(cell),
            ),
            column,
          );
        }),
      ),
    locate: async (signal) => (await ask("rows", { ...order(), entity: route.e }, signal)).position,
    selected: ({ id }) => id === route.e,
    choose: ({ id }, byArrow) => go({ e: id }, { replace: byArrow && Boolean(route.e) }),
  });

  /**
   * @param {string} key
   * @param {string} group
   * @param {string} name
   */
  function header(key, group, name) {
    const click = () => go({ sort: nextSort(key) });
    const focus = () => {
      tabStop = key;
      for (const other of head.querySelectorAll("button")) other.tabIndex = other === label ? 0 : -1;
    };
    /** @type {HTMLElement} */
    const label = h(
      "button",
      {
        type: "button",
        title: `Sort by ${key || "entity"}`,
        tabindex: key === tabStop ? 0 : -1,
        "data-key": `sort ${key}`,
        click,
        focus,
      },
      span("group", group),
      span("field", name),
    );
    return h("div", { role: "columnheader", "aria-sort": directionOf(key), class: key ? "cell" : "id" }, label);
  }

  /** @param {KeyboardEvent} event */
  function moveAlongHead(event) {
    const buttons = [...head.querySelectorAll("button")];
    const here = buttons.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const to = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: buttons.length - 1 }[event.key];
    if (to === undefined || event.altKey) return;
    event.preventDefault();
    buttons[to]?.focus();
  }

  function drawHead() {
    if (!columns.some(({ key }) => key === tabStop)) tabStop = "";
    let left = idWidth;
    places = columns.map(({ key, width: characters }) => {
      const width = Math.max(widths.get(key) ?? 0, Math.ceil(characters * characterWidth) + 22);
      widths.set(key, width);
      left += width;
      return { left: left - width, width };
    });
    const cells = columns.map(({ key, group, name, numeric }, i) => {
      const first = columns[i - 1]?.group !== group;
      const cell = placed(header(key, name ? group : "", name || group), i);
      cell.classList.toggle("first", first);
      cell.classList.toggle("numeric", numeric);
      return cell;
    });
    fill(head, header("", "", "Entity"), cells);
    styled(list.el, { "--width": `${left}px` });
    head.parentElement?.setAttribute("aria-colcount", String(columns.length + 1));
  }

  let sorted = route.sort;
  return {
    el: div(
      "column",
      div(
        "bar",
        status,
        narrow.el,
        span("spacer"),
        button("Columns", () => columnsDialog(groups)),
        button("New entity", spawn, { icon: "add" }),
        button("Export CSV", () => downloadCSV(order()), { icon: "download" }),
      ),
      list.el,
    ),
    inputs: () => [route.q, route.sort, route.hide],
    async update(signal) {
      const params = { ...order(), limit: pageSize };
      // Whoever sorts wants to see the first rows, and not the selected one.
      list.enter([session.main?.number, route.q, route.sort], { top: sorted !== route.sort });
      sorted = route.sort;
      const offset = list.offset();
      const page = await ask("rows", { ...params, offset }, signal);
      columns = page.columns;
      groups = page.groups;
      const verb = page.total === 1 ? "matches" : "match";
      status.textContent = route.q ? `${entities(page.total)} ${verb}` : entities(page.total);
      narrow.set([["", "any"], ...groups.map(({ short }) => [short]).sort()], "");
      drawHead();
      const more = async (/** @type {number} */ offset) => (await ask("rows", { ...params, offset }, signal)).rows;
      await list.show({ total: page.total, offset, items: page.rows, more, vacant: noMatch() }, signal);
    },
  };
}
