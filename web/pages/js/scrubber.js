// The bar along the bottom, which moves through the commits of the log.

import { button, iconButton } from "./controls.js";
import { div, fill, h, span } from "./dom.js";
import { clock, count, plural } from "./format.js";
import { report } from "./notice.js";
import { busy } from "./pane.js";
import { go, route } from "./route.js";
import { ask, change, session } from "./session.js";

/** @returns {import("./pane.js").View} */
export function scrubber() {
  /** @type {HTMLInputElement} */
  const slider = h("input", {
    type: "range",
    min: 0,
    step: 1,
    "aria-label": "Commit",
    input: () => seek(slider.valueAsNumber),
  });
  const previous = iconButton("previous", "Previous commit", () => seek(slider.valueAsNumber - 1));
  const next = iconButton("next", "Next commit", () => seek(slider.valueAsNumber + 1));
  const newest = iconButton("last", "Newest commit", () => go({ at: "" }));
  const position = span("position");
  const state = span("state");
  /** @type {number | undefined} */
  let wanted;
  let lastSeek = 0;

  /** Moves as fast as the views can follow, and always ends where the thumb does. @param {number} index */
  async function seek(index) {
    const seeking = wanted !== undefined;
    wanted = Math.max(0, Math.min(Number(slider.max), index));
    slider.value = String(wanted);
    if (seeking) return;
    try {
      for (let reached = -1; reached !== wanted; ) {
        reached = wanted;
        const { commits } = await ask("commits", { offset: reached, limit: 1 });
        go({ at: commits[0]?.key ?? "" }, { replace: performance.now() - lastSeek < 1000 });
        do await new Promise((resolve) => setTimeout(resolve, 50));
        while (busy());
        lastSeek = performance.now();
      }
    } catch (error) {
      report(error);
    } finally {
      wanted = undefined;
    }
  }

  function liveState() {
    if (session.edits.length > 0 && route.at !== session.editedAt) {
      return button(`Back to your ${plural(session.edits.length, "edit")}`, () => go({ at: session.editedAt }));
    }
    if (!session.main?.save.live) return undefined;
    if (session.edits.length > 0) return span("detail", "Paused while there are edits");
    const live = session.following && !route.at;
    const click = () => {
      change({ following: !live, undone: [] });
      go({ at: "" });
    };
    const title = live ? "Following the game. Press to pause." : "Press to follow the game.";
    return h("button", { type: "button", class: "button live", "aria-pressed": live, title, click }, "Live");
  }

  const controls = div("transport", previous, next, newest, slider);
  return {
    el: div("scrubber", controls, position, state),
    inputs: () => [session.following, session.edits.length],
    async update(signal) {
      fill(state, liveState());
      const total = session.main?.save.commits ?? 0;
      controls.hidden = total < 2;
      slider.max = String(Math.max(0, total - 1));
      const summary = await ask("summary", {}, signal).catch(() => undefined); // the view beside it reports failures
      if (!summary) return;
      const index = summary.commit?.index ?? 0;
      if (wanted === undefined) slider.value = String(index);
      slider.setAttribute("aria-valuetext", `tick ${summary.tick}`);
      const place = total < 2 ? "one moment, with no log" : `${count(index + 1)} of ${count(total)}`;
      fill(position, h("b", {}, `Tick ${summary.tick}`), span("detail", place), span("detail", clock(summary.time)));
    },
  };
}
