// The quality of the selected samples, in the form of the whole recording's.

import { addDescendants, ALL_TIME, findSamples } from "perch/weights.js";

/** @import { Profile } from "perch/profile.js" */
/** @import { State } from "perch/store.js" */
/** @import { Quality } from "perch/types.js" */

const SEVERAL = "several files have this name; clear the selection to see each";

/**
 * @param {Profile} profile
 * @param {State} state
 */
function countSamples({ series, samples, tree, stackEnds = [] }, { threads, range }) {
  const { time, node, stackEnd, count } = samples;
  const byNode = new Float64Array(tree.count);
  const byEnd = new Float64Array(stackEnds.length + 1);
  for (const one of series) {
    if (threads.size && !threads.has(one.thread)) continue;
    const { start, end } = findSamples(time, one, range ?? ALL_TIME);
    for (let i = start; i < end; i++) {
      byNode[node[i]] += count[i];
      byEnd[stackEnd[i]] += count[i];
    }
  }
  return { totals: addDescendants(tree, byNode), byEnd };
}

/**
 * @param {Profile} profile
 * @param {Quality} whole
 * @param {Float64Array} totals by node
 */
function countFrames({ tree, frames, qualityBinaries = [] }, whole, totals) {
  const byFrame = new Float64Array(frames.length);
  for (let node = 1; node < tree.count; node++) byFrame[tree.frame[node]] += totals[node];
  /** @type {Map<string, number>} */
  const byBinary = new Map();
  let total = 0;
  frames.forEach(({ binary, isInlined, isNameless }, id) => {
    if (isInlined) return;
    total += byFrame[id];
    if (isNameless) byBinary.set(binary, (byBinary.get(binary) ?? 0) + byFrame[id]);
  });
  /** @type {Map<string, { dso: string, advice: string | null }>} */
  const known = new Map();
  whole.frames.binaries.forEach((entry, i) => {
    const name = qualityBinaries[i];
    if (entry.unnamed) known.set(name, known.has(name) ? { dso: name, advice: SEVERAL } : entry);
  });
  const binaries = [...byBinary].map(([name, unnamed]) => ({
    ...(known.get(name) ?? { dso: name, advice: null }),
    unnamed,
  }));
  binaries.sort((a, b) => b.unnamed - a.unnamed);
  return { total, unnamed: binaries.reduce((sum, { unnamed }) => sum + unnamed, 0), binaries };
}

/**
 * Lost samples have no thread or time, so a selection has none.
 * @param {Profile} profile
 * @param {Quality} whole
 * @param {State} state
 * @returns {Quality}
 */
export function assessSelection(profile, whole, state) {
  const { totals, byEnd } = countSamples(profile, state);
  const { stackEnds = [] } = profile;
  const endedBy = (/** @type {string} */ reason) => byEnd[stackEnds.indexOf(reason)];
  return {
    samples: { recorded: totals[0], lost: 0, advice: null },
    stacks: {
      total: totals[0] - byEnd[stackEnds.length],
      complete: endedBy("complete"),
      unchecked: endedBy("unchecked"),
      cut: whole.stacks.cut.map((cut) => ({ ...cut, count: endedBy(cut.reason) })),
    },
    frames: countFrames(profile, whole, totals),
  };
}
