// The frame around an open save: toolbar, tabs, query box, the view, the inspector and the scrubber.

import { button, iconButton, link } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { downloadDialog } from "./download.js";
import { plural } from "./format.js";
import { gameBar } from "./gamebar.js";
import { inspector } from "./inspector.js";
import { pane } from "./pane.js";
import { queryBox } from "./querybox.js";
import { blank, go, route } from "./route.js";
import { scrubber } from "./scrubber.js";
import { redo, session, shown, shownIfAny, undo } from "./session.js";
import { splitter } from "./splitter.js";
import { themeButton } from "./theme.js";
import { prefabsView, resourcesView, schemasView } from "./views/catalogue.js";
import { compareView } from "./views/compare.js";
import { histogramView } from "./views/histogram.js";
import { mapView } from "./views/map.js";
import { summaryView } from "./views/summary.js";
import { systemsView } from "./views/systems.js";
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
    { key: "timeline", title: "Timeline", view: timelineView(query), queried: true, ownsQuery: true },
    { key: "compare", title: "Compare", view: compareView() },
    { key: "resources", title: "Resources", view: resourcesView() },
    { key: "prefabs", title: "Prefabs", view: prefabsView() },
    { key: "schemas", title: "Schemas", view: schemasView() },
    { key: "systems", title: "Systems", view: systemsView(), onlyForGames: true },
  ].map((tab) => ({ ...tab, pane: pane(tab.view, tab.ownsQuery ? undefined : query.verdict) }));
  const detail = pane(inspector());
  const time = scrubber();
  const controls = gameBar();

  const name = h("h1");
  const badges = span("badges");
  const nav = h("nav", { "aria-label": "Views" });
  const undoButton = iconButton("undo", "Undo", undo);
  const redoButton = iconButton("redo", "Redo", redo);
  const downloadButton = button("Download", () => downloadDialog(shown()), { icon: "download" });
  const stage = div("stage");
  const main = h("main", { tabindex: -1 }, query.el, stage);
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
        downloadButton,
        button("Open", () => go({ ...blank, view: "open" }), { icon: "folder" }),
        themeButton(),
      ),
      nav,
    ),
    div("workspace", main, aside),
    h("footer", {}, controls.el, time.el),
  );
  let current = tabs[0];
  /** @type {Map<Element, [number, number]>} an element forgets how far it was scrolled when it leaves the page */
  const scrolled = new Map();

  addEventListener("keydown", (event) => {
    const typing = /** @type {Element} */ (event.target).matches?.("input[type=text], textarea, select");
    if (!el.isConnected || typing || event.defaultPrevented || document.querySelector("dialog")) return;
    const command = event.ctrlKey || event.metaKey;
    const commandZ = command && event.key.toLowerCase() === "z";
    if (commandZ && event.shiftKey) redo();
    else if (commandZ) undo();
    else if (command || event.altKey) return;
    else if (event.key === "/") {
      if (!current.queried) go({ view: "entities" });
      query.focus();
    } else if (event.key === "Escape" && route.e) go({ e: "" });
    else if (/^\d$/.test(event.key)) go({ view: tabs["1234567890".indexOf(event.key)].key });
    else if (event.key === "s" && session.main?.save.game) go({ view: "systems" });
    else if (event.key === "[") time.step(-1);
    else if (event.key === "]") time.step(1);
    else return;
    event.preventDefault();
  });

  /** Says how many edits there are, and where they are if that is not the moment on show. */
  function editsBadge() {
    const { at, tick, edits } = session.draft;
    if (edits.length === 0) return undefined;
    const where = shownIfAny()?.at === at ? "" : ` at tick ${tick}`;
    return link(
      { view: "compare", vs: "source", at },
      where ? "badge" : "badge warn",
      plural(edits.length, "edit") + where,
    );
  }

  /** @param {typeof current} tab */
  function enter(tab) {
    const scrollers = () => stage.querySelectorAll(".list, .scroll");
    for (const element of scrollers()) scrolled.set(element, [element.scrollLeft, element.scrollTop]);
    current.pane.suspend();
    current = tab;
    query.verdict(undefined);
    fill(stage, tab.pane.el);
    for (const element of scrollers()) element.scrollTo(...(scrolled.get(element) ?? [0, 0]));
  }

  function refresh() {
    const save = session.main?.save;
    const offered = tabs.filter(({ onlyForGames }) => !onlyForGames || save?.game);
    const tab = offered.find(({ key }) => key === route.view) ?? tabs[0];
    document.title = `${save?.name} · ${tab.title} · Cairn`;
    name.textContent = save?.name ?? "";
    fill(
      badges,
      save?.format && span("badge", save.format),
      Boolean(save?.damage.length) && link({ view: "" }, "badge bad", "damaged"),
      editsBadge(),
    );
    undoButton.disabled = session.draft.edits.length === 0;
    redoButton.disabled = session.draft.undone.length === 0;
    downloadButton.disabled = !shownIfAny();
    fill(
      nav,
      offered.map(({ key, title }) => {
        const anchor = link({ view: key }, "tab", title);
        if (key === tab.key) anchor.setAttribute("aria-current", "page");
        return anchor;
      }),
    );
    if (!tab.pane.el.parentNode) enter(tab);
    query.el.hidden = !tab.queried;
    if (!route.e && aside.contains(document.activeElement)) {
      /** @type {HTMLElement} */ (stage.querySelector(".list, canvas, .scroll") ?? main).focus({ preventScroll: true });
    }
    aside.hidden = !route.e;
    tab.pane.refresh();
    if (route.e) detail.refresh();
    else detail.suspend();
    time.refresh();
    controls.refresh();
  }

  function suspend() {
    current.pane.suspend();
    detail.suspend();
  }

  return { el, refresh, suspend };
}
