// The frame of a chart: it fills its box, and has a grid and labelled axes.

import { div, fill, h, styled, svg } from "./dom.js";
import { rounded, ticks } from "./format.js";

/**
 * @typedef {import("./protocol.js").Bounds} Bounds
 * @typedef {{x: (value: number) => number, y: (value: number) => number, width: number, height: number}} Scales
 */

export const margin = { left: 60, right: 18, top: 12, bottom: 26 };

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
     * @param {{wholeX?: boolean, wholeY?: boolean, xTicks?: [number, string][]}} axes
     * @param {(scales: Scales) => SVGElement[]} marks
     */
    draw({ left, right, bottom, top }, axes, marks) {
      const { width, height } = size();
      // Halves, so that the span between two huge values is still finite.
      const x = (/** @type {number} */ v) => ((v / 2 - left / 2) / (right / 2 - left / 2)) * width;
      const y = (/** @type {number} */ v) => ((top / 2 - v / 2) / (top / 2 - bottom / 2)) * height;
      const across =
        axes.xTicks ??
        ticks(left, right, width / 80, axes.wholeX ? 1 : 0).map((v) => /** @type {const} */ ([v, rounded(v, 12)]));
      const grid = [
        ...across.flatMap(([v, text]) => [
          svg("line", { x1: x(v), x2: x(v), y2: height }),
          svg("text", { x: x(v), y: height + 17, "text-anchor": "middle" }, text),
        ]),
        ...ticks(Math.min(bottom, top), Math.max(bottom, top), height / 36, axes.wholeY ? 1 : 0).flatMap((v) => [
          svg("line", { y1: y(v), y2: y(v), x2: width }),
          svg("text", { x: -8, y: y(v) + 4, "text-anchor": "end" }, rounded(v, 8)),
        ]),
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
