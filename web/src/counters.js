// Execution counts and branch targets, added up for the selected threads and time.

import { readNumbers } from "perch/blocks.js";
import { formatTime } from "perch/format.js";

/** @import { Profile } from "perch/profile.js" */
/** @import { Cells, Run } from "perch/types.js" */
/** @import { TimeRange } from "perch/weights.js" */

/** @typedef {ReturnType<typeof addCounters>} Counters */

/** @param {Cells | undefined} cells */
export async function loadCells(cells) {
  if (!cells?.count) return null;
  const read = await readNumbers("cells");
  const thread = read(new Uint32Array(cells.count));
  const slice = read(new Float64Array(cells.count));
  const size = read(new Uint32Array(cells.count));
  const step = read(new Uint32Array(cells.shareCount));
  const share = read(new Float64Array(cells.shareCount));
  return { ...cells, thread, slice, size, step, share };
}

/**
 * A slice counts whole if the range touches it, so `note` tells what time the sums cover.
 * @param {Profile} profile
 * @param {Set<number>} threads empty for all
 * @param {TimeRange | null} range
 */
export function addCounters({ cells, duration }, threads, range) {
  const sums = new Float64Array(cells?.counterCount ?? 0);
  if (!cells) return { sums, note: "" };
  const { thread, slice, size, step, share, sliceLength, lead } = cells;
  const sliceAt = (/** @type {number} */ time) => Math.floor((time + lead) / sliceLength);
  const [first, last] = range ? [sliceAt(range.from), sliceAt(range.to)] : [0, Infinity];
  for (let cell = 0, start = 0; cell < cells.count; start += size[cell++]) {
    if ((threads.size && !threads.has(thread[cell])) || slice[cell] < first || slice[cell] > last)
      continue;
    for (let i = start, end = start + size[cell], counter = 0; i < end; i++) {
      counter += step[i];
      sums[counter] += share[i];
    }
  }
  const from = formatTime(Math.max(0, first * sliceLength - lead), 4);
  const to = formatTime(Math.min(duration, (last + 1) * sliceLength - lead), 4);
  return { sums, note: range ? `Counts are from ${from} to ${to}` : "" };
}

/**
 * @param {Counters} counters
 * @param {number[]} ids
 */
export function sumOf({ sums }, ids) {
  return ids.reduce((sum, id) => sum + sums[id], 0);
}

/**
 * How often each of a listing's instructions ran, and how often it branched.
 * @param {Counters} counters
 * @param {Run[]} runs
 * @param {number} count of instructions
 */
export function countRuns({ sums }, runs, count) {
  const executions = new Float64Array(count + 1);
  const taken = new Float64Array(count);
  for (const [counter, first, last, isTaken] of runs) {
    executions[first] += sums[counter];
    executions[last + 1] -= sums[counter];
    if (isTaken) taken[last] += sums[counter];
  }
  for (let i = 1; i < count; i++) executions[i] += executions[i - 1];
  return { executions, taken };
}
