// How busy each thread was over time, and the chart of it.

import { element, prepareCanvas } from "perch/dom.js";
import { ROW_HEIGHT } from "perch/row-list.js";
import { themeColor } from "perch/theme.js";

/** @import { Metric, Part } from "perch/metrics.js" */
/** @import { Profile } from "perch/profile.js" */

/**
 * @typedef {object} Track
 * @property {number | null} thread null for all threads together
 * @property {Part[]} parts
 * @property {number} sum
 * @property {{ ran: Float64Array, waited: Float64Array }} [bins]
 */

const MOST_BINS = 400;
const LEAST_BINS = 40;
const SAMPLES_PER_BIN = 8;

/**
 * The heaviest thread first, after a track of all if there are several.
 * @param {Metric} metric
 * @returns {Track[]}
 */
export function listTracks({ parts }) {
  /** @type {Map<number, Track>} */
  const byThread = new Map();
  for (const part of parts) {
    const track = byThread.get(part.thread) ?? { thread: part.thread, parts: [], sum: 0 };
    track.parts.push(part);
    track.sum += part.sum;
    byThread.set(part.thread, track);
  }
  const tracks = [...byThread.values()].sort((a, b) => b.sum - a.sum);
  const sum = tracks.reduce((all, track) => all + track.sum, 0);
  return tracks.length > 1 ? [{ thread: null, parts, sum }, ...tracks] : tracks;
}

/**
 * @param {Profile} profile
 * @param {Part[]} parts
 */
function fillBins({ samples: { time, weight }, duration }, parts) {
  const wanted = Math.floor(time.length / SAMPLES_PER_BIN);
  const count = Math.max(LEAST_BINS, Math.min(MOST_BINS, wanted));
  const [ran, waited] = [new Float64Array(count), new Float64Array(count)];
  const size = duration / count;
  for (const { start, end, scale, isWait } of parts) {
    for (let i = start; i < end; i++) {
      let bin = Math.min(count - 1, Math.floor(time[i] / size));
      if (!isWait) {
        ran[bin] += weight[i] * scale;
        continue;
      }
      for (const until = time[i] + weight[i]; bin < count && bin * size < until; bin++)
        waited[bin] += Math.min(until, (bin + 1) * size) - Math.max(time[i], bin * size);
    }
  }
  return { ran, waited };
}

/**
 * @param {Profile} profile
 * @param {Metric} metric
 * @param {Track} track
 * @param {number} width
 */
export function activityChart(profile, metric, track, width) {
  const { ran, waited } = (track.bins ??= fillBins(profile, track.parts));
  const peak = Math.max(...ran.map((weight, bin) => weight + waited[bin]));
  // Where weights are time, a full bar is a thread that ran throughout.
  const isAbsolute = metric.isTime && track.thread !== null;
  const full = isAbsolute ? profile.duration / ran.length : peak;
  const canvas = element("canvas");
  const height = ROW_HEIGHT - 4;
  const context = prepareCanvas(canvas, width, height);
  /** @type {(color: string, weightOf: (bin: number) => number) => void} */
  const paint = (color, weightOf) => {
    context.fillStyle = themeColor(color);
    context.beginPath();
    for (let bin = 0; bin < ran.length; bin++) {
      const bar = weightOf(bin) && Math.max(1, height * Math.min(1, weightOf(bin) / full));
      context.rect((bin * width) / ran.length, height - bar, width / ran.length, bar);
    }
    context.fill();
  };
  paint("waiting", (bin) => waited[bin] && waited[bin] + ran[bin]);
  paint("running", (bin) => ran[bin]);
  return canvas;
}
