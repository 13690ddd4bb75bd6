// The points of the map, as the engine sends them: at most one for each small square of the screen.

import { div, span, styled } from "../dom.js";

/** @typedef {import("../protocol.js").Results["map"]} MapResult */

const words = 5; // x and y from 0 to 1, the colour, and the entity's index and generation

// Viridis, without its darkest and lightest ends, which would vanish on one theme or the other.
const stops = [
  [72, 64, 160],
  [49, 104, 160],
  [33, 145, 140],
  [70, 185, 110],
  [205, 200, 35],
];
const ramp = Array.from({ length: 32 }, (_, i) => {
  const at = (i / 31) * (stops.length - 1);
  const [from, to] = [stops[Math.floor(at)], stops[Math.ceil(at)]];
  return `rgb(${from.map((channel, c) => Math.round(channel + (to[c] - channel) * (at % 1))).join(" ")})`;
});
const categories = [
  "#3b82f6",
  "#f08c1e",
  "#22a565",
  "#e5484d",
  "#a063e8",
  "#14b0c4",
  "#d6b012",
  "#e560ae",
  "#8f6b4a",
  "#84b026",
];
const absent = "#8b939e";

/** @param {MapResult & {data: Uint8Array<ArrayBuffer>}} result */
export function points({ data, legend, low, high }) {
  const floats = new Float32Array(data.buffer, data.byteOffset, data.length / 4);
  const integers = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
  const length = floats.length / words;

  /** @param {number} colour */
  function paint(colour) {
    if (Number.isNaN(colour)) return absent;
    return legend.length > 0 ? categories[colour] : ramp[Math.round(colour * (ramp.length - 1))];
  }

  return {
    length,
    x: (/** @type {number} */ i) => floats[i * words],
    y: (/** @type {number} */ i) => floats[i * words + 1],
    colour: (/** @type {number} */ i) => paint(floats[i * words + 2]),
    /** @param {number} i */
    id(i) {
      const generation = integers[i * words + 4];
      return `${integers[i * words + 3]}${generation ? `v${generation}` : ""}`;
    },
    legend() {
      const key = (/** @type {string} */ colour, /** @type {string} */ text) =>
        span("key", styled(span("swatch"), { background: colour }), text);
      const lacking = length > 0 && Number.isNaN(floats[2]); // such points come first
      const scale = span("key", low, styled(span("ramp"), { background: `linear-gradient(90deg, ${ramp})` }), high);
      return div(
        "legend",
        legend.length > 0 ? legend.map((text, i) => key(categories[i], text)) : low && scale,
        lacking && key(absent, "without it"),
      );
    },
  };
}
