// Opens whatever the address names, and shows either it or the start page.

import { activity } from "./activity.js";
import { div, fill } from "./dom.js";
import { open } from "./engine.js";
import { follow } from "./follow.js";
import { checkGame } from "./game.js";
import { acceptDrops, bundle, pasted } from "./intake.js";
import { dismiss, notices, report } from "./notice.js";
import { isAbort, messageOf } from "./refusal.js";
import { blank, go, onRoute, route } from "./route.js";
import { change, noDraft, onSession, pin, session } from "./session.js";
import { shell } from "./shell.js";
import { served, warmUp } from "./transport.js";
import { compareWith } from "./views/compare.js";
import { startPage } from "./views/start.js";

/** @typedef {import("./engine.js").Origin} Origin */

/** @type {Map<string, Origin>} what was dropped or picked in this tab, so that Back can return to it */
const files = new Map();
const root = div("root");
const frame = shell();
const start = startPage(take);
/** The parts of the address that named the open save, and the one that is being opened. */
let opened = "";
let wanted = "";
let opening = new AbortController();

/** @param {Origin} origin */
function take(origin) {
  const file = String(Math.round(performance.timeOrigin + performance.now()).toString(36));
  files.set(file, origin);
  go({ ...blank, file });
}

/** @returns {Promise<Origin>} */
async function origin() {
  if (route.db) return { source: { kind: "idb", database: route.db, slot: route.slot } };
  if (route.game) return { source: { kind: "game", slot: route.game } };
  if (route.sample && !served) {
    const response = await fetch("sample.cairn");
    if (!response.ok) throw new Error("This copy of the viewer has no sample. Open a save of your own.");
    return bundle([{ name: "sample.cairn", blob: await response.blob() }]);
  }
  if (!route.file) return { source: { kind: "served" } };
  const chosen = files.get(route.file);
  if (!chosen) throw new Error("A browser forgets files when a page is reloaded. Choose the save again.");
  return { ...chosen, source: { ...chosen.source, slot: route.slot } };
}

/** @param {HTMLElement} page */
function show(page) {
  if (page !== frame.el) {
    frame.suspend();
    document.title = "Cairn viewer";
  }
  if (!page.isConnected) fill(root, page);
}

async function update() {
  const named = route.view !== "open" && (served || route.db || route.game || route.sample || route.file);
  const source = named ? JSON.stringify([route.db, route.slot, route.game, route.sample, route.file]) : "none";
  const fresh = source !== wanted;
  if (fresh) opening.abort();
  wanted = source;
  if (source === opened && session.main) {
    if (!pin(session.main)) {
      root.setAttribute("aria-busy", "true");
      return;
    }
    root.removeAttribute("aria-busy");
    show(frame.el);
    return frame.refresh();
  }
  root.removeAttribute("aria-busy");
  if (!fresh) return;
  show(start.el);
  if (!named) return start.ready();
  if (session.draft.edits.length > 0 && !confirm("Opening another save discards your edits. Go on?"))
    return history.back();
  opening = new AbortController();
  const { signal } = opening;
  start.waiting();
  try {
    const main = await open(await origin(), signal);
    if (main.save.game) await checkGame(main);
    signal.throwIfAborted();
    opened = source;
    dismiss();
    change({ main, other: undefined, draft: noDraft });
  } catch (error) {
    if (signal.aborted) return;
    start.ready(isAbort(error) ? "" : messageOf(error));
    wanted = ""; // the same address may be tried again
  }
}

document.body.append(root, activity, notices);
onRoute(update);
onSession(update);
acceptDrops((dropped) =>
  frame.el.isConnected && route.view === "compare" ? compareWith(dropped).catch(report) : take(dropped),
);
addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text");
  if (text && start.el.isConnected && !document.querySelector("dialog")) take(pasted(text));
});
addEventListener("beforeunload", (event) => {
  if (session.draft.edits.length > 0) event.preventDefault();
});
warmUp();
update();
follow();
