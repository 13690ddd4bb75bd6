// The bar along the bottom, which names the moment on show and moves through the commits of the log.

import { busy } from "./activity.js";
import { button, iconButton } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { askAbout } from "./engine.js";
import { clock, count, plural } from "./format.js";
import { lastStop, markStrip } from "./marks.js";
import { report } from "./notice.js";
import { go } from "./route.js";
import { following, pause, session, shownIfAny } from "./session.js";

/** Says where in the log a moment is. @param {import("./session.js").Shown} shown */
function place({ commit, save, at, running }) {
  if (running) return "in the running game";
  if (commit && lastStop(save) > 0) return `${count(commit.index + 1)} of ${count(save.commits)}`;
  if (at !== save.newest) return "no longer in the log";
  return save.commits > 1 ? "salvaged" : "one moment, with no log";
}

function liveButton() {
  const live = following();
  const click = () => (live ? pause() : resume());
  const title = live ? "Following the game. Press to pause." : "Press to follow the game.";
  return h("button", { type: "button", class: "button live", "aria-pressed": live, title, click }, "Live");
}

/** Goes to the newest commit, which a running game may have made since the slot was read. */
function resume() {
  go({ at: "" });
  if (session.main?.save.live) session.main.renew().catch(report);
}

/** Waits until the views have started on a new address, and have finished. */
async function caughtUp() {
  do {
    await new Promise((resolve) => setTimeout(resolve, 50));
  } while (busy());
}

export function scrubber() {
  /** @type {HTMLInputElement} */
  const slider = h("input", {
    type: "range",
    min: 0,
    step: 1,
    "aria-label": "Commit",
    input: () => seek(slider.valueAsNumber),
  });
  const strip = div("");
  const position = span("position");
  const state = span("state");
  /** @type {number | undefined} the commit that a drag or a key has asked for, until it is reached */
  let wanted;
  let lastSeek = 0;

  /** Moves as fast as the views can follow, and always ends where the thumb does. @param {number} index */
  async function seek(index) {
    const { main } = session;
    const seeking = wanted !== undefined;
    wanted = Math.max(0, Math.min(Number(slider.max), index));
    slider.value = String(wanted);
    if (seeking || !main) return;
    el.setAttribute("aria-busy", "true");
    try {
      let reached = -1;
      while (reached !== wanted) {
        reached = wanted;
        const page = { offset: reached, limit: 1 };
        const { commits } = await askAbout({ opened: main, at: "", edits: [] }, "commits", page);
        if (session.main !== main) return;
        go({ at: commits[0]?.key ?? "" }, { replace: performance.now() - lastSeek < 1000 });
        await caughtUp();
        lastSeek = performance.now();
      }
    } catch (error) {
      report(error);
    } finally {
      wanted = undefined;
      el.removeAttribute("aria-busy");
      refresh();
    }
  }

  /** @param {1 | -1} direction */
  async function step(direction) {
    if (wanted !== undefined) return seek(wanted + direction);
    const shown = shownIfAny();
    if (!shown || controls.hidden) return;
    // A moment that has left the log lies between two commits.
    const index = direction > 0 && !shown.commit ? shown.before : shown.before + direction;
    if (index < shown.save.commits) return seek(index);
    if (shown.save.game) return resume();
    if (!shown.save.live || following()) return;
    // A paused page has not seen what the game committed since.
    try {
      await shown.opened.renew();
      const { before, commit } = await askAbout(shown, "locate");
      slider.max = String(shown.opened.save.commits - 1);
      await seek(commit ? before + 1 : before);
    } catch (error) {
      report(error);
    }
  }

  const controls = div(
    "transport",
    iconButton("previous", "Previous commit", () => step(-1)),
    iconButton("next", "Next commit", () => step(1)),
    iconButton("last", "Newest commit", resume),
    div("track", slider, strip),
  );
  const el = div("scrubber", controls, position, state);

  function refresh() {
    const shown = shownIfAny();
    const save = shown?.save ?? session.main?.save;
    if (!save) return;
    const { draft } = session;
    const elsewhere = draft.edits.length > 0 && draft.at !== shown?.at;
    fill(
      state,
      elsewhere && button(`Back to your ${plural(draft.edits.length, "edit")}`, () => go({ at: draft.at })),
      save.live && liveButton(),
    );
    controls.hidden = lastStop(save) === 0;
    slider.max = String(lastStop(save));
    fill(strip, markStrip(save));
    if (!shown) return fill(position, span("detail", "No moment is on show"));
    if (wanted === undefined) slider.value = String(shown.before);
    slider.setAttribute("aria-valuetext", `tick ${shown.tick}`);
    fill(
      position,
      h("b", {}, `Tick ${shown.tick}`),
      span("detail", place(shown)),
      span("detail time", clock(shown.time)),
      Boolean(shown.commit?.generation) && span("badge warn", "earlier generation"),
    );
  }

  return { el, refresh, step };
}
