// Numbers as people read them. Values from a save arrive as text, and never come through here.

/** @param {number} n */
export const count = (n) => n.toLocaleString("en-US");

/**
 * @param {number} n
 * @param {string} one
 */
export const plural = (n, one, many = `${one}s`) => `${count(n)} ${n === 1 ? one : many}`;

/** @param {number} n */
export const entities = (n) => plural(n, "entity", "entities");

/** @param {number} n */
export function bytes(n) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(n, 1)) / 3));
  return power === 0 ? `${n} B` : `${(n / 1000 ** power).toFixed(1)} ${["", "kB", "MB", "GB"][power]}`;
}

/** @param {number} microseconds */
export const duration = (microseconds) =>
  microseconds < 1000 ? `${Math.round(microseconds)} µs` : `${(microseconds / 1000).toFixed(1)} ms`;

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = (100 * part) / Math.max(whole, Number.MIN_VALUE);
  return share > 0 && share < 0.1 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** @param {number} n */
export function rounded(n, digits = 6) {
  const short = Number(n.toPrecision(digits));
  return short !== 0 && (Math.abs(short) >= 1e9 || Math.abs(short) < 1e-4) ? short.toExponential() : String(short);
}

/** @param {number} milliseconds since 1970, or zero for unknown */
export const date = (milliseconds) =>
  milliseconds ? new Date(milliseconds).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" }) : "";

/** @param {number} milliseconds since 1970, or zero for unknown */
export const clock = (milliseconds) =>
  milliseconds ? new Date(milliseconds).toLocaleTimeString(undefined, { hour12: false }) : "";

/**
 * Round numbers between two limits, for an axis.
 * @param {number} low
 * @param {number} high
 * @param {number} most how many are wanted at most
 * @param {number} [least] the smallest step
 */
export function ticks(low, high, most, least = 0) {
  const rough = Math.max(least, (high - low) / Math.max(1, most));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10) * power;
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  if (!(length >= 1 && length < 200)) return [low];
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * Labels the ticks of an axis. Numbers that agree in their first digits are labelled by their distance from
 * an origin, which is shown once.
 * @param {number[]} values
 * @param {string} base an integer that has already been taken from them, or nothing
 */
export function axisLabels(values, base = "") {
  const signed = (/** @type {number} */ n) => (n < 0 ? rounded(n) : `+${rounded(n)}`);
  if (base) return { origin: base, labels: values.map(signed) };
  const labels = values.map((value) => rounded(value, 12));
  if (values.length < 2 || (new Set(labels).size === labels.length && labels.every((text) => text.length <= 9))) {
    return { origin: "", labels };
  }
  const [first, second] = values;
  const step = Number((second - first).toPrecision(1));
  return { origin: String(Number(first.toPrecision(16))), labels: values.map((_, i) => signed(i * step)) };
}
