// The trees that the flame graph draws. A node finds its children when first asked, so the cost
// follows what is on the screen.

/** @import { Profile } from "perch/profile.js" */
/** @import { Weights } from "perch/weights.js" */

export const ROOT_FRAME = -1;

/**
 * @typedef {object} CallNode
 * @property {number} frame
 * @property {number} weight
 * @property {number} other its weight in the profile that this one is compared with
 * @property {CallNode | null} parent
 * @property {number} place where the tree finds its children
 * @property {CallNode[]} [children]
 */
/** @typedef {{ root: CallNode, childrenOf: (node: CallNode) => CallNode[] }} CallTree */

/**
 * @param {Weights} weights
 * @param {Weights | null} other
 * @param {(node: CallNode) => CallNode[]} findChildren
 * @returns {CallTree}
 */
function lazyTree(weights, other, findChildren) {
  return {
    root: {
      frame: ROOT_FRAME,
      weight: weights.sum,
      other: other?.sum ?? 0,
      parent: null,
      place: 0,
    },
    childrenOf: (node) =>
      (node.children ??= findChildren(node)
        .filter((child) => child.weight)
        .sort((a, b) => b.weight - a.weight || a.frame - b.frame)),
  };
}

/**
 * From the outermost callers down.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {Weights | null} other
 */
export function calleeTree({ tree: { frame, end } }, weights, other) {
  return lazyTree(weights, other, (parent) => {
    const children = [];
    for (let place = parent.place + 1; place < end[parent.place]; place = end[place]) {
      const weight = weights.total[place];
      children.push({
        frame: frame[place],
        weight,
        other: other?.total[place] ?? 0,
        parent,
        place,
      });
    }
    return children;
  });
}

/**
 * From the sampled functions up. Each stack has a cursor that climbs as the tree unfolds, and a
 * node's place is the first of a linked list of the stacks that pass through it.
 * @param {Profile} profile
 * @param {Weights} weights
 * @param {Weights | null} other
 */
export function callerTree({ tree, frames }, weights, other) {
  const { self } = weights;
  const cursor = new Uint32Array(tree.count);
  const next = new Uint32Array(tree.count);
  for (let leaf = 1, last = 0; leaf < tree.count; leaf++) {
    if (self[leaf] || other?.self[leaf]) last = next[last] = cursor[leaf] = leaf;
  }
  // By frame, while one node's children are found.
  const first = new Uint32Array(frames.length);
  const sums = new Float64Array(frames.length);
  const otherSums = new Float64Array(frames.length);

  return lazyTree(weights, other, (parent) => {
    const found = [];
    for (let leaf = parent.place || next[0], following; leaf; leaf = following) {
      following = next[leaf];
      const node = cursor[leaf];
      if (!node) continue;
      const frame = tree.frame[node];
      if (!first[frame]) found.push(frame);
      sums[frame] += self[leaf];
      if (other) otherSums[frame] += other.self[leaf];
      cursor[leaf] = tree.parent[node];
      next[leaf] = first[frame];
      first[frame] = leaf;
    }
    return found.map((frame) => {
      const child = {
        frame,
        weight: sums[frame],
        other: otherSums[frame],
        parent,
        place: first[frame],
      };
      first[frame] = sums[frame] = otherSums[frame] = 0;
      return child;
    });
  });
}

/**
 * The node and its ancestors, root first.
 * @param {CallNode} node
 */
export function lineOf(node) {
  const line = [node];
  for (let above = node.parent; above; above = above.parent) line.push(above);
  return line.reverse();
}

/**
 * The node that lies furthest along the way to a node of another tree.
 * @param {CallTree} tree
 * @param {CallNode} stranger
 */
export function findCounterpart(tree, stranger) {
  let node = tree.root;
  for (const { frame } of lineOf(stranger).slice(1)) {
    const child = tree.childrenOf(node).find((candidate) => candidate.frame === frame);
    if (!child) break;
    node = child;
  }
  return node;
}
