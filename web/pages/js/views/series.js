// One field of one entity, across the commits of the log.

import { chart } from "../chart.js";
import { entityLink, iconButton } from "../controls.js";
import { div, fill, h, span, svg } from "../dom.js";
import { ticks } from "../format.js";
import { isAbort, messageOf } from "../protocol.js";
import { go, route } from "../route.js";
import { ask, moment } from "../session.js";

export function seriesChart() {
  /** @type {import("../protocol.js").Sample[]} */
  let samples = [];
  let fetched = "";
  let now = 0;
  const title = div("bar");
  const plot = chart("The field over time", draw);
  const last = () => Math.max(1, samples[samples.length - 1].commit.index);
  const at = (/** @type {number} */ index) => samples.findLast(({ commit }) => commit.index <= index) ?? samples[0];

  function draw() {
    if (samples.length === 0) return;
    const values = samples.filter(({ gap }) => !gap).map(({ value }) => value);
    const [low, high] = values.length > 0 ? [Math.min(...values), Math.max(...values)] : [0, 1];
    const room = (high / 2 - low / 2) * 0.16 || Math.max(1, Math.abs(high) / 10);
    // Commits are evenly spaced, as on the scrubber, since a game that loads a save goes back in ticks.
    const marks = Math.max(1, Math.floor(plot.size().width / 60));
    const labelled = new Set(ticks(0, last(), marks, 1).map((index) => at(index).commit));
    /** @type {[number, string][]} */
    const xTicks = [...labelled].map(({ index, tick }) => [index, tick]);
    const bounds = { left: 0, right: last(), bottom: low - room, top: high + room };
    plot.draw(bounds, { xTicks, wholeY: values.every(Number.isInteger) }, ({ x, y, height }) => {
      const steps = samples.map(({ commit, value, gap }, i) => {
        const joined = i > 0 && !samples[i - 1].gap;
        const step = joined ? `H${x(commit.index)}` : "";
        return gap ? step : joined ? `${step}V${y(value)}` : `M${x(commit.index)} ${y(value)}h0`;
      });
      const marker = svg("line", { class: "now", x1: x(now), x2: x(now), y2: height });
      const dot = at(now).gap ? [] : [svg("circle", { class: "dot", cx: x(now), cy: y(at(now).value), r: 3.5 })];
      return [svg("path", { class: "series", d: steps.join("") }), marker, ...dot];
    });
  }

  const under = (/** @type {MouseEvent} */ event) =>
    at(Math.round((plot.locate(event).x / plot.size().width) * last()));
  plot.el.addEventListener("pointermove", (event) => {
    if (samples.length === 0) return;
    const [{ commit, text }, { x, y }] = [under(event), plot.locate(event)];
    plot.point(`tick ${commit.tick}: ${text || "absent"}`, x, y);
  });
  plot.el.addEventListener("click", (event) => samples.length > 0 && go({ at: under(event).commit.key }));

  const el = div("series-box", title, plot.el);
  return {
    el,
    /**
     * @param {number} index of the commit on show
     * @param {AbortSignal} signal
     */
    async update(index, signal) {
      plot.el.hidden = !route.plot;
      if (!route.plot)
        return fill(
          title,
          span("detail", "To chart a field over time, press the chart button beside it, in an entity or a resource."),
        );
      const key = JSON.stringify([moment().save, route.plot, route.of]);
      let problem = "";
      try {
        if (key !== fetched) ({ samples } = await ask("series", { entity: route.of, path: route.plot }, signal));
        fetched = key;
      } catch (error) {
        signal.throwIfAborted();
        problem = isAbort(error) ? "cancelled; close the chart, or choose another field" : messageOf(error);
        plot.el.hidden = true;
      }
      now = index;
      const never = samples.every(({ text }) => !text) && "never present in this log; choose another field";
      fill(
        title,
        h("b", { class: "mono" }, route.plot),
        route.of !== "none" && span("", "of ", entityLink(route.of)),
        span("detail", problem || never || "by tick; click to go there"),
        span("spacer"),
        iconButton("close", "Close the chart", () => go({ plot: "", of: "" })),
      );
      draw();
    },
  };
}
