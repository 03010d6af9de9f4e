// The arrows beside a listing, from each jump to its target.

import { prepareCanvas } from "perch/dom.js";
import { ROW_HEIGHT } from "perch/row-list.js";
import { themeColor } from "perch/theme.js";

/** @typedef {{ from: number, to: number }} Jump rows */

const LANES = 8;
const LANE_WIDTH = 6;
const HEAD = 4;

/**
 * Short jumps take the inner lanes. A jump that finds no lane is left out, unless it is the chosen.
 * @param {Jump[]} jumps
 * @param {Jump | undefined} chosen
 */
function assignLanes(jumps, chosen) {
  /** @type {(a: Jump, b: Jump) => boolean} */
  const areApart = (a, b) =>
    Math.max(a.from, a.to) < Math.min(b.from, b.to) ||
    Math.max(b.from, b.to) < Math.min(a.from, a.to);
  /** @type {Jump[][]} */
  const lanes = Array.from({ length: LANES }, () => []);
  for (const jump of jumps.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))) {
    const lane = lanes.find((taken) =>
      taken.every((it) => it.to === jump.to || areApart(it, jump)),
    );
    (lane ?? (jump === chosen ? lanes[LANES - 1] : [])).push(jump);
  }
  return lanes.flatMap((lane, index) => lane.map((jump) => ({ jump, lane: index })));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Jump[]} jumps
 * @param {{ first: number, end: number, cursor: number }} rows those in view, and the chosen one
 */
export function drawArrows(canvas, jumps, { first, end, cursor }) {
  const width = (LANES + 2) * LANE_WIDTH;
  const context = prepareCanvas(canvas, width, Math.max(0, end - first) * ROW_HEIGHT);
  canvas.style.top = `${first * ROW_HEIGHT}px`;
  const isInView = (/** @type {number} */ row) => row >= first && row < end;
  const yOf = (/** @type {number} */ row) => (row - first + 0.5) * ROW_HEIGHT + 0.5;
  const chosen = jumps.find(({ from }) => from === cursor);
  const shown = jumps.filter((jump) => jump === chosen || isInView(jump.from) || isInView(jump.to));
  const isMarked = (/** @type {Jump} */ jump) => jump === chosen || jump.to === cursor;
  const arrows = assignLanes(shown, chosen).sort((a, b) => +isMarked(a.jump) - +isMarked(b.jump));
  const [plain, marked] = ["muted", "accent"].map(themeColor);
  for (const { jump, lane } of arrows) {
    const x = width - (lane + 2) * LANE_WIDTH + 0.5;
    const y = yOf(jump.to);
    context.strokeStyle = isMarked(jump) ? marked : plain;
    context.lineWidth = isMarked(jump) ? 2 : 1;
    context.stroke(
      new Path2D(
        `M${width - HEAD} ${yOf(jump.from)} H${x} V${y} H${width - 1}` +
          `m${-HEAD} ${-HEAD} l${HEAD} ${HEAD} l${-HEAD} ${HEAD}`,
      ),
    );
  }
}
