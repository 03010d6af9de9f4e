// Source and assembly side by side, weighted by the selected samples.

import { drawArrows } from "perch/arrows.js";
import { assemblyRow, sourceRow } from "perch/code-rows.js";
import { countRuns } from "perch/counters.js";
import { byId, element, onKeys } from "perch/dom.js";
import { formatShare } from "perch/format.js";
import { findCode, startListings } from "perch/listing.js";
import { RowList } from "perch/row-list.js";

/** @import { LoadedListing } from "perch/listing.js" */
/** @import { CodePlace, Store } from "perch/store.js" */

const MOST_NAME_LETTERS = 120;

/** @param {number[]} weights */
function heatOf(weights) {
  const sum = weights.reduce((a, b) => a + b, 0);
  const peak = weights.reduce((a, b) => Math.max(a, b), 0);
  return {
    weights,
    sum,
    peak,
    at: (/** @type {number} */ i) => ({ weight: weights[i], sum, peak }),
  };
}

export class CodeView {
  #chooser = /** @type {HTMLSelectElement} */ (byId("listings"));
  #arrows = element("canvas", { className: "arrows" });
  /** @type {LoadedListing} */
  #listing = {
    index: -1,
    rows: [],
    sourceRows: [],
    rowAt: new Map(),
    jumps: [],
    runs: [],
    hasExecutions: false,
  };
  /** @type {CodePlace | null} the place that the cursor was last put at */
  #place = null;
  /** @type {CodePlace[]} */
  #history = [];
  #codeHeat = heatOf([]);
  #lineHeat = heatOf([]);
  #counts;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
    this.#counts = this.#countSelection();
    this.loadListing = startListings(store.profile);
    this.source = new RowList(byId("source"), {
      makeRow: (index) => sourceRow(this.#listing.sourceRows[index], this.#lineHeat.at(index)),
      onMove: (index) => this.#goToLine(index),
    });
    this.code = new RowList(byId("code-box"), {
      makeRow: (index) => this.#makeRow(index),
      onMove: (index) => this.#goToRow(index),
      onOpen: (index) => this.#follow(this.#targetOf(index), index),
      onDraw: (first, end) =>
        drawArrows(this.#arrows, this.#listing.jumps, { first, end, cursor: this.code.cursor }),
    });
    this.code.box.append(this.#arrows);
    this.#chooser.onchange = () => store.update({ code: { listing: this.#chooser.selectedIndex } });
    byId("back").onclick = () => this.#goBack();
    byId("next-hot").onclick = () => this.#goToNextHottest();
    onKeys(byId("code"), { Escape: () => this.#goBack(), h: () => this.#goToNextHottest() });
  }

  /** @param {number} index */
  #targetOf(index) {
    const { profile } = this.store;
    const { instruction, went } = this.#listing.rows[index];
    if (went) return findCode(profile, went.to, went.symbol);
    const { binary } = profile.listings[this.#listing.index];
    return findCode(profile, instruction.target, instruction.target_symbol, binary);
  }

  /** @param {number} index */
  #makeRow(index) {
    const { position, line } = this.#listing.rows[index];
    const target = this.#targetOf(index);
    const follow = target && (() => this.#follow(target, index));
    const row = assemblyRow(
      this.#listing.rows[index],
      this.#codeHeat.at(index),
      this.#counts,
      follow,
    );
    row.classList.toggle("related", line >= 0 && line === this.source.cursor);
    const neverRan = !!this.store.profile.isExact && !this.#counts.executions[position];
    row.classList.toggle("never-ran", neverRan);
    return row;
  }

  /**
   * @param {CodePlace | null} target
   * @param {number} from a row
   */
  #follow(target, from) {
    if (!target) return;
    const { index, rows } = this.#listing;
    this.#history.push({ listing: index, address: rows[from].instruction.address });
    this.store.update({ code: target });
  }

  #goBack() {
    const code = this.#history.pop();
    if (code) this.store.update({ code });
  }

  /** @param {number} index */
  #goToRow(index) {
    this.code.cursor = index;
    this.source.cursor = this.#listing.rows[index].line;
    this.source.reveal(Math.max(0, this.source.cursor));
    this.code.reveal(index);
  }

  /** The rows of assembly, hottest first. */
  #rankRows() {
    const { weights } = this.#codeHeat;
    return [...weights.keys()].sort((a, b) => weights[b] - weights[a]);
  }

  /** @param {number} line */
  #goToLine(line) {
    const hottest = this.#rankRows().find((row) => this.#listing.rows[row].line === line);
    this.code.cursor = hottest ?? -1;
    if (hottest === undefined) this.code.draw();
    else this.code.reveal(hottest);
  }

  #goToNextHottest() {
    const hot = this.#rankRows().filter((row) => this.#codeHeat.weights[row]);
    if (hot.length) this.#goToRow(hot[(hot.indexOf(this.code.cursor) + 1) % hot.length]);
  }

  #drawChooser() {
    const { profile, weights } = this.store;
    const options = profile.listings.map(({ name, binary, firstSpot, count }) => {
      const weight = weights.spots
        .subarray(firstSpot, firstSpot + count)
        .reduce((a, b) => a + b, 0);
      const share = formatShare(weight, weights.sum);
      return new Option(`${share}  ${name.slice(0, MOST_NAME_LETTERS)} · ${binary}`);
    });
    this.#chooser.replaceChildren(...options);
    this.#chooser.selectedIndex = this.#listing.index;
  }

  #countSelection() {
    const { counters } = this.store;
    return { counters, ...countRuns(counters, this.#listing.runs, this.#listing.rows.length) };
  }

  #prepareListing() {
    const { rows, sourceRows, hasExecutions } = this.#listing;
    const { spots } = this.store.weights;
    const byLine = sourceRows.map(() => 0);
    for (const { spot, line } of rows) if (spot && line >= 0) byLine[line] += spots[spot];
    this.#codeHeat = heatOf(rows.map(({ spot }) => spot && spots[spot]));
    this.#lineHeat = heatOf(byLine);
    this.#counts = this.#countSelection();
    byId("code-note").textContent = hasExecutions ? this.store.counters.note : "";
    const panel = byId("code");
    panel.classList.toggle("has-executions", hasExecutions);
    panel.style.setProperty("--digits", String(rows[rows.length - 1].instruction.address.length));
    byId("source-pane").hidden = !sourceRows.length;
    byId("back").hidden = !this.#history.length;
    this.source.setCount(sourceRows.length);
    this.code.setCount(rows.length);
    this.#drawChooser();
  }

  async draw() {
    const { state } = this.store;
    const place = (state.code ??= { listing: 0 });
    if (place.listing !== this.#listing.index) {
      const listing = await this.loadListing(place.listing);
      if (place !== state.code) return;
      this.#listing = listing;
    }
    this.#prepareListing();
    if (place === this.#place) {
      this.source.draw();
      this.code.draw();
      return;
    }
    this.#place = place;
    const { weights, peak } = this.#codeHeat;
    this.#goToRow(this.#listing.rowAt.get(place.address) ?? weights.indexOf(peak));
  }
}
