// The frame of a chart: it fills its box, and has a grid and labelled axes.

import { div, fill, h, styled, svg } from "./dom.js";
import { axisLabels, ticks } from "./format.js";

/**
 * @typedef {import("./protocol.js").Bounds} Bounds
 * @typedef {object} Axis
 * @property {boolean} [whole] its values are integers
 * @property {string} [base] an integer that has been taken from them
 * @property {[number, string][]} [ticks] in place of round numbers
 * @typedef {{x: (value: number) => number, y: (value: number) => number, width: number, height: number}} Scales
 */

export const margin = { left: 68, right: 18, top: 14, bottom: 26 };

/**
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 * @param {number} most how many ticks there is room for
 */
function graduate(axis, from, to, most) {
  if (axis.ticks) return { origin: "", ticks: axis.ticks };
  const values = ticks(Math.min(from, to), Math.max(from, to), most, axis.whole ? 1 : 0);
  const { origin, labels } = axisLabels(values, axis.base);
  return { origin, ticks: values.map((value, i) => /** @type {[number, string]} */ ([value, labels[i]])) };
}

/**
 * @param {string} label
 * @param {() => void} redraw called when the size changes
 */
export function chart(label, redraw) {
  const picture = svg("svg", { role: "group", "aria-label": label });
  const tip = h("div", { class: "tip", hidden: true });
  const el = div("chart", picture, tip);
  const size = () => ({
    width: Math.max(1, el.clientWidth - margin.left - margin.right),
    height: Math.max(1, el.clientHeight - margin.top - margin.bottom),
  });
  new ResizeObserver(() => el.clientWidth > 0 && requestAnimationFrame(redraw)).observe(el);
  el.addEventListener("pointerleave", () => {
    tip.hidden = true;
  });

  return {
    el,
    size,
    /**
     * @param {Bounds} bounds
     * @param {{x?: Axis, y?: Axis}} axes
     * @param {(scales: Scales) => SVGElement[]} marks
     */
    draw({ left, right, bottom, top }, axes, marks) {
      const { width, height } = size();
      // Halves, so that the span between two huge values is still finite.
      const x = (/** @type {number} */ v) => ((v / 2 - left / 2) / (right / 2 - left / 2)) * width;
      const y = (/** @type {number} */ v) => ((top / 2 - v / 2) / (top / 2 - bottom / 2)) * height;
      const across = graduate(axes.x ?? {}, left, right, width / 80);
      const up = graduate(axes.y ?? {}, bottom, top, height / 36);
      const grid = [
        ...across.ticks.flatMap(([v, text]) => [
          svg("line", { x1: x(v), x2: x(v), y2: height }),
          svg("text", { x: x(v), y: height + 17, "text-anchor": "middle" }, text),
        ]),
        ...up.ticks.flatMap(([v, text]) => [
          svg("line", { y1: y(v), y2: y(v), x2: width }),
          svg("text", { x: -8, y: y(v) + 4, "text-anchor": "end" }, text.length > 9 ? `${text.slice(0, 8)}…` : text),
        ]),
        across.origin &&
          svg("text", { class: "origin", x: width, y: -2, "text-anchor": "end" }, `across, from ${across.origin}`),
        up.origin && svg("text", { class: "origin", y: -2 }, `up, from ${up.origin}`),
      ];
      const transform = `translate(${margin.left} ${margin.top})`;
      fill(
        picture,
        svg("g", { transform }, svg("g", { class: "axes", "aria-hidden": true }, grid), marks({ x, y, width, height })),
      );
    },
    /** The pointer's place within the axes, in pixels. @param {MouseEvent} event */
    locate(event) {
      const box = el.getBoundingClientRect();
      return { x: event.clientX - box.left - margin.left, y: event.clientY - box.top - margin.top };
    },
    /**
     * @param {string} text empty to hide the tip
     * @param {number} x
     * @param {number} y
     */
    point(text, x = 0, y = 0) {
      tip.hidden = !text;
      tip.textContent = text;
      const left = Math.min(x + margin.left + 12, el.clientWidth - tip.offsetWidth - 4);
      styled(tip, { left: `${left}px`, top: `${Math.max(0, y + margin.top - 32)}px` });
    },
  };
}
