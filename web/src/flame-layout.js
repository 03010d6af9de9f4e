// Where the boxes of a flame graph go.

import { lineOf } from "perch/call-tree.js";

/** @import { CallNode, CallTree } from "perch/call-tree.js" */
/** @typedef {{ node: CallNode, x: number, width: number, depth: number }} Box */

const LEAST_WIDTH = 1;

/**
 * Rows of boxes from the root down. The zoomed node and its ancestors take the whole width.
 * @param {CallTree} tree
 * @param {CallNode} zoomed
 * @param {number} width
 * @param {number} mostRows
 * @returns {Box[][]}
 */
export function layOut(tree, zoomed, width, mostRows) {
  const rows = lineOf(zoomed).map((node, depth) => [{ node, x: 0, width, depth }]);
  const scale = width / zoomed.weight;
  for (let depth = rows.length; depth < mostRows; depth++) {
    const row = [];
    for (const parent of rows[depth - 1]) {
      let x = parent.x;
      for (const node of tree.childrenOf(parent.node)) {
        if (node.weight * scale < LEAST_WIDTH) break;
        row.push({ node, x, width: node.weight * scale, depth });
        x += node.weight * scale;
      }
    }
    if (!row.length) break;
    rows.push(row);
  }
  return rows;
}
