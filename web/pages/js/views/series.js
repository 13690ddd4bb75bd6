// One field of one entity, across the commits of the log.

import { chart } from "../chart.js";
import { entityLink, iconButton } from "../controls.js";
import { div, fill, h, span, svg } from "../dom.js";
import { ticks } from "../format.js";
import { links } from "../marks.js";
import { report } from "../notice.js";
import { isAbort, messageOf } from "../refusal.js";
import { go, route } from "../route.js";
import { ask, shown } from "../session.js";

/** @typedef {import("../protocol.js").Sample} Sample */

/**
 * The outline of some steps. Those that share a column of pixels become one stroke, from the least to the
 * greatest, so that a spike of one commit is still seen.
 * @param {Sample[]} samples
 * @param {number} end the last commit
 * @param {import("../chart.js").Scales} scales
 */
function outline(samples, end, { x, y }) {
  let path = "";
  let drawing = false;
  for (let i = 0; i < samples.length; ) {
    const left = x(samples[i].index);
    if (drawing) path += `H${left}`;
    let low = Number.POSITIVE_INFINITY;
    let high = Number.NEGATIVE_INFINITY;
    for (; i < samples.length && x(samples[i].index) < left + 1; i++) {
      if (samples[i].gap) continue;
      low = Math.min(low, samples[i].value);
      high = Math.max(high, samples[i].value);
    }
    const last = samples[i - 1];
    if (low <= high) path += drawing ? `V${y(low)}` : `M${left} ${y(low)}h0`;
    if (low < high) path += `V${y(high)}`;
    if (low < high && !last.gap) path += `V${y(last.value)}`;
    drawing = !last.gap;
  }
  return drawing ? `${path}H${x(end)}` : path;
}

export function seriesChart() {
  /** @type {import("../protocol.js").Series} */
  let series = { ticks: [], samples: [], levels: [], base: "" };
  /** @type {import("../protocol.js").Mark[]} */
  let marks = [];
  let fetched = "";
  let now = -1;
  const title = div("bar");
  const plot = chart("The field over time", draw);
  const end = () => Math.max(1, series.ticks.length - 1);
  const at = (/** @type {number} */ commit) => series.samples.findLast(({ index }) => index <= commit);

  function draw() {
    const { samples, levels, base } = series;
    if (samples.length === 0) return;
    const values = samples.filter(({ gap }) => !gap).map(({ value }) => value);
    const low = values.reduce((a, b) => Math.min(a, b), values[0] ?? 0);
    const high = values.reduce((a, b) => Math.max(a, b), values[0] ?? 1);
    const room = (high / 2 - low / 2) * 0.16 || Math.max(1, Math.abs(high) / 10);
    const { width, height } = plot.size();
    // Commits are evenly spaced, as on the scrubber, since a game that loads a save goes back in ticks.
    const labelled = (/** @type {string[]} */ texts, /** @type {number} */ most) =>
      ticks(0, texts.length - 1, most, 1).map((i) => /** @type {[number, string]} */ ([i, texts[i]]));
    const axes = {
      x: { ticks: labelled(series.ticks, width / 60) },
      y: levels.length > 0 ? { ticks: labelled(levels, height / 14) } : { whole: values.every(Number.isInteger), base },
    };
    plot.draw({ left: 0, right: end(), bottom: low - room, top: high + room }, axes, (scales) => {
      const { x, y } = scales;
      const bands = marks.map(({ kind, from, to }) =>
        svg("rect", { class: `band mark-${kind}`, x: x(from), width: Math.max(2, x(to) - x(from)), height }),
      );
      const drawn = [...bands, svg("path", { class: "series", d: outline(samples, end(), scales) })];
      const sample = at(now);
      if (!sample) return drawn;
      const dot = sample.gap ? [] : [svg("circle", { class: "dot", cx: x(now), cy: y(sample.value), r: 3.5 })];
      return [...drawn, svg("line", { class: "now", x1: x(now), x2: x(now), y2: height }), ...dot];
    });
  }

  /** The commit under the pointer. @param {MouseEvent} event */
  function under(event) {
    const commit = Math.round((plot.locate(event).x / plot.size().width) * end());
    return Math.max(0, Math.min(series.ticks.length - 1, commit));
  }
  plot.el.addEventListener("pointermove", (event) => {
    const commit = under(event);
    const sample = at(commit);
    if (!sample) return;
    const mark = marks.find(({ from, to }) => from < commit && commit <= to);
    const { x, y } = plot.locate(event);
    plot.point(
      `tick ${series.ticks[commit]}: ${sample.text || "absent"}${mark ? ` (${links[mark.kind][0]})` : ""}`,
      x,
      y,
    );
  });
  plot.el.addEventListener("click", (event) =>
    ask("commits", { offset: under(event), limit: 1 }).then(({ commits }) => go({ at: commits[0]?.key ?? "" }), report),
  );

  return {
    el: div("series-box", title, plot.el),
    /** @param {AbortSignal} signal */
    async update(signal) {
      if (!route.plot) {
        plot.el.hidden = true;
        const advice = "To chart a field over time, press the chart button beside it, in an entity or a resource.";
        return fill(title, span("detail", advice));
      }
      const { save, commit } = shown();
      const key = JSON.stringify([save.id, route.plot, route.of]);
      let problem = "";
      try {
        if (key !== fetched) series = await ask("series", { entity: route.of, path: route.plot }, signal);
        fetched = key;
      } catch (error) {
        signal.throwIfAborted();
        problem = isAbort(error) ? "cancelled; close the chart, or choose another field" : messageOf(error);
      }
      plot.el.hidden = Boolean(problem);
      marks = save.marks;
      now = commit?.index ?? -1;
      const never =
        series.samples.every(({ gap, text }) => gap && !text) && "never present in this log; choose another field";
      fill(
        title,
        h("b", { class: "mono" }, route.plot),
        route.of !== "none" && span("", "of ", /^\d/.test(route.of) ? entityLink(route.of) : route.of),
        span("detail", problem || never || "by tick; click to go there"),
        span("spacer"),
        iconButton("close", "Close the chart", () => go({ plot: "", of: "" })),
      );
      draw();
    },
  };
}
