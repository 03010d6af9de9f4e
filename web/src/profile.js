// The profile in memory. All stacks form one tree, stored in preorder with the root at 0, so a
// node's descendants are the nodes from it up to its `end`. Samples are columns of numbers.

import { readJson, readNumbers } from "perch/blocks.js";
import { loadCells } from "perch/counters.js";

/** @import { Summary } from "perch/types.js" */
/** @typedef {Awaited<ReturnType<typeof loadProfile>>} Profile */
/** @typedef {Profile["series"][number]} PlacedSeries */

/**
 * @param {Uint32Array} climbs for each node, how far its parent lies above the node before it
 * @param {Uint32Array} frame
 */
function buildTree(climbs, frame) {
  const count = frame.length;
  const parent = new Uint32Array(count);
  const end = new Uint32Array(count).fill(count);
  for (let node = 1; node < count; node++) {
    let above = node - 1;
    for (let i = climbs[node]; i > 0; i--) {
      end[above] = node;
      above = parent[above];
    }
    parent[node] = above;
  }
  return { count, frame, parent, end };
}

export async function loadProfile() {
  const [json, read] = await Promise.all([readJson("summary"), readNumbers("numbers")]);
  const summary = /** @type {Summary} */ (json);
  const tree = buildTree(
    read(new Uint32Array(summary.nodeCount)),
    read(new Uint32Array(summary.nodeCount)),
  );
  let count = 0;
  const series = summary.series.map((one) => ({ ...one, start: count, end: (count += one.count) }));
  const samples = {
    time: read(new Float64Array(count)),
    node: read(new Uint32Array(count)),
    weight: read(new Float64Array(count)),
    spot: read(new Uint32Array(count)),
    stackEnd: read(new Uint32Array(count)),
    count: read(new Float64Array(count)),
  };
  for (const { start, end } of series) {
    for (let i = start, ticks = 0; i < end; i++) {
      ticks += samples.time[i];
      samples.time[i] = ticks * summary.tick;
    }
  }
  const listings = summary.listings ?? [];
  const spotCount = listings.reduce((sum, listing) => sum + listing.count, 1);
  const cells = await loadCells(summary.cells);
  return { ...summary, tree, series, samples, listings, spotCount, cells };
}
