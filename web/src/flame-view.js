// The flame graph: zooming, inverting, pointing and moving about by keyboard.

import { calleeTree, callerTree, findCounterpart, lineOf, ROOT_FRAME } from "perch/call-tree.js";
import { byId, element, onKeys, prepareCanvas, span } from "perch/dom.js";
import { layOut } from "perch/flame-layout.js";
import { BOX_HEIGHT, nodeName, paintBoxes } from "perch/flame-painter.js";
import { formatChange, formatShare, formatWeight } from "perch/format.js";
import { frameOrigin, swatch } from "perch/frame-label.js";
import { changeColor, frameColor } from "perch/theme.js";

/** @import { CallNode } from "perch/call-tree.js" */
/** @import { Box } from "perch/flame-layout.js" */
/** @import { Store } from "perch/store.js" */

/** Rows that are laid out below those in view, so that there is something to scroll to. */
const ROWS_AHEAD = 12;

export class FlameView {
  #box = byId("flame-box");
  #canvas = /** @type {HTMLCanvasElement} */ (byId("flame-canvas"));
  #isInverted = false;
  /** @type {Box[][]} */
  #rows = [];
  /** @type {CallNode | null} */
  #cursor = null;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.weights = store.weights;
    this.tree = this.#makeTree();
    this.zoomed = this.tree.root;
    this.#box.onscroll = () => this.draw();
    this.#canvas.onmousemove = (event) => this.#describe(this.#nodeAt(event) ?? this.#cursor);
    this.#canvas.onmouseleave = () => this.#describe(this.#cursor);
    this.#canvas.onclick = (event) => this.#zoom(this.#nodeAt(event));
    byId("invert").onclick = () => this.invert();
    byId("unzoom").onclick = () => this.#zoom(this.tree.root);
    onKeys(this.#box, {
      ArrowUp: () => this.#moveTo(this.#cursor?.parent),
      ArrowDown: () => this.#moveTo(this.tree.childrenOf(this.#cursor ?? this.zoomed)[0]),
      ArrowLeft: () => this.#moveSideways(-1),
      ArrowRight: () => this.#moveSideways(1),
      Enter: () => this.#zoom(this.#cursor),
      Escape: () => this.#zoom(this.tree.root),
    });
  }

  #makeTree() {
    const { profile, weights, other } = this.store;
    return (this.#isInverted ? callerTree : calleeTree)(profile, weights, other);
  }

  invert() {
    this.#isInverted = !this.#isInverted;
    this.tree = this.#makeTree();
    this.zoomed = this.tree.root;
    this.#cursor = null;
    this.#box.scrollTop = 0;
    byId("invert").ariaPressed = String(this.#isInverted);
    this.store.update({ view: "flame" });
  }

  /** @param {MouseEvent} event */
  #nodeAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.#box.scrollTop) / BOX_HEIGHT)];
    return row?.find(({ x, width }) => offsetX >= x && offsetX < x + width)?.node;
  }

  /** @param {CallNode | null | undefined} node */
  #zoom(node) {
    if (!node) return;
    this.zoomed = node;
    this.#moveTo(node);
  }

  /** @param {CallNode | null | undefined} node */
  #moveTo(node) {
    if (!node) return;
    this.#cursor = node;
    const top = (lineOf(node).length - 1) * BOX_HEIGHT;
    const { scrollTop, clientHeight } = this.#box;
    this.#box.scrollTop = Math.min(top, Math.max(scrollTop, top + 2 * BOX_HEIGHT - clientHeight));
    this.store.update({ frame: node.frame === ROOT_FRAME ? null : node.frame });
  }

  /** @param {number} step */
  #moveSideways(step) {
    const row = this.#cursor ? this.#rows[lineOf(this.#cursor).length - 1] : undefined;
    this.#moveTo(row?.[row.findIndex(({ node }) => node === this.#cursor) + step]?.node);
  }

  /** @param {CallNode | null} node */
  #describe(node) {
    const { store } = this;
    const status = byId("flame-status");
    if (!node) {
      const hint = store.weights.sum ? "Click a function to zoom in." : "No samples are selected.";
      status.replaceChildren(span("muted", hint));
      return;
    }
    const share = store.other
      ? formatChange(store.compare(node.weight, node.other))
      : formatShare(node.weight, store.weights.sum);
    status.replaceChildren(
      element("b", {}, share),
      span("", formatWeight(node.weight, store.state.metric)),
      span("name", nodeName(store, node)),
      span("muted", node.frame === ROOT_FRAME ? "" : frameOrigin(store.profile.frames[node.frame])),
    );
  }

  #drawLegend() {
    const { frames, isComparison } = this.store.profile;
    const { frameTotal } = this.store.weights;
    const kinds = /** @type {const} */ (["user", "inlined", "jit", "kernel", "wait"]);
    const entries = isComparison
      ? [
          ["smaller share", changeColor({ before: 1, after: 0 })],
          ["same", changeColor({ before: 1, after: 1 })],
          ["larger share", changeColor({ before: 0, after: 1 })],
        ]
      : kinds
          .filter((kind) => frames.some((frame, id) => frameTotal[id] && frame.kind === kind))
          .map((kind) => [kind === "jit" ? "JIT" : kind, frameColor({ name: "", kind })]);
    byId("legend").replaceChildren(
      ...entries.map(([name, color]) => span("", swatch(color), name)),
    );
  }

  draw() {
    if (this.weights !== this.store.weights) {
      this.weights = this.store.weights;
      this.tree = this.#makeTree();
      this.zoomed = findCounterpart(this.tree, this.zoomed);
      this.#cursor &&= findCounterpart(this.tree, this.#cursor);
    }
    const { clientWidth, clientHeight, scrollTop } = this.#box;
    const end = Math.ceil((scrollTop + clientHeight) / BOX_HEIGHT);
    this.#rows = layOut(this.tree, this.zoomed, clientWidth, end + ROWS_AHEAD);
    byId("flame-extent").style.height = `${this.#rows.length * BOX_HEIGHT}px`;
    const context = prepareCanvas(this.#canvas, clientWidth, clientHeight);
    context.translate(0, -this.#box.scrollTop);
    const boxes = this.#rows.slice(Math.floor(this.#box.scrollTop / BOX_HEIGHT), end).flat();
    const zoomDepth = lineOf(this.zoomed).length - 1;
    paintBoxes(context, this.store, boxes, { zoomDepth, cursor: this.#cursor });
    byId("unzoom").hidden = !zoomDepth;
    this.#describe(this.#cursor);
    this.#drawLegend();
  }
}
