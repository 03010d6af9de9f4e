// Numbers as people read them.

/** @type {[number, string][]} */
const TIME_UNITS = [
  [1e9, " s"],
  [1e6, " ms"],
  [1e3, " µs"],
  [1, " ns"],
];
const GROUPED = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function formatCount(value) {
  return GROUPED.format(value);
}

/**
 * @param {number} nanoseconds
 * @param {number} digits
 */
export function formatTime(nanoseconds, digits = 3) {
  const unit = TIME_UNITS.find(([size]) => nanoseconds >= size);
  return unit ? Number((nanoseconds / unit[0]).toPrecision(digits)) + unit[1] : "0";
}

/**
 * @param {number} weight
 * @param {{ isTime: boolean }} metric
 */
export function formatWeight(weight, { isTime }) {
  return isTime ? formatTime(weight) : formatCount(weight);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole = 1) {
  const percent = whole ? (100 * part) / whole : 0;
  return percent > 0 && percent < 0.005 ? "<0.01%" : `${percent.toFixed(2)}%`;
}

/** @param {{ before: number, after: number }} shares */
export function formatChange({ before, after }) {
  const points = `${after < before ? "−" : "+"}${(100 * Math.abs(after - before)).toFixed(2)}`;
  return `${formatShare(before)} → ${formatShare(after)} (${points} points)`;
}
