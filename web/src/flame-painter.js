// Paints the boxes of a flame graph.

import { ROOT_FRAME } from "perch/call-tree.js";
import { changeColor, frameColor, themeColor } from "perch/theme.js";

/** @import { CallNode } from "perch/call-tree.js" */
/** @import { Box } from "perch/flame-layout.js" */
/** @import { Store } from "perch/store.js" */

export const BOX_HEIGHT = 19;
const PADDING = 4;
const LEAST_LETTERS = 3;

/**
 * @param {Store} store
 * @param {CallNode} node
 */
export function nodeName({ profile }, { frame }) {
  return frame === ROOT_FRAME ? "all" : profile.frames[frame].name;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Store} store
 * @param {Box[]} boxes
 * @param {{ zoomDepth: number, cursor: CallNode | null }} marks
 */
export function paintBoxes(context, store, boxes, { zoomDepth, cursor }) {
  const [text, plain, match] = ["text", "line", "match"].map(themeColor);
  context.font = `12px ${themeColor("mono")}`;
  context.textBaseline = "middle";
  const letterWidth = context.measureText("m").width;

  /** @param {CallNode} node */
  const colorOf = ({ frame, weight, other }) => {
    if (frame === ROOT_FRAME) return plain;
    if (store.matches?.[frame]) return match;
    if (store.other) return changeColor(store.compare(weight, other));
    return frameColor(store.profile.frames[frame]);
  };

  for (const { node, x, width, depth } of boxes) {
    const y = depth * BOX_HEIGHT;
    const isFaded = store.matches ? !store.matches[node.frame] : depth < zoomDepth;
    context.globalAlpha = isFaded ? 0.45 : 1;
    context.fillStyle = colorOf(node);
    context.fillRect(x, y, width - Math.min(1, width / 4), BOX_HEIGHT - 1);
    const letters = Math.floor((width - 2 * PADDING) / letterWidth);
    if (letters < LEAST_LETTERS) continue;
    const name = nodeName(store, node);
    context.globalAlpha = isFaded ? 0.75 : 1;
    context.fillStyle = text;
    const label = name.length > letters ? `${name.slice(0, letters - 1)}…` : name;
    context.fillText(label, x + PADDING, y + BOX_HEIGHT / 2);
  }

  const box = boxes.find(({ node }) => node === cursor);
  if (!box) return;
  Object.assign(context, { globalAlpha: 1, strokeStyle: text, lineWidth: 1.5 });
  context.strokeRect(
    box.x + 0.75,
    box.depth * BOX_HEIGHT + 0.75,
    box.width - 2.5,
    BOX_HEIGHT - 2.5,
  );
}
