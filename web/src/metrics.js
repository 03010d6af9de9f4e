// A metric is what widths and percentages measure: one event, or wall time.

/** @import { PlacedSeries, Profile } from "perch/profile.js" */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {boolean} isTime weights are nanoseconds
 * @property {Part[]} parts
 */
/** @typedef {PlacedSeries & { scale: number, isWait: boolean, sum: number }} Part */

/**
 * @param {Profile} profile
 * @param {number | undefined} event
 * @returns {Part[]}
 */
function partsOf(profile, event) {
  const { weight } = profile.samples;
  return profile.series
    .filter((series) => series.event === event)
    .map((series) => {
      let sum = 0;
      for (let i = series.start; i < series.end; i++) sum += weight[i];
      return { ...series, scale: 1, isWait: event === undefined, sum };
    });
}

/**
 * @param {Profile} profile
 * @returns {Metric[]}
 */
export function listMetrics(profile) {
  const metrics = profile.events.map((event, i) => ({ ...event, parts: partsOf(profile, i) }));
  if (profile.wallEvent === undefined) return metrics;
  // A thread's samples share out the time that it is known to have run.
  const running = metrics[profile.wallEvent].parts.map((part) => {
    const sum = profile.threads[part.thread].running;
    return { ...part, scale: sum / (part.sum || 1), sum };
  });
  const parts = [...running, ...partsOf(profile, undefined)];
  return [...metrics, { name: "wall time", isTime: true, parts }];
}
