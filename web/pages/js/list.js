// A list of any length. Only the rows in sight exist, and they are fetched a page at a time.

import { div, h, styled } from "./dom.js";
import { report } from "./notice.js";
import { onRoute, route } from "./route.js";

export const pageSize = 100;
const rowHeight = 24;
const tallest = 8_000_000; // browsers cap an element's height; past this, scrolling is scaled
const pagesKept = 20;
let lists = 0;

/**
 * @template T
 * @param {object} options
 * @param {string} options.label
 * @param {"grid" | "tree" | "listbox"} options.role
 * @param {HTMLElement} [options.head] stays above the rows
 * @param {(item: T, index: number) => HTMLElement} options.render
 * @param {(item: T) => boolean} options.selected
 * @param {(item: T, byArrow: boolean) => void} options.choose
 * @param {(signal: AbortSignal) => Promise<number>} [options.locate] finds the selected entity, or gives -1
 * @param {(event: KeyboardEvent, item: T) => void} [options.key]
 */
export function virtualList({ label, role, head, render, selected, choose, locate, key }) {
  lists++;
  const prefix = `list${lists}-`;
  const body = h("div", { class: "list-body", role: role === "grid" ? "rowgroup" : "none" });
  const el = h("div", { class: "list", role, tabindex: 0, "aria-label": label, scroll: draw, keydown }, head, body);
  /** @type {Map<number, T[]>} */
  const pages = new Map();
  /** @type {Map<number, HTMLElement>} */
  const rows = new Map();
  /** @type {(offset: number) => Promise<T[]>} */
  let fetchPage = async () => [];
  let total = 0;
  let active = -1;
  let chooseOnArrival = false;
  let loading = false;
  let height = 0;
  let current = new AbortController().signal;

  const itemAt = (/** @type {number} */ i) => pages.get(Math.floor(i / pageSize))?.[i % pageSize];
  const scale = () => (total * rowHeight > tallest ? (total * rowHeight - height) / (tallest - height) : 1);

  function draw() {
    const scrolled = el.scrollTop;
    const top = scrolled * scale();
    const first = Math.max(0, Math.floor(top / rowHeight) - 3);
    const end = Math.min(total, Math.ceil((top + height) / rowHeight) + 3);
    for (const [i, row] of rows) {
      if (i >= first && i < end) continue;
      row.remove();
      rows.delete(i);
    }
    /** @type {HTMLElement | undefined} */
    let previous;
    for (let i = first; i < end; i++) {
      const item = itemAt(i);
      if (item === undefined) {
        load(Math.floor(i / pageSize));
        continue;
      }
      let row = rows.get(i);
      if (!row) {
        row = render(item, i);
        row.id = prefix + i;
        row.classList.add("row", i % 2 ? "odd" : "even");
        row.addEventListener("click", () => {
          active = i;
          choose(item, false);
          draw();
        });
        rows.set(i, row);
        if (previous) previous.after(row);
        else body.prepend(row);
      }
      row.style.top = `${i * rowHeight - top + scrolled}px`;
      row.setAttribute("aria-selected", String(selected(item)));
      row.classList.toggle("active", i === active);
      previous = row;
    }
    if (rows.has(active)) el.setAttribute("aria-activedescendant", prefix + active);
    else el.removeAttribute("aria-activedescendant");
    const arrived = chooseOnArrival && itemAt(active);
    if (arrived) {
      chooseOnArrival = false;
      choose(arrived, true);
    }
  }

  /** One page at a time, so that a fast drag asks only for where it ends. @param {number} page */
  async function load(page) {
    if (loading || current.aborted || pages.has(page)) return;
    const signal = current;
    loading = true;
    try {
      const items = await fetchPage(page * pageSize);
      if (signal.aborted) return;
      pages.set(page, items);
      if (pages.size > pagesKept) pages.delete([...pages.keys()][0]);
    } catch (error) {
      if (!signal.aborted) return report(error);
    } finally {
      loading = false;
    }
    draw();
  }

  /** @param {number} index */
  function reveal(index) {
    const top = el.scrollTop * scale();
    const distance = Math.abs(index * rowHeight - top - height / 2);
    if (distance > height && index !== active) el.scrollTop = (index * rowHeight - height / 2) / scale();
    else if (index * rowHeight < top) el.scrollTop = Math.floor((index * rowHeight) / scale());
    else if ((index + 1) * rowHeight > top + height)
      el.scrollTop = Math.ceil(((index + 1) * rowHeight - height) / scale());
    active = index;
    draw();
  }

  /** @param {KeyboardEvent} event */
  function keydown(event) {
    if (event.target !== el || event.altKey) return;
    const page = Math.floor(height / rowHeight);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -total, End: total }[event.key];
    const item = itemAt(active);
    if (step && total > 0) {
      event.preventDefault();
      chooseOnArrival = true;
      reveal(Math.max(0, Math.min(total - 1, active + step)));
    } else if (item && event.key === "Enter") choose(item, false);
    else if (item) key?.(event, item);
  }

  let located = "";
  let listing = "";
  /** @type {Map<string, {top: number, located: string}>} where each listing was left */
  const places = new Map();
  /** @type {number | undefined} how far down to go once the rows of another listing have come */
  let returning;

  /** Brings an entity that was selected elsewhere into sight, once. */
  async function track() {
    const { e } = route;
    if (!locate || e === located || !el.isConnected || current.aborted) return;
    const chosen = itemAt(active);
    located = e;
    if (!e || (chosen && selected(chosen))) return;
    try {
      const index = await locate(current);
      if (index >= 0 && route.e === e) reveal(index);
    } catch {
      located = ""; // the list changed meanwhile, and tries again when it is shown
    }
  }

  onRoute(() => {
    draw();
    track();
  });

  const measure = () => {
    if (!el.isConnected) return;
    const offset = active * rowHeight - el.scrollTop * scale();
    const wasInSight = active >= 0 && offset > -rowHeight && offset < height;
    const before = height;
    height = Math.max(0, el.clientHeight - (head?.offsetHeight ?? 0));
    // On a narrow screen the inspector opens over the lower part of the list.
    if (wasInSight && height > 0 && height < before) reveal(active);
    else draw();
  };
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(el);
  const vacancy = div("list-vacancy");

  return {
    el: div("list-frame", el, vacancy),
    reveal,
    /** The offset of the first page in sight. */
    offset: () => Math.floor((returning ?? el.scrollTop * scale()) / rowHeight / pageSize) * pageSize,
    /**
     * Says which listing the rows belong to. One that was shown before gets its place back. A new one starts
     * at the selected entity, or at the top.
     * @param {unknown[]} identity
     * @param {{top?: boolean}} options
     */
    enter(identity, { top = false } = {}) {
      const next = JSON.stringify(identity);
      if (next === listing) return;
      places.set(listing, { top: returning ?? el.scrollTop * scale(), located });
      const place = places.get(next) ?? { top: 0, located: top ? route.e : "" };
      listing = next;
      returning = place.top;
      located = place.located;
      active = -1;
    },
    /**
     * @param {object} content
     * @param {number} content.total
     * @param {number} content.offset of the page in items
     * @param {T[]} content.items
     * @param {(offset: number) => Promise<T[]>} content.more
     * @param {HTMLElement} content.vacant shown when there are no rows
     * @param {AbortSignal} signal ends this content
     */
    async show(content, signal) {
      const fresh = new Map([[content.offset / pageSize, content.items]]);
      const next = content.offset + pageSize;
      // Both pages in sight arrive before either is shown, so that a live save does not flicker.
      if (next < content.total && (returning ?? el.scrollTop * scale()) + height > (next - 3) * rowHeight) {
        fresh.set(next / pageSize, await content.more(next));
      }
      total = content.total;
      fetchPage = content.more;
      current = signal;
      pages.clear();
      rows.clear();
      for (const [page, items] of fresh) pages.set(page, items);
      styled(body, { height: `${Math.min(tallest, total * rowHeight)}px` }).replaceChildren();
      if (role === "grid") el.setAttribute("aria-rowcount", String(total + 1));
      el.hidden = total === 0;
      vacancy.hidden = total > 0;
      vacancy.replaceChildren(content.vacant);
      if (returning !== undefined) el.scrollTop = returning / scale();
      returning = undefined;
      measure();
      await track();
    },
  };
}
