// Where a running game's time goes, and what its slot writes.

import { div, fill, h, span, styled, svg } from "../dom.js";
import { askAbout } from "../engine.js";
import { bytes, duration, percent, plural } from "../format.js";
import { command, game } from "../game.js";
import { report } from "../notice.js";
import { change, shown } from "../session.js";

/**
 * @typedef {import("../protocol.js").Systems} Systems
 * @typedef {import("../protocol.js").Second} Second
 */

const hour = 3600e6; // microseconds
/** How many seconds each point of the rate of writing is averaged over, since a slot writes in bursts. */
const smoothing = 10;
const mostWriters = 12;

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @param {Second[]} seconds */
const hourly = (seconds) =>
  Math.round((hour * sum(seconds.map((s) => s.bytes))) / Math.max(1, sum(seconds.map((s) => s.played))));

/**
 * A bar for each value, on a scale that several charts can share.
 * @param {number[]} values
 * @param {number} top
 * @param {string} label
 */
function bars(values, top, label) {
  const heights = values.map((value, i) => `H${i}V${100 - (100 * value) / Math.max(top, 1)}H${i + 1}`);
  const box = { viewBox: `0 0 ${Math.max(values.length, 1)} 100`, preserveAspectRatio: "none" };
  const outline = svg("path", { d: `M0 100${heights.join("")}V100z` });
  return svg("svg", { class: "bars", role: "img", "aria-label": label, ...box }, outline);
}

/**
 * @param {import("../dom.js").Child} title
 * @param {string} name
 * @param {number[]} times
 * @param {number} top
 */
const timeRow = (title, name, times, top) =>
  h(
    "tr",
    { "data-system": name },
    h("th", { scope: "row" }, title),
    h("td", { class: "trend" }, bars(times, top, `The time of ${name} in each tick`)),
    h("td", { class: "number" }, times.length > 0 && duration(sum(times) / times.length)),
    h("td", { class: "number detail" }, times.length > 0 && duration(Math.max(...times))),
  );

/** @param {import("../protocol.js").System} system */
function systemSwitch({ name, short, depth, group, enabled }) {
  const flip = () =>
    command({ ...shown(), edits: [] }, "switch", { system: name, on: !enabled })
      .catch((error) => {
        game.changes++; // so that the box is drawn again as it was
        report(error);
      })
      .finally(change);
  const attributes = {
    type: "checkbox",
    checked: enabled,
    disabled: !game.state?.editable,
    "aria-label": `Run ${name}`,
  };
  const label = h("label", { class: "switch" }, h("input", { ...attributes, change: flip }), short);
  if (group) label.append(span("badge", "group"));
  return styled(label, { "padding-left": `${16 * depth}px` });
}

/** @param {Systems} measures */
function times({ ticks, systems, capture }) {
  const top = Math.max(...capture, ...systems.map((system) => Math.max(...system.times)));
  const rows = systems.map((system) => timeRow(systemSwitch(system), system.name, system.times, top));
  if (game.state?.slot) rows.push(timeRow(span("detail", "capture for saving"), "the capture", capture, top));
  const head = h(
    "tr",
    {},
    h("th", {}, "System"),
    h("th", {}, ticks.length > 0 ? `Ticks ${ticks[0]} to ${ticks.at(-1)}, up to ${duration(top)}` : "No tick yet"),
    h("th", { class: "number" }, "Mean"),
    h("th", { class: "number" }, "Longest"),
  );
  return [
    h("h2", {}, "Time in each tick"),
    rows.length === 0
      ? h("p", { class: "note" }, "The game has no systems.")
      : h("table", { class: "plain times" }, h("thead", {}, head), h("tbody", {}, rows)),
  ];
}

/** @param {Systems} measures */
function writing({ seconds, total }) {
  const heading = h("h2", {}, "Written to the slot");
  if (!game.state?.slot) return [heading, h("p", { class: "note" }, "The game has no open slot.")];
  if (seconds.length === 0) return [heading, h("p", { class: "note" }, "The figures come after a second of play.")];
  const rates = seconds.map((_, i) => hourly(seconds.slice(Math.max(0, i + 1 - smoothing), i + 1)));
  const top = Math.max(...rates);
  const watched = plural(Math.round(total.played / 1e6), "second");
  return [
    heading,
    div(
      "rate",
      h("p", {}, h("b", {}, bytes(hourly([total]))), " for each hour of play"),
      h(
        "p",
        { class: "detail" },
        `${bytes(total.bytes)} in the ${watched} that were watched, with compactions and folds`,
      ),
      bars(rates, top, "The bytes for each hour, over time"),
      h("p", { class: "detail" }, `The last ${plural(seconds.length, "second")}, up to ${bytes(top)} an hour`),
    ),
  ];
}

/** @param {Systems} measures */
function writers({ writers: all }) {
  const total = sum(all.map((writer) => writer.bytes));
  const rows = all
    .slice(0, mostWriters)
    .map(({ name, short, bytes: size }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row", title: name }, short || "entity ids"),
        h("td", { class: "meter" }, styled(span("fill role-component"), { width: `${(100 * size) / all[0].bytes}%` })),
        h("td", { class: "number detail" }, percent(size, total)),
        h("td", { class: "number" }, bytes(size)),
      ),
    );
  return [
    h("h2", {}, "Types that write the most"),
    rows.length === 0
      ? h("p", { class: "note" }, "No change has been saved since the game has been watched.")
      : h("table", { class: "plain sizes writers" }, h("tbody", {}, rows)),
  ];
}

/** @returns {import("../pane.js").View} */
export function systemsView() {
  const [timePanel, writingPanel, writersPanel] = [1, 2, 3].map(() => h("section", { class: "panel" }));
  return {
    el: h(
      "div",
      { class: "scroll summary systems", tabindex: 0 },
      timePanel,
      div("panels", writingPanel, writersPanel),
    ),
    inputs: () => [game.changes, game.state?.editable, game.state?.slot],
    async update(signal) {
      const moment = shown();
      const measures = await askAbout(moment, "systems", { source: moment.opened.origin.source }, signal);
      fill(timePanel, times(measures));
      fill(writingPanel, writing(measures));
      fill(writersPanel, writers(measures));
    },
  };
}
