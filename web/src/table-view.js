// The table of functions.

import { byId, element, meter, span } from "perch/dom.js";
import { formatShare, formatWeight } from "perch/format.js";
import { frameLabel } from "perch/frame-label.js";
import { RowList } from "perch/row-list.js";

/** @import { Store } from "perch/store.js" */

const COLUMNS = /** @type {const} */ (["Self", "Total", "Function", "Binary"]);
/** @typedef {(typeof COLUMNS)[number]} Column */

export class TableView {
  /** @type {Column} */
  #column = "Self";
  #isReversed = false;
  /** @type {number[]} */
  #frames = [];
  /** @type {unknown[]} what the rows were made from */
  #inputs = [];

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.list = new RowList(byId("functions-box"), {
      makeRow: (index) => this.#makeRow(this.#frames[index]),
      onMove: (index) => store.update({ frame: this.#frames[index] }),
      onOpen: (index) => store.showCodeOf(this.#frames[index]),
    });
    this.headings = COLUMNS.map((name) => element("button", { onclick: () => this.#sortBy(name) }));
    byId("functions-head").append(...this.headings);
  }

  /** @param {Column} column */
  #sortBy(column) {
    this.#isReversed = column === this.#column && !this.#isReversed;
    this.#column = column;
    this.draw();
  }

  #listFrames() {
    const { profile, weights, matches } = this.store;
    const { frameSelf, frameTotal } = weights;
    const binaryOf = (/** @type {number} */ frame) => profile.frames[frame].binary;
    /** @type {Record<Column, (a: number, b: number) => number>} */
    const orders = {
      Self: (a, b) => frameSelf[b] - frameSelf[a] || frameTotal[b] - frameTotal[a],
      Total: (a, b) => frameTotal[b] - frameTotal[a] || frameSelf[b] - frameSelf[a],
      Function: (a, b) => a - b, // Frames are numbered by name.
      Binary: (a, b) =>
        +(binaryOf(a) > binaryOf(b)) - +(binaryOf(a) < binaryOf(b)) || orders.Self(a, b),
    };
    const frames = [...profile.frames.keys()]
      .filter((frame) => frameTotal[frame] && (!matches || matches[frame]))
      .sort(orders[this.#column]);
    return this.#isReversed ? frames.reverse() : frames;
  }

  /** @param {number} frame */
  #makeRow(frame) {
    const { profile, weights, state } = this.store;
    const cells = [weights.frameSelf[frame], weights.frameTotal[frame]].flatMap((weight) => [
      meter(weight ? formatShare(weight, weights.sum) : "", weight / weights.sum),
      span("number muted", weight ? formatWeight(weight, state.metric) : ""),
    ]);
    const binary = span("name muted", profile.frames[frame].binary);
    return element("div", {}, ...cells, frameLabel(profile.frames[frame]), binary);
  }

  draw() {
    const inputs = [this.store.weights, this.store.matches, this.#column, this.#isReversed];
    if (inputs.some((input, i) => input !== this.#inputs[i])) {
      this.#inputs = inputs;
      this.#frames = this.#listFrames();
      this.list.box.scrollTop = 0;
    }
    COLUMNS.forEach((name, i) => {
      const isFalling = (name === "Self" || name === "Total") !== this.#isReversed;
      this.headings[i].textContent = name + (name !== this.#column ? "" : isFalling ? " ↓" : " ↑");
    });
    this.list.cursor = this.#frames.indexOf(this.store.state.frame ?? -1);
    this.list.resize(this.#frames.length);
    byId("functions-empty").hidden = this.#frames.length > 0;
  }
}
