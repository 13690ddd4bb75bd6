// Shows work that takes more than a moment, with its progress and a way to cancel it.

import { button } from "./controls.js";
import { h, span } from "./dom.js";

/** @typedef {{progress: import("./protocol.js").Progress, since: number, controller: AbortController}} Task */

const showAfter = 250; // milliseconds before work is worth showing

/** @type {Set<Task>} */
const tasks = new Set();
const label = span("");
const bar = h("progress", { "aria-label": "Progress" });
const cancel = button("Cancel", () => {
  for (const task of tasks) task.controller.abort();
});

let holds = 0;

/** Whether a request is under way, or a view is still catching up. */
export const busy = () => holds > 0 || tasks.size > 0;

/**
 * Counts as busy for the whole of some work that takes several requests.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function occupy(work) {
  holds++;
  try {
    return await work();
  } finally {
    holds--;
  }
}

export const activity = h("div", { class: "activity", role: "status", hidden: true }, label, bar, cancel);

function draw() {
  const [oldest] = tasks;
  activity.hidden = !oldest || performance.now() - oldest.since < showAfter;
  if (activity.hidden) return;
  const { label: text, done, total } = oldest.progress;
  if (label.textContent !== `${text}…`) label.textContent = `${text}…`;
  if (total > 0) bar.value = done / total;
  else bar.removeAttribute("value");
}

/**
 * @template T
 * @param {string} label
 * @param {AbortSignal | undefined} signal
 * @param {(options: import("./transport.js").Options) => Promise<T>} work
 */
export async function track(label, signal, work) {
  const controller = new AbortController();
  const task = { progress: { label, done: 0, total: 0 }, since: performance.now(), controller };
  const timer = setTimeout(draw, showAfter + 10);
  tasks.add(task);
  try {
    return await work({
      signal: signal ? AbortSignal.any([signal, controller.signal]) : controller.signal,
      onProgress(progress) {
        task.progress = progress;
        draw();
      },
    });
  } finally {
    clearTimeout(timer);
    tasks.delete(task);
    draw();
  }
}
