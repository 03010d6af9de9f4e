// Adds up the samples of the selected threads and time.

/** @import { Profile } from "perch/profile.js" */
/** @import { Metric, Part } from "perch/metrics.js" */

/** @typedef {{ from: number, to: number }} TimeRange */
/** @typedef {ReturnType<typeof weigh>} Weights */
/** @typedef {Profile["samples"]} Samples */
/** @typedef {{ self: Float64Array, spots: Float64Array }} Sums */

/**
 * Samples are added in batches, by a function without branches. The engine then compiles it once,
 * while the page opens, and no later kind of selection makes it start over.
 */
const BATCH_SIZE = 4096;

export const ALL_TIME = { from: 0, to: Infinity };

/**
 * The first of a part's samples whose time passes the test, which all later ones pass too.
 * @param {Float64Array} time
 * @param {{ start: number, end: number }} part
 * @param {(time: number) => boolean} test
 */
function findFirst(time, { start, end }, test) {
  while (start < end) {
    const middle = (start + end) >>> 1;
    if (test(time[middle])) end = middle;
    else start = middle + 1;
  }
  return start;
}

/**
 * Which of a series' samples lie in the range.
 * @param {Float64Array} time
 * @param {{ start: number, end: number }} series
 * @param {TimeRange} range
 */
export function findSamples(time, series, { from, to }) {
  const start = findFirst(time, series, (at) => at >= from);
  return { start, end: findFirst(time, series, (at) => at > to) };
}

/**
 * From each node's own weight, that with its descendants'.
 * @param {Profile["tree"]} tree
 * @param {Float64Array} self
 */
export function addDescendants({ count, parent }, self) {
  const total = self.slice();
  for (let node = count - 1; node > 0; node--) total[parent[node]] += total[node];
  return total;
}

/**
 * @param {Float64Array} sums
 * @param {Uint32Array} keys
 * @param {Float64Array} weights
 * @param {number} scale
 */
function addBatch(sums, keys, weights, scale) {
  for (let i = 0; i < keys.length; i++) sums[keys[i]] += weights[i] * scale;
}

/**
 * @param {Sums} sums
 * @param {Samples} samples
 * @param {Part} part
 * @param {TimeRange} range
 */
function addRunning({ self, spots }, { time, node, weight, spot }, part, range) {
  const { start: first, end } = findSamples(time, part, range);
  for (let start = first; start < end; start += BATCH_SIZE) {
    const weights = weight.subarray(start, Math.min(end, start + BATCH_SIZE));
    addBatch(self, node.subarray(start, start + weights.length), weights, part.scale);
    addBatch(spots, spot.subarray(start, start + weights.length), weights, part.scale);
  }
}

/**
 * A wait counts for as much of it as lies in the range.
 * @param {Sums} sums
 * @param {Samples} samples
 * @param {Part} part
 * @param {TimeRange} range
 */
function addWaiting({ self }, { time, node, weight }, { start, end }, { from, to }) {
  for (let i = start; i < end; i++)
    self[node[i]] += Math.max(0, Math.min(to, time[i] + weight[i]) - Math.max(from, time[i]));
}

/**
 * @param {Profile} profile
 * @param {Metric} metric
 * @param {Set<number>} threads empty for all
 * @param {TimeRange | null} range
 */
function addSamples({ samples, tree, spotCount }, metric, threads, range) {
  const sums = { self: new Float64Array(tree.count), spots: new Float64Array(spotCount) };
  for (const part of metric.parts) {
    if (threads.size && !threads.has(part.thread)) continue;
    const add = part.isWait ? addWaiting : addRunning;
    add(sums, samples, part, range ?? ALL_TIME);
  }
  return sums;
}

/**
 * A recursive function counts once for each sample.
 * @param {Profile} profile
 * @param {Float64Array} self
 * @param {Float64Array} total
 */
function addByFrame({ tree: { count, frame, end }, frames }, self, total) {
  const frameSelf = new Float64Array(frames.length);
  const frameTotal = new Float64Array(frames.length);
  const countedUntil = new Uint32Array(frames.length);
  for (let node = 1; node < count;) {
    if (!total[node]) {
      node = end[node];
      continue;
    }
    const id = frame[node];
    frameSelf[id] += self[node];
    if (node >= countedUntil[id]) {
      frameTotal[id] += total[node];
      countedUntil[id] = end[node];
    }
    node++;
  }
  return { frameSelf, frameTotal };
}

/**
 * `self` and `total` are by node, `spots` by instruction.
 * @param {Profile} profile
 * @param {Metric} metric
 * @param {Set<number>} threads
 * @param {TimeRange | null} range
 */
export function weigh(profile, metric, threads, range) {
  const { self, spots } = addSamples(profile, metric, threads, range);
  const total = addDescendants(profile.tree, self);
  return { self, total, spots, sum: total[0], ...addByFrame(profile, self, total) };
}

/**
 * The weight of the samples that have any of the marked frames on their stack.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {Uint8Array} isMarked by frame
 */
export function weighMarked({ tree: { count, frame, end } }, { total }, isMarked) {
  let sum = 0;
  for (let node = 1; node < count;) {
    if (isMarked[frame[node]]) sum += total[node];
    node = isMarked[frame[node]] || !total[node] ? end[node] : node + 1;
  }
  return sum;
}

/**
 * A function's direct callers and callees, heaviest first. Each counts once for each sample.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {number} id
 */
export function weighNeighbours({ tree: { count, frame, parent, end } }, { total }, id) {
  /** @typedef {Map<number, { frame: number, weight: number, countedUntil: number }>} Tally */
  /** @type {Tally[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {(tally: Tally, neighbour: number, node: number) => void} */
  const add = (tally, neighbour, node) => {
    let entry = tally.get(neighbour);
    if (!entry) tally.set(neighbour, (entry = { frame: neighbour, weight: 0, countedUntil: 0 }));
    if (node < entry.countedUntil) return;
    entry.weight += total[node];
    entry.countedUntil = end[node];
  };
  for (let node = 1; node < count; node = total[node] ? node + 1 : end[node]) {
    if (!total[node] || !parent[node]) continue;
    if (frame[node] === id) add(callers, frame[parent[node]], node);
    if (frame[parent[node]] === id) add(callees, frame[node], node);
  }
  /** @param {Tally} tally */
  const sorted = (tally) => [...tally.values()].sort((a, b) => b.weight - a.weight);
  return { callers: sorted(callers), callees: sorted(callees) };
}
