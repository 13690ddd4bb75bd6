// The frame around an open save: toolbar, tabs, query box, the view, the inspector and the scrubber.

import { button, iconButton, link } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { downloadDialog } from "./download.js";
import { plural } from "./format.js";
import { inspector } from "./inspector.js";
import { pane } from "./pane.js";
import { queryBox } from "./querybox.js";
import { blank, go, route } from "./route.js";
import { scrubber } from "./scrubber.js";
import { redo, session, undo } from "./session.js";
import { splitter } from "./splitter.js";
import { themeButton } from "./theme.js";
import { prefabsView, resourcesView, schemasView } from "./views/catalogue.js";
import { compareView } from "./views/compare.js";
import { histogramView } from "./views/histogram.js";
import { mapView } from "./views/map.js";
import { summaryView } from "./views/summary.js";
import { tableView } from "./views/table.js";
import { timelineView } from "./views/timeline.js";
import { treeView } from "./views/tree.js";

export function shell() {
  const query = queryBox();
  const tabs = [
    { key: "", title: "Summary", view: summaryView() },
    { key: "entities", title: "Entities", view: tableView(), queried: true },
    { key: "tree", title: "Tree", view: treeView(), queried: true },
    { key: "map", title: "Map", view: mapView(), queried: true },
    { key: "histogram", title: "Histogram", view: histogramView(), queried: true },
    { key: "timeline", title: "Timeline", view: timelineView(query), queried: true },
    { key: "compare", title: "Compare", view: compareView() },
    { key: "resources", title: "Resources", view: resourcesView() },
    { key: "prefabs", title: "Prefabs", view: prefabsView() },
    { key: "schemas", title: "Schemas", view: schemasView() },
  ].map((tab) => ({ ...tab, pane: pane(tab.view, query.verdict) }));
  const detail = pane(inspector());
  const time = pane(scrubber());

  const name = h("h1");
  const badges = span("badges");
  const nav = h("nav", { "aria-label": "Views" });
  const undoButton = iconButton("undo", "Undo", undo);
  const redoButton = iconButton("redo", "Redo", redo);
  const stage = div("stage");
  const aside = h("aside", { "aria-label": "Entity", tabindex: -1 }, detail.el);
  aside.append(splitter(aside));
  const el = div(
    "shell",
    h(
      "header",
      {},
      div(
        "toolbar",
        h("img", { src: "icon.svg", alt: "", width: 18, height: 18 }),
        name,
        badges,
        span("spacer"),
        undoButton,
        redoButton,
        button("Download", downloadDialog, { icon: "download" }),
        button("Open", () => go({ ...blank, view: "open" }), { icon: "folder" }),
        themeButton(),
      ),
      nav,
    ),
    div("workspace", h("main", { tabindex: -1 }, query.el, stage), aside),
    h("footer", {}, time.el),
  );
  let shown = tabs[0];

  addEventListener("keydown", (event) => {
    const typing = /** @type {Element} */ (event.target).matches?.("input[type=text], textarea, select");
    if (!el.isConnected || typing || event.defaultPrevented || document.querySelector("dialog")) return;
    const command = event.ctrlKey || event.metaKey;
    if (command && event.key.toLowerCase() === "z") (event.shiftKey ? redo : undo)();
    else if (command || event.altKey) return;
    else if (event.key === "/") {
      if (!shown.queried) go({ view: "entities" });
      query.focus();
    } else if (event.key === "Escape" && route.e) go({ e: "" });
    else if (/^\d$/.test(event.key)) go({ view: tabs[(Number(event.key) + 9) % 10].key });
    else if (event.key === "[" || event.key === "]") {
      /** @type {HTMLElement} */ (time.el.querySelectorAll(".tool")[event.key === "[" ? 0 : 1]).click();
    } else return;
    event.preventDefault();
  });

  function refresh() {
    const { main, edits, undone } = session;
    const tab = tabs.find(({ key }) => key === route.view) ?? tabs[0];
    document.title = `${main?.save.name} · ${tab.title} · Cairn`;
    name.textContent = main?.save.name ?? "";
    fill(
      badges,
      main?.save.format && span("badge", main.save.format),
      Boolean(main?.save.damage.length) && link({ view: "" }, "badge bad", "damaged"),
      edits.length > 0 &&
        link({ view: "compare", vs: "source", at: session.editedAt }, "badge warn", plural(edits.length, "edit")),
    );
    undoButton.disabled = edits.length === 0;
    redoButton.disabled = undone.length === 0;
    fill(
      nav,
      tabs.map(({ key, title }) => {
        const anchor = link({ view: key }, "tab", title);
        if (key === tab.key) anchor.setAttribute("aria-current", "page");
        return anchor;
      }),
    );
    if (tab !== shown) shown.pane.suspend();
    if (!tab.pane.el.parentNode) fill(stage, tab.pane.el);
    shown = tab;
    query.el.hidden = !tab.queried;
    aside.hidden = !route.e;
    tab.pane.refresh();
    if (route.e) detail.refresh();
    else detail.suspend();
    time.refresh();
  }

  function suspend() {
    for (const each of [shown.pane, detail, time]) each.suspend();
  }

  return { el, refresh, suspend };
}
